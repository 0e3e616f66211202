"""A fitted chain's scores for text to be tagged, be it one sentence or a million.

A word's own features are remembered. Those that a token gets from its neighbours, POS and hints
are found in compiled code.
"""

import threading
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.types import Sentence
from benchmark.features.encoder import (
    FeatureEncoder,
    is_of_word,
    layer_values,
    number_words,
    single_parts,
)
from benchmark.features.numbering import BOUNDARY, UNSEEN, Integers, growing, look_up
from benchmark.features.parts import WORD
from benchmark.linear_chain import kernel
from benchmark.linear_chain.compiling import entry, inner
from benchmark.linear_chain.kernel import Floats, longest_of

_REMEMBERED_BYTES = 1 << 25
_BYTES_OF_A_WORD = 130
"""For its text and its place in a dict."""

_SCATTER = np.uint64(0x9E3779B97F4A7C15)
"""2 ** 64 over the golden ratio. As a factor, it spreads neighbouring keys over a hash table."""
_ALONE = -1
"""In place of the first key, for a template of one cell: its value is its number."""


class ScoreLookUp:
    """Remembers the words that it meets, since taking one apart is most of the work.

    A token's score is the sum over the features that `FeatureEncoder.encode` gives, in that order.
    """

    def __init__(self, encoder: FeatureEncoder, weights: Floats) -> None:
        self._weights = weights
        self._of_words = encoder.word_vocabularies()
        self._of_layers = {p: v for p, v in encoder.vocabularies.items() if p not in self._of_words}
        in_context = {part for template in encoder.context_templates() for part, _ in template}
        parts = single_parts(self._of_words)
        self._kept_parts = [row for row, part in enumerate(parts) if part in in_context]
        columns = [*(parts[row] for row in self._kept_parts), *self._of_layers]
        self._word_templates = encoder.word_templates()
        self._context_templates = ContextTemplates(encoder, columns)
        self._word_bytes = _BYTES_OF_A_WORD + 4 * (weights.shape[1] + len(self._kept_parts))
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._rows = growing()
        self._described = 0
        # For each word: the score of its own features, and the numbers of the parts in context.
        self._scores = np.empty((0, self._weights.shape[1]), np.float32)
        self._numbers = np.empty((0, len(self._kept_parts)), np.int32)

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        scores, numbers = self._of_tokens(sentences)
        if self._of_layers:
            layers = [
                look_up(known, list(layer_values(sentences, layer)))
                for layer, known in self._of_layers.items()
            ]
            numbers = np.concatenate([numbers, np.array(layers, np.int32).T], axis=1)
        lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int64)
        context = self._context_templates.features(np.ascontiguousarray(numbers), lengths)
        starts = np.arange(len(context) + 1, dtype=np.int64) * context.shape[1]
        kernel.add_features(scores, starts, context.ravel(), self._weights)
        return scores

    def _of_tokens(self, sentences: Sequence[Sentence]) -> tuple[Floats, NDArray[np.int32]]:
        with self._lock:
            rows = np.fromiter(map(self._rows.__getitem__, layer_values(sentences, WORD)), np.intp)
            if len(self._rows) > self._described:
                self._describe_new_words()
            found = self._scores.take(rows, axis=0), self._numbers.take(rows, axis=0)
            if self._described * self._word_bytes > _REMEMBERED_BYTES:
                self._forget()
        return found

    def _describe_new_words(self) -> None:
        first, end = self._described, len(self._rows)
        if end > len(self._scores):
            rows = max(end, 4 * first)
            self._scores, self._numbers = _longer(self._scores, rows), _longer(self._numbers, rows)
        new = list(islice(reversed(self._rows), end - first))[::-1]
        numbers = number_words(new, self._of_words)
        self._numbers[first:end] = numbers.of_parts[self._kept_parts].T
        scores = self._scores[first:end]
        scores.fill(0)
        kernel.add_features(scores, *self._word_templates.features(numbers), self._weights)
        self._described = end


def _longer(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """The new rows take no memory until they are written."""
    longer = np.empty((rows, table.shape[1]), table.dtype)
    longer[: len(table)] = table
    return longer


class _Tables(NamedTuple):
    templates: Integers  # Rows of: the end of its cells, its base, its first key.
    cells: Integers  # Rows of: the offset, the column of the part, what a value counts in a key.
    keys: Integers  # Of the conjunctions that training saw, from index 1 on.
    numbers: Integers  # The feature of each key, after UNSEEN.
    slots: NDArray[np.int32]  # A hash table of the keys' indexes. A free slot holds 0.


class ContextTemplates:
    """A fitted encoder's templates that are not of a word alone. `columns` names their parts.

    A conjunction's key counts in its cells' values. Each has a range of keys to itself, so one
    hash table holds all that training saw.
    """

    def __init__(self, encoder: FeatureEncoder, columns: Sequence[str]) -> None:
        templates, cells, first_key = [], [], 0
        keys, numbers = [np.zeros(1, np.int64)], [np.full(1, UNSEEN, np.int64)]
        for index, base in enumerate(encoder.bases()):
            if is_of_word(template := encoder.templates[index]):
                continue
            stride = 1
            for part, offset in reversed(template):
                cells.append((offset, columns.index(part), stride))
                stride *= len(encoder.vocabularies[part]) + 2
            templates.append((len(cells), base, first_key if len(template) > 1 else _ALONE))
            if len(template) > 1:
                keys.append(first_key + encoder.conjunctions[index])
                numbers.append(base + 1 + np.arange(len(keys[-1])))
                first_key += stride
        self._tables = _Tables(
            np.array(templates, np.int64).reshape(-1, 3),
            np.array(cells, np.int64).reshape(-1, 3),
            np.concatenate(keys),
            np.concatenate(numbers),
            # At most a quarter full, so that most searches end at their first slot.
            np.zeros(4 << sum(map(len, keys)).bit_length(), np.int32),
        )
        _fill_slots(self._tables.slots, self._tables.keys)

    def features(self, values: NDArray[np.int32], lengths: Integers) -> NDArray[np.int32]:
        """`values` has a row for each token. So has the result, with a column for each template."""
        found = np.empty((len(values), len(self._tables.templates)), np.int32)
        own_keys = np.empty(longest_of(lengths), np.int64)
        _find_features(values, lengths, *self._tables, own_keys, found)
        return found


@inner
def _slot(slots: NDArray[np.int32], keys: Integers, key: int) -> int:
    """The slot of a key, or else the free one that it would have."""
    mask = len(slots) - 1
    slot = np.int64(np.uint64(key) * _SCATTER >> np.uint64(32)) & mask
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@entry
def _fill_slots(slots: NDArray[np.int32], keys: Integers) -> None:
    for index in range(1, len(keys)):
        slots[_slot(slots, keys, keys[index])] = index


@entry
def _find_features(
    values: NDArray[np.int32],
    lengths: Integers,
    templates: Integers,
    cells: Integers,
    keys: Integers,
    numbers: Integers,
    slots: NDArray[np.int32],
    own_keys: Integers,
    found: NDArray[np.int32],
) -> None:
    first = 0
    for length in lengths:
        first_cell = 0
        for row in range(len(templates)):
            end_cell, base, first_key = templates[row, 0], templates[row, 1], templates[row, 2]
            for t in range(length):
                own_keys[t] = 0
            for cell in range(first_cell, end_cell):
                offset, column, stride = cells[cell, 0], np.uint64(cells[cell, 1]), cells[cell, 2]
                for t in range(length):
                    at = t + offset
                    value = values[np.uint64(first + at), column] if 0 <= at < length else BOUNDARY
                    own_keys[t] += value * stride
            for t in range(length):
                key, token = own_keys[t], np.uint64(first + t)
                if first_key == _ALONE:
                    found[token, row] = UNSEEN if key == UNSEEN else base + key
                else:
                    found[token, row] = numbers[slots[_slot(slots, keys, first_key + key)]]
            first_cell = end_cell
        first += length
