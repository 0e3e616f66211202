"""Templates applied to sentences, as arrays of feature numbers."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.groups import HINT_PREFIX, POS, WINDOW, Template
from benchmark.features.numbering import (
    BOUNDARY,
    UNSEEN,
    Integers,
    after,
    growing,
    look_up,
    numbered,
    numbering,
    sorted_numbering,
)
from benchmark.features.parts import NGRAMS, WORD, WordParts

_WORDS_AT_ONCE = 1000
"""Few enough for their parts to stay in the processor's cache."""

# A model and its annotators meet the same new words, one after the other.
_parts_of = lru_cache(maxsize=8)(WordParts)

_IDENTITIES = {WORD, "lower", "toneless", "bare"}


class WordNumbers(NamedTuple):
    of_parts: NDArray[np.int32]
    """A row for each of `single_parts`, and a column for each word."""
    of_ngrams: NDArray[np.int32]
    """Those of all words, end to end."""
    ngram_counts: Integers


def single_parts(parts: Iterable[str]) -> list[str]:
    """Those that have one value for a word."""
    return [part for part in parts if part != NGRAMS]


def number_words(
    words: Sequence[str], vocabularies: Mapping[str, dict[str, int]], *, grow: bool = False
) -> WordNumbers:
    """`vocabularies` has one for each part. With `grow`, they must number new values themselves."""

    def numbers(part: str, values: Iterable[str]) -> Iterator[int]:
        known = vocabularies.get(part, {})
        return map(known.__getitem__, values) if grow else map(known.get, values, repeat(UNSEEN))

    def of_some(some: tuple[str, ...]) -> WordNumbers:
        parts = WordParts(some) if grow else _parts_of(some)
        single = single_parts(vocabularies)
        of_parts = chain.from_iterable([numbers(part, parts[part]) for part in single])
        ngrams = parts[NGRAMS] if NGRAMS in vocabularies else [()] * len(some)
        return WordNumbers(
            np.fromiter(of_parts, np.int32).reshape(len(single), len(some)),
            np.fromiter(numbers(NGRAMS, chain.from_iterable(ngrams)), np.int32),
            np.fromiter(map(len, ngrams), np.int64),
        )

    if len(words) <= _WORDS_AT_ONCE:
        return of_some(tuple(words))
    firsts = range(0, len(words), _WORDS_AT_ONCE)
    pieces = [of_some(tuple(words[first : first + _WORDS_AT_ONCE])) for first in firsts]
    return WordNumbers(*(np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True)))


class WordTemplates:
    """The templates of a word alone, each given as its part and what it is numbered after."""

    def __init__(self, templates: Sequence[tuple[str, int]], parts: Iterable[str]) -> None:
        rows, own = single_parts(parts), [part for part, _ in templates]
        self._rows = np.array([rows.index(part) for part in single_parts(own)], np.intp)
        self._bases = np.array([base for part, base in templates if part != NGRAMS], np.int32)
        self._ngram_base = dict(templates).get(NGRAMS, 0)
        self._before_ngrams = own.index(NGRAMS) if NGRAMS in own else len(own)

    def features(self, numbers: WordNumbers) -> tuple[Integers, NDArray[np.int32]]:
        """Where each word's features start, and all of them, each word's in template order."""
        single, ngrams = numbers.of_parts[self._rows].T, numbers.of_ngrams
        starts = np.zeros(len(single) + 1, np.int64)
        np.add.accumulate(numbers.ngram_counts + len(self._rows), out=starts[1:])
        return starts, self.interleaved(
            after(self._bases, single),
            after(self._ngram_base, ngrams),
            numbers.ngram_counts,
        )

    def interleaved(
        self, single: NDArray[np.int32], of_ngrams: NDArray[np.int32] | int, counts: Integers
    ) -> NDArray[np.int32]:
        """The rows of `single` end to end, with each word's `counts` n-grams in their place."""
        lengths = np.empty((len(counts), 3), np.int64)
        lengths[:] = self._before_ngrams, 0, len(self._rows) - self._before_ngrams
        lengths[:, 1] = counts
        is_middle = np.zeros(lengths.shape, bool)
        is_middle[:, 1] = True
        is_ngram = is_middle.repeat(lengths.ravel())
        found = np.empty(len(is_ngram), np.int32)
        found[is_ngram] = of_ngrams
        found[~is_ngram] = single.ravel()
        return found


class FeatureArrays(NamedTuple):
    """Features of a word alone are held once per distinct word, the others once per token.

    A lexical feature names the token's own word, so an unseen word would lack it.
    """

    words: NDArray[np.int32]
    word_starts: Integers
    word_features: NDArray[np.int32]
    word_lexical: NDArray[np.uint8]
    context: NDArray[np.int32]
    context_lexical: NDArray[np.uint8]


def is_of_word(template: Template) -> bool:
    (part, offset), *others = template
    return not others and offset == 0 and layer_of(part) == WORD


def _is_lexical(template: Template) -> bool:
    return any(part in _IDENTITIES and offset == 0 for part, offset in template)


def layer_of(part: str) -> str:
    return part if part == POS or part.startswith(HINT_PREFIX) else WORD


def layer_values(sentences: Sequence[Sentence], layer: str) -> Iterator[str]:
    """The values of all tokens, end to end."""
    if layer == WORD:
        return chain.from_iterable([s.tokens for s in sentences])
    hint = layer.removeprefix(HINT_PREFIX)
    return chain.from_iterable(
        [(s.pos if layer == POS else s.hints.get(hint)) or ("",) * len(s) for s in sentences]
    )


class _SpacedSentences:
    """Sentences end to end. A gap between them lets an offset be a plain shift."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        lengths = [len(s.tokens) for s in sentences]
        gaps = np.repeat(np.arange(len(lengths)) * WINDOW, lengths)
        self.places = np.arange(len(gaps)) + gaps
        """Counted from the end of the gap before the first sentence."""
        self.size = len(gaps) + (len(lengths) + 1) * WINDOW

    def spread(self, by_token: NDArray[np.integer]) -> NDArray[np.int32]:
        by_place = np.full(self.size, BOUNDARY, np.int32)
        by_place[WINDOW:][self.places] = by_token
        return by_place


class FeatureEncoder:
    """Numbers the features of the sentences that it is fitted on, from `first` upward."""

    def __init__(self, templates: Sequence[Template], first: int = 1) -> None:
        self.templates = list(templates)
        self.first = first
        self.vocabularies: dict[str, dict[str, int]] = {}
        self.conjunctions: dict[int, Integers] = {}
        """For each template of several cells, the sorted keys of what training saw."""

    def __len__(self) -> int:
        """One more than the highest feature number."""
        return self.first + self.feature_count

    @property
    def feature_count(self) -> int:
        return sum(map(self._size, range(len(self.templates))))

    def bases(self) -> Iterator[int]:
        """What each template's values are numbered after. Each needs only the sizes before it."""
        sizes = map(self._size, range(len(self.templates) - 1))
        return accumulate(sizes, initial=self.first - 1)

    def _size(self, index: int) -> int:
        if index in self.conjunctions:
            return len(self.conjunctions[index])
        return len(self.vocabularies[self.templates[index][0][0]]) + 1

    def word_vocabularies(self) -> dict[str, dict[str, int]]:
        return {part: v for part, v in self.vocabularies.items() if layer_of(part) == WORD}

    def word_templates(self) -> WordTemplates:
        pairs = zip(self.templates, self.bases(), strict=True)
        own = [(template[0][0], base) for template, base in pairs if is_of_word(template)]
        return WordTemplates(own, self.word_vocabularies())

    def context_templates(self) -> list[Template]:
        return [template for template in self.templates if not is_of_word(template)]

    def encode(self, sentences: Sequence[Sentence], *, fit: bool = False) -> FeatureArrays:
        distinct, words = numbering(layer_values(sentences, WORD))
        of_words = self._number_words(list(distinct), fit)
        by_word = dict(zip(single_parts(self.word_vocabularies()), of_words.of_parts, strict=True))
        in_context, text, by_place = self.context_templates(), _SpacedSentences(sentences), {}
        for part in {part for template in in_context for part, _ in template}:
            by_place[part] = text.spread(
                by_word[part][words] if part in by_word else self._of_layer(sentences, part, fit)
            )

        context = np.empty((len(in_context), len(words)), np.int32)
        rows = iter(context)
        for index, (template, base) in enumerate(zip(self.templates, self.bases(), strict=True)):
            if not is_of_word(template):
                next(rows)[:] = after(base, self._in_context(index, text, by_place, fit))
        templates = self.word_templates()
        lexical = [_is_lexical(t) for t in self.templates if is_of_word(t) and t[0][0] != NGRAMS]
        of_each = np.tile(np.array(lexical, np.int32), (len(distinct), 1))
        return FeatureArrays(
            words.astype(np.int32),
            *templates.features(of_words),
            templates.interleaved(of_each, 0, of_words.ngram_counts).astype(np.uint8),
            np.ascontiguousarray(context.T),
            np.array([_is_lexical(template) for template in in_context], np.uint8),
        )

    def _number_words(self, words: Sequence[str], fit: bool) -> WordNumbers:
        if not fit:
            return number_words(words, self.word_vocabularies())
        new = {part: growing(BOUNDARY + 1) for template in self.templates for part, _ in template}
        self.vocabularies = dict(new)
        numbers = number_words(words, self.word_vocabularies(), grow=True)
        for vocabulary in new.values():
            vocabulary.default_factory = None
        return numbers

    def _of_layer(self, sentences: Sequence[Sentence], layer: str, fit: bool) -> Integers:
        """The number of each token's POS or hint."""
        values = layer_values(sentences, layer)
        if not fit:
            return look_up(self.vocabularies[layer], list(values))
        self.vocabularies[layer], numbers = numbering(values, BOUNDARY + 1)
        return numbers

    def _in_context(
        self, index: int, text: _SpacedSentences, by_place: dict[str, NDArray[np.int32]], fit: bool
    ) -> NDArray[np.integer]:
        """Each token's value of a template, numbered from 1."""
        template = self.templates[index]
        shifted: list[NDArray[np.int32]] = [
            by_place[part][WINDOW + offset :][text.places] for part, offset in template
        ]
        if len(template) == 1:
            return shifted[0]
        keys = shifted[0].astype(np.int64)
        for (part, _), values in zip(template[1:], shifted[1:], strict=True):
            keys = keys * (len(self.vocabularies[part]) + 2) + values
        distinct, inverse = sorted_numbering(keys)
        if fit:
            self.conjunctions[index] = distinct
            return inverse + 1
        known = self.conjunctions[index]
        found = np.searchsorted(known, distinct).clip(max=len(known) - 1)
        return np.where(known[found] == distinct, found + 1, UNSEEN)[inverse]

    def save(self, folder: Path) -> None:
        values = {
            "templates": self.templates,
            "first": self.first,
            "vocabularies": {part: list(known) for part, known in self.vocabularies.items()},
        }
        (folder / "features.json").write_text(json.dumps(values), "utf-8")
        np.savez(folder / "conjunctions.npz", *self.conjunctions.values())

    @classmethod
    def load(cls, folder: Path) -> "FeatureEncoder":
        values = json.loads((folder / "features.json").read_text("utf-8"))
        templates = [tuple((part, offset) for part, offset in t) for t in values["templates"]]
        encoder = cls(templates, values["first"])
        for part, known in values["vocabularies"].items():
            encoder.vocabularies[part] = numbered(known, BOUNDARY + 1)
        indexes = [index for index, template in enumerate(templates) if len(template) > 1]
        with np.load(folder / "conjunctions.npz") as arrays:
            encoder.conjunctions = dict(zip(indexes, arrays.values(), strict=True))
        return encoder
