"""A fitted encoder's features for a few sentences, where the cost is in calls and not in data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat

import numpy as np

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import (
    BOUNDARY,
    UNSEEN,
    FeatureArrays,
    FeatureEncoder,
    is_of_word,
    layer_of,
    layer_values,
    numbered,
)
from benchmark.features.groups import WINDOW
from benchmark.features.parts import NGRAMS, WORD, WordParts

_MOST_REMEMBERED = 30_000
_NOT_NEEDED = np.zeros(0, np.uint8)

_Known = tuple[tuple[int, ...], Sequence[int]]
"""A value's number in each part that is used in context; and its features as a word alone."""

# A model and its annotators meet the same new words, one after the other.
_parts_of = lru_cache(maxsize=8)(WordParts)


class SmallBatchEncoder:
    """Remembers the words that it meets, and looks up all conjunctions in one search.

    It gives a token the features that `FeatureEncoder.encode` gives, in the same order.
    """

    def __init__(self, encoder: FeatureEncoder) -> None:
        self._vocabularies, bases = encoder.vocabularies, list(encoder.bases())
        templates = dict(enumerate(encoder.templates))
        self._of_word = [
            (t[0][0], numbered(self._vocabularies[t[0][0]], bases[i] + BOUNDARY + 1))
            for i, t in templates.items()
            if is_of_word(t)
        ]
        in_context = {i: t for i, t in templates.items() if not is_of_word(t)}
        self._parts: dict[str, list[str]] = {WORD: []}
        for part in dict.fromkeys(part for t in in_context.values() for part, _ in t):
            self._parts.setdefault(layer_of(part), []).append(part)
        self._known: dict[str, dict[str, _Known]] = {layer: {} for layer in self._parts}

        # A table has a row for each token and a column for each part. A template's key is a sum
        # of cells near the token's row, and each conjunction has a range of keys to itself.
        columns = list(chain.from_iterable(self._parts.values()))
        self._width = len(columns)
        shape = max(map(len, in_context.values()), default=1), len(in_context), 1
        self._cells, self._strides = np.zeros((2, *shape), np.int64)
        self._firsts, self._bases = np.zeros((2, len(in_context), 1), np.int64)
        self._conjunctions = np.flatnonzero([len(t) > 1 for t in in_context.values()])
        keys, first, before = [], 0, 0
        for row, (index, template) in enumerate(in_context.items()):
            size, self._bases[row] = 1, bases[index]
            for cell, (part, offset) in enumerate(reversed(template)):
                self._cells[cell, row] = offset * self._width + columns.index(part)
                self._strides[cell, row] = size
                size *= len(self._vocabularies[part]) + 2
            if len(template) > 1:
                keys.append(first + encoder.conjunctions[index])
                self._firsts[row], self._bases[row] = first, bases[index] - before
                first, before = first + size, before + len(keys[-1])
        self._keys = np.concatenate([*keys, [first]])

    def encode(self, sentences: Sequence[Sentence]) -> FeatureArrays:
        gap = [BOUNDARY] * (WINDOW * self._width)
        table, of_words = list(gap), []
        rows: list[int] = []
        for sentence in sentences:
            layers = [self._look_up(layer, layer_values(sentence, layer)) for layer in self._parts]
            for token in zip(*layers, strict=True):
                rows.append(len(table))
                of_words.append(token[0][1])
                for numbers, _ in token:
                    table += numbers
            table += gap
        cells = np.array(table, np.int64)[self._cells + np.array(rows, np.int64)]
        values = (cells * self._strides).sum(axis=0) + self._firsts
        keys = values[self._conjunctions]
        found = self._keys.searchsorted(keys)
        values[self._conjunctions] = np.where(self._keys[found] == keys, found + 1, UNSEEN)
        return FeatureArrays(
            np.arange(len(rows), dtype=np.int32),
            np.fromiter(accumulate(map(len, of_words), initial=0), np.int64),
            np.fromiter(chain.from_iterable(of_words), np.int32),
            _NOT_NEEDED,
            np.where(values, values + self._bases, UNSEEN).T.astype(np.int32, order="C"),
            _NOT_NEEDED,
        )

    def _look_up(self, layer: str, values: Sequence[str]) -> list[_Known]:
        known = self._known[layer]
        if len(known) > _MOST_REMEMBERED:  # A new dict, since another thread may be reading.
            known = self._known[layer] = {}
        if new := tuple([value for value in values if value not in known]):
            known.update(zip(new, self._describe(layer, _parts_of(new)), strict=True))
        return [known[value] for value in values]

    def _describe(self, layer: str, parts: WordParts) -> Iterator[_Known]:
        if layer != WORD:
            columns = [_numbers(self._vocabularies[p], parts[WORD]) for p in self._parts[layer]]
            return zip(zip(*columns, strict=True), repeat(()), strict=False)
        columns = [_numbers(self._vocabularies[p], parts[p]) for p in self._parts[WORD]]
        rows = zip(*columns, strict=True) if columns else repeat(())
        of_word = [
            map(_numbers, repeat(known), parts[p])
            if p == NGRAMS
            else zip(_numbers(known, parts[p]))
            for p, known in self._of_word
        ]
        features = map(tuple, map(chain.from_iterable, zip(*of_word, strict=True)))
        return zip(rows, features, strict=False)


def _numbers(known: dict[str, int], values: Sequence[str]) -> Iterator[int]:
    return map(known.get, values, repeat(UNSEEN))
