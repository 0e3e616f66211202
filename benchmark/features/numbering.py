"""A number for each distinct value. Strings get theirs in the order in which they first occur."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, repeat

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]

UNSEEN = 0
"""The number of every value and feature that training did not see."""
BOUNDARY = 1


def numbered(values: Iterable[str], first: int) -> dict[str, int]:
    return dict(zip(dict.fromkeys(values), count(first), strict=False))


def growing(first: int = 0) -> defaultdict[str, int]:
    """Indexing it with a new value gives that the next number."""
    return defaultdict(count(first).__next__)


def numbering(values: Iterable[str], first: int = 0) -> tuple[dict[str, int], Integers]:
    """As `numbered`, and each value's number too."""
    numbers = growing(first)
    found = np.fromiter(map(numbers.__getitem__, values), np.int64)
    numbers.default_factory = None
    return numbers, found


def look_up(numbers: dict[str, int], values: Sequence[str]) -> Integers:
    return np.fromiter(map(numbers.get, values, repeat(UNSEEN)), np.int64, len(values))


def after(base: ArrayLike, numbers: NDArray[np.integer]) -> NDArray[np.int32]:
    """Numbers counted on from a base. What is unseen stays so."""
    counted: NDArray[np.int32] = np.add(numbers, base, dtype=np.int32)
    counted *= numbers != UNSEEN
    return counted


def dense_numbering(keys: Integers) -> tuple[Integers, Integers]:
    """As `sorted_numbering`, for keys small enough to index a table."""
    is_used = np.zeros(keys.max() + 1, bool)
    is_used[keys] = True
    distinct = np.flatnonzero(is_used)
    places = np.empty(len(is_used), np.int64)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[keys]


def sorted_numbering(keys: Integers) -> tuple[Integers, Integers]:
    """The sorted distinct keys, and each key's index among them."""
    highest, place_bits = int(keys.max(initial=0)), len(keys).bit_length()
    if highest < len(keys):  # Conjunctions of shapes and POS have few keys, and need no sort.
        return dense_numbering(keys)
    if (highest << place_bits).bit_length() > 63:
        return np.unique(keys, return_inverse=True)
    # Sorting keys with their places in the low bits is several times as quick as an argsort.
    packed = np.sort(keys << place_bits | np.arange(len(keys)))
    in_order = packed >> place_bits
    is_first = np.diff(in_order, prepend=-1) > 0
    inverse = np.empty(len(keys), np.int64)
    inverse[packed & (1 << place_bits) - 1] = np.cumsum(is_first) - 1
    return in_order[is_first], inverse
