"""Templates applied to sentences, as arrays of feature numbers."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.groups import HINT_PREFIX, POS, WINDOW, Template
from benchmark.features.parts import NGRAMS, WORD, WordParts

Numbers = NDArray[np.int64]

UNSEEN = 0
"""The number of every value and feature that training did not see."""
BOUNDARY = 1
_IDENTITIES = {WORD, "lower", "toneless", "bare"}


class FeatureArrays(NamedTuple):
    """Features of a word alone are held once per distinct word, the others once per token.

    A lexical feature names the token's own word, so an unseen word would lack it.
    """

    words: NDArray[np.int32]
    word_starts: Numbers
    word_features: NDArray[np.int32]
    word_lexical: NDArray[np.uint8]
    context: NDArray[np.int32]
    context_lexical: NDArray[np.uint8]


def numbered(values: Iterable[str], first: int) -> dict[str, int]:
    return dict(zip(dict.fromkeys(values), count(first), strict=False))


def numbering(values: Iterable[str], first: int = 0) -> tuple[dict[str, int], Numbers]:
    """As `numbered`, and each value's number too."""
    numbers: defaultdict[str, int] = defaultdict(count(first).__next__)
    found = np.fromiter(map(numbers.__getitem__, values), np.int64)
    numbers.default_factory = None
    return numbers, found


def look_up(numbers: dict[str, int], values: Sequence[str]) -> Numbers:
    return np.fromiter(map(numbers.get, values, repeat(UNSEEN)), np.int64, len(values))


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


class _Text:
    """Sentences end to end, with each layer (words, POS, a hint) cut down to distinct values."""

    def __init__(self, sentences: Sequence[Sentence], layers: Iterable[str]) -> None:
        lengths = [len(s.tokens) for s in sentences]
        # A gap between sentences lets an offset be a plain shift.
        gaps = np.repeat(np.arange(len(lengths)) * WINDOW, lengths)
        self.places = np.arange(len(gaps)) + gaps
        """Counted from the end of the gap before the first sentence."""
        self.size = len(gaps) + (len(lengths) + 1) * WINDOW
        self.distinct: dict[str, WordParts] = {}
        self.indexes: dict[str, Numbers] = {}
        for layer in {WORD, *layers}:
            values, self.indexes[layer] = numbering(layer_values(sentences, layer))
            self.distinct[layer] = WordParts(values)

    def values(self, part: str) -> list[Any]:
        layer = layer_of(part)
        return self.distinct[layer][part if layer == WORD else WORD]

    def spread(self, part: str, by_value: Numbers) -> Numbers:
        by_place = np.full(self.size, BOUNDARY, np.int64)
        by_place[WINDOW:][self.places] = by_value[self.indexes[layer_of(part)]]
        return by_place


class FeatureEncoder:
    """Numbers the features of the sentences that it is fitted on, from `first` upward."""

    def __init__(self, templates: Sequence[Template], first: int = 1) -> None:
        self.templates = list(templates)
        self.first = first
        self.vocabularies: dict[str, dict[str, int]] = {}
        self.conjunctions: dict[int, Numbers] = {}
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

    def encode(self, sentences: Sequence[Sentence], *, fit: bool = False) -> FeatureArrays:
        parts = dict.fromkeys(part for template in self.templates for part, _ in template)
        text = _Text(sentences, map(layer_of, parts))
        by_value = {}
        for part in parts:
            values = chain.from_iterable(text.values(part)) if part == NGRAMS else text.values(part)
            if fit:
                self.vocabularies[part], by_value[part] = numbering(values, BOUNDARY + 1)
            else:
                by_value[part] = look_up(self.vocabularies[part], list(values))

        in_context = [t for t in self.templates if not is_of_word(t)]
        by_place = {p: text.spread(p, by_value[p]) for p in {p for t in in_context for p, _ in t}}
        context = np.empty((len(in_context), len(text.places)), np.int32)
        rows = iter(context)
        of_word: list[tuple[Template, Numbers]] = []
        for index, (template, base) in enumerate(zip(self.templates, self.bases(), strict=True)):
            if is_of_word(template):
                numbers = by_value[template[0][0]]
                of_word.append((template, np.where(numbers, numbers + base, UNSEEN)))
            else:
                numbers = self._in_context(index, text, by_place, fit)
                next(rows)[:] = np.where(numbers, numbers + base, UNSEEN)
        return FeatureArrays(
            text.indexes[WORD].astype(np.int32),
            *_by_word(of_word, text),
            np.ascontiguousarray(context.T),
            np.array([_is_lexical(template) for template in in_context], np.uint8),
        )

    def _in_context(
        self, index: int, text: _Text, by_place: dict[str, Numbers], fit: bool
    ) -> Numbers:
        """Each token's value of a template, numbered from 1."""
        template = self.templates[index]
        shifted = [by_place[part][WINDOW + offset :][text.places] for part, offset in template]
        keys: Numbers = shifted[0]
        for (part, _), values in zip(template[1:], shifted[1:], strict=True):
            keys = keys * (len(self.vocabularies[part]) + 2) + values
        if len(template) == 1:
            return keys
        distinct, inverse = _unique(keys)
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


def _unique(keys: Numbers) -> tuple[Numbers, Numbers]:
    """The sorted distinct keys, and each key's index among them."""
    if keys.max(initial=0) >= len(keys):
        return np.unique(keys, return_inverse=True)
    # Conjunctions of shapes and POS have few possible keys, and so need no sort.
    occurs = np.bincount(keys) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[keys]


def _by_word(
    of_word: list[tuple[Template, Numbers]], text: _Text
) -> tuple[Numbers, NDArray[np.int32], NDArray[np.uint8]]:
    """Regroup features from template by template to word by word."""
    size = len(text.values(WORD))
    owners = np.concatenate(
        [
            np.repeat(np.arange(size), list(map(len, text.values(NGRAMS))) if part == NGRAMS else 1)
            for ((part, _),), _ in of_word
        ]
    )
    order = np.argsort(owners, kind="stable")
    features = np.concatenate([numbers for _, numbers in of_word])
    lexical = np.repeat([_is_lexical(t) for t, _ in of_word], [len(n) for _, n in of_word])
    starts = np.concatenate(([0], np.cumsum(np.bincount(owners, minlength=size))))
    return starts, features[order].astype(np.int32), lexical[order].astype(np.uint8)
