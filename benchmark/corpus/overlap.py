"""The one filter that keeps a target's dev and test text out of any other data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.text.sameness import letters_only
from benchmark.corpus.types import Sentence, Unit

_Positions = NDArray[np.intp]
_Codes = NDArray[np.uint32]

# A character of Chinese or Yi says about as much as two or three letters.
_WINDOWS: dict[Unit, int] = {"token": 20, "character": 8}
_COPIED_SHARE = 0.5
_CONTAINED_SHARE = 0.8
_FEWEST_WORDS_CONTAINED = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_MULTIPLIER = np.uint32(0x9E3779B1)
_SIEVE_BITS = 22
_CODES_AT_ONCE = 1 << 15  # So that the passes over them stay in the processor's cache.


def without_overlap(
    others: Sequence[Sentence], held_out: Sequence[Sentence], unit: Unit = "token"
) -> list[Sentence]:
    """The `others` that share no text with `held_out`.

    Case, marks, punctuation, spaces and sentence breaks are ignored. A sentence goes when
    half of it stands in the held-out text, or when it holds most of a held-out sentence.
    """
    window = _WINDOWS[unit]
    half = window // 2
    ours, theirs = letters_only(others), letters_only(held_out)
    our_text, their_text = "".join(ours), "".join(theirs)
    our_codes, their_codes = _codes(our_text), _codes(their_text)
    our_lengths, their_lengths = (np.array(list(map(len, t)), int) for t in (ours, theirs))
    our_ends, their_ends = our_lengths.cumsum(), their_lengths.cumsum()
    # This rules out nearly every place before the slower exact searches.
    sifted = _sifted(our_codes, their_codes, half)

    both_halves = np.flatnonzero(sifted[:-half] & sifted[half:])
    at, their_at = _shared_windows(our_codes, both_halves, their_codes, window)
    covered = np.zeros(len(our_text), bool)
    for offset in range(window):
        covered[at + offset] = True
    owners = np.searchsorted(our_ends, np.flatnonzero(covered), "right")
    dropped = np.bincount(owners, minlength=len(ours)) >= _COPIED_SHARE * our_lengths.clip(1)

    owners = np.searchsorted(our_ends, at, "right")
    sources = np.searchsorted(their_ends, their_at, "right")
    pairs, windows = np.unique(np.stack([owners, sources]), axis=1, return_counts=True)
    dropped[pairs[0, windows + window - 1 >= _CONTAINED_SHARE * their_lengths[pairs[1]]]] = True

    # Sentences shorter than a window, on either side.
    for index in np.flatnonzero(our_lengths < window):
        end = our_ends[index]
        if our_lengths[index] < half or sifted[end - our_lengths[index] : end - half + 1].all():
            dropped[index] |= ours[index] in their_text
    short = {
        text
        for text, sentence in zip(theirs, held_out, strict=True)
        if half <= len(text) < window and len(sentence) >= _FEWEST_WORDS_CONTAINED
    }
    at, _ = _shared_windows(our_codes, np.flatnonzero(sifted), _codes("".join(short)), half)
    starts = list(_occurrences(short, our_text, at, half))
    dropped[np.searchsorted(our_ends, starts, "right")] = True
    return list(compress(others, ~dropped))


def _codes(text: str) -> _Codes:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _sifted(ours: _Codes, theirs: _Codes, length: int) -> NDArray[np.bool_]:
    """True where a stretch of this length that stands in theirs starts in ours, and seldom else."""
    sieve = np.zeros(1 << _SIEVE_BITS, bool)
    sieve[_rough_hashes(theirs, length)] = True
    sifted = np.zeros(len(ours), bool)
    for first in range(0, len(ours), _CODES_AT_ONCE):
        hashes = _rough_hashes(ours[first : first + _CODES_AT_ONCE + length - 1], length)
        sifted[first : first + len(hashes)] = sieve.take(hashes)
    return sifted


def _rough_hashes(codes: _Codes, length: int) -> _Codes:
    hashes = np.zeros(max(len(codes) - length + 1, 0), np.uint32)
    for offset in range(length):
        hashes += codes[offset : offset + len(hashes)]
        hashes *= _SIEVE_MULTIPLIER
    return hashes >> np.uint32(32 - _SIEVE_BITS)


def _shared_windows(
    ours: _Codes, candidates: _Positions, theirs: _Codes, window: int
) -> tuple[_Positions, _Positions]:
    """The candidates where a window that both texts hold starts, and its first start in theirs."""
    their_hashes = _hashes(theirs, np.arange(len(theirs) - window + 1), window)
    known, first_at = np.unique(their_hashes, return_index=True)
    if not len(known):
        return candidates[:0], first_at
    our_hashes = _hashes(ours, candidates, window)
    nearest = np.searchsorted(known, our_hashes).clip(max=len(known) - 1)
    equal = known[nearest] == our_hashes
    return candidates[equal], first_at[nearest[equal]]


def _hashes(codes: _Codes, starts: _Positions, length: int) -> NDArray[np.uint64]:
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(length):
        hashes += codes[offset:].take(starts)
        hashes *= _MULTIPLIER
    return hashes


def _occurrences(
    wanted: set[str], text: str, candidates: _Positions, shortest: int
) -> Iterator[int]:
    """The candidates where one of `wanted` starts. The occurrences of each do not overlap."""
    by_beginning = defaultdict(list)
    for one in wanted:
        by_beginning[one[:shortest]].append(one)
    free_from = dict.fromkeys(wanted, 0)
    for start in candidates.tolist():
        for one in by_beginning.get(text[start : start + shortest], ()):
            if start >= free_from[one] and text.startswith(one, start):
                free_from[one] = start + len(one)
                yield start
