"""The features that a token gets from its neighbours, POS and hints, in compiled code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmark.features.encoder import FeatureEncoder, is_of_word
from benchmark.features.numbering import BOUNDARY, UNSEEN, Integers
from benchmark.linear_chain.compiling import entry, inner
from benchmark.linear_chain.kernel import longest_of

_SCATTER = np.uint64(0x9E3779B97F4A7C15)
"""2 ** 64 over the golden ratio. As a factor, it spreads neighbouring keys over a hash table."""
_ALONE = -1
"""In place of the first key, for a template of one cell: its value is its number."""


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
