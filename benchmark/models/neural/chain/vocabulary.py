"""Sentences as rows of the embedding table: word parts, POS, bigrams, hints and letters."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmark.corpus.types import Sentence, Unit
from benchmark.features.encoder import layer_values
from benchmark.features.groups import HINT_PREFIX, POS
from benchmark.features.numbering import UNSEEN, Integers, look_up, numbered, numbering
from benchmark.features.parts import WORD, WordParts
from benchmark.linear_chain.kernel import starts_of

_LETTERS = "letters"
_BIGRAM = "bigram"
_WORD_WIDTH = 14
_BIGRAM_COLUMNS = 2
_AFFIXES = tuple(f"{end}{length}" for end in ("prefix", "suffix") for length in (2, 3, 4))
# Word parts are counted over distinct words. One that few words share would give a word away
# while dropout hides it, and the network would not learn to cope with new words.
_LEAST_COUNTS = {_BIGRAM: 2, **dict.fromkeys((*_AFFIXES, "tones", "under-dots"), 4)}

_IDENTITY = {"token": (WORD, "lower"), "character": (WORD,)}
_FORM = {
    "token": ("shape", "outline", "length", *_AFFIXES),
    "character": ("shape", "consonant", "vowel", "syllable-tone"),
}
_DIACRITIC_IDENTITY = {"token": ("toneless", "bare"), "character": ("bare",)}
_DIACRITIC_FORM = {"token": ("tones", "under-dots"), "character": ()}


class TokenRows:
    """Annotators' rows by token number. They stay where they are, which may be on disk."""

    def __init__(self, sentences: Sequence[Sentence], are_scores: bool) -> None:
        self._arrays: list[list[Any]] = [
            [np.asarray(v.values) for v in of_one_name]
            for of_one_name in zip(*(sentence.vectors for sentence in sentences), strict=True)
            if bool(of_one_name[0].labels) == are_scores
        ]
        self._starts = starts_of([len(sentence) for sentence in sentences])

    def take(self, tokens: Integers) -> list[Tensor]:
        """A matrix for each annotator. Neighbouring tokens are copied as one slice."""
        owners = np.searchsorted(self._starts, tokens, "right") - 1
        breaks = np.flatnonzero((np.diff(tokens) != 1) | (np.diff(owners) != 0)) + 1
        places = tokens - self._starts[owners]
        runs = [
            (owners[first], slice(places[first], places[end - 1] + 1))
            for first, end in pairwise([0, *breaks, len(tokens)])
        ]
        return [
            torch.from_numpy(np.concatenate([arrays[owner][rows] for owner, rows in runs]))
            for arrays in self._arrays
        ]

    def __len__(self) -> int:
        return int(self._starts[-1])


@dataclass(frozen=True)
class Encoded:
    """Sentences as arrays, with their tokens end to end."""

    distinct: list[str]
    words: Integers  # Each token's place in `distinct`.
    rows: Integers  # A token's table rows, in the order of `Vocabulary.bags`.
    letters: Integers  # For each distinct word, padded with 0.
    lengths: Integers
    starts: Integers
    label_scores: TokenRows
    vectors: TokenRows

    def tokens_of(self, sentences: Sequence[int]) -> Integers:
        lengths = self.lengths[sentences]
        shifts = self.starts[sentences] - starts_of(lengths)[:-1]
        return np.arange(lengths.sum()) + np.repeat(shifts, lengths)

    @property
    def unknown_share(self) -> float:
        return float(np.mean(self.rows[:, 0] == UNSEEN)) if len(self.rows) else 0.0


class Vocabulary:
    """The values of each part that training saw, numbered from 1. Row `UNSEEN` stays zero."""

    def __init__(self, unit: Unit, values: Mapping[str, Sequence[str]]) -> None:
        self.unit = unit
        self.values = values
        self.identity = [p for p in _IDENTITY[unit] + _DIACRITIC_IDENTITY[unit] if p in values]
        self.form = [p for p in _FORM[unit] + _DIACRITIC_FORM[unit] if p in values]
        self.hints = [part for part in values if part.startswith(HINT_PREFIX)]
        self.letters = numbered(values.get(_LETTERS, ()), first=2)
        self.rows: dict[str, dict[str, int]] = {}
        self.size = 1
        self._train_words: WordParts | None = None
        """Kept from `of` for the first `encode`, which would take the same words apart again."""
        for part in values:
            if part != _LETTERS:
                self.rows[part] = numbered(values[part], self.size)
                self.size += len(values[part])

    @classmethod
    def of(cls, train: Sequence[Sentence], unit: Unit, pos: bool, diacritics: bool) -> "Vocabulary":
        words = WordParts(dict.fromkeys(token for s in train for token in s.tokens))
        parts = _IDENTITY[unit] + _FORM[unit]
        if diacritics:
            parts += _DIACRITIC_IDENTITY[unit] + _DIACRITIC_FORM[unit]
        seen: dict[str, Iterable[str]] = {part: words[part] for part in parts}
        if pos and all(s.pos is not None for s in train):
            seen[POS] = layer_values(train, POS)
        for hint in sorted(train[0].hints):
            seen[HINT_PREFIX + hint] = layer_values(train, HINT_PREFIX + hint)
        if unit == "character":
            seen[_BIGRAM] = _bigrams(train)
        else:
            seen[_LETTERS] = "".join(map(_spelling, words[WORD]))
        common = {
            part: [v for v, n in Counter(values).items() if n >= _LEAST_COUNTS.get(part, 1)]
            for part, values in seen.items()
        }
        vocabulary = cls(unit, common)
        vocabulary._train_words = words
        return vocabulary

    @classmethod
    def of_sources(cls, sources: Sequence[Sentence], unit: Unit, diacritics: bool) -> "Vocabulary":
        """Without the words that occur once, and with room for the hints that a target has."""
        counts = Counter(token for sentence in sources for token in sentence.tokens)
        common = [Sentence(tuple(t for t in s.tokens if counts[t] > 1)) for s in sources]
        return cls(unit, {**cls.of(common, unit, False, diacritics).values, HINT_PREFIX: []})

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        """Each part's values, followed by those that only `other` has."""
        joined = {
            part: list(dict.fromkeys([*self.values.get(part, ()), *other.values.get(part, ())]))
            for part in [*self.values, *other.values]
        }
        return Vocabulary(self.unit, joined)

    @property
    def bags(self) -> list[int]:
        """How many columns of `Encoded.rows` each vector sums: identity first, hints last."""
        bigrams = [1] * _BIGRAM_COLUMNS if _BIGRAM in self.rows else []
        hints = [len(self.hints)] if self.hints else []
        return [len(self.identity), len(self.form) + (POS in self.rows), *bigrams, *hints]

    def encode(self, sentences: Sequence[Sentence]) -> Encoded:
        places, words = numbering(layer_values(sentences, WORD))
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        parts, self._train_words = self._train_words, None
        if parts is None or parts[WORD] != list(places):
            parts = WordParts(places)
        columns = [look_up(self.rows[p], parts[p])[words] for p in self.identity + self.form]

        def of_layer(layer: str) -> Integers:
            return look_up(self.rows[layer], list(layer_values(sentences, layer)))

        if POS in self.rows:
            columns.append(of_layer(POS))
        if _BIGRAM in self.rows:
            # A sentence has one bigram more than it has tokens.
            before = np.arange(len(words)) + np.repeat(np.arange(len(lengths)), lengths)
            bigrams = look_up(self.rows[_BIGRAM], _bigrams(sentences))
            columns += [bigrams[before + shift] for shift in range(_BIGRAM_COLUMNS)]
        columns += map(of_layer, self.hints)
        return Encoded(
            list(places),
            words,
            np.stack(columns, axis=1),
            self._spell(parts),
            lengths,
            starts_of(lengths),
            label_scores=TokenRows(sentences, are_scores=True),
            vectors=TokenRows(sentences, are_scores=False),
        )

    def _spell(self, parts: WordParts) -> Integers:
        """Each word's letters by number. 0 pads a word, and 1 is an unseen letter."""
        letters = np.zeros((len(parts[WORD]), _WORD_WIDTH if self.letters else 0), np.int64)
        if self.letters:
            spellings = list(map(_spelling, parts[WORD]))
            is_letter = np.arange(_WORD_WIDTH) < np.array(list(map(len, spellings)))[:, None]
            letters[is_letter] = list(map(self.letters.get, "".join(spellings), repeat(1)))
        return letters


def _spelling(word: str) -> str:
    """The word between two spaces. A long one keeps its two ends."""
    spelling = f" {word} "
    half = _WORD_WIDTH // 2
    return spelling if len(spelling) <= _WORD_WIDTH else spelling[:half] + spelling[-half:]


def _bigrams(sentences: Iterable[Sentence]) -> list[str]:
    return [f"{a}\n{b}" for s in sentences for a, b in pairwise(("", *s.tokens, ""))]
