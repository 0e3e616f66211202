"""The one filter that keeps a target's dev and test text out of any other data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.text.sameness import letters_only
from benchmark.corpus.types import Sentence, Unit

_Positions = NDArray[np.intp]
_Codes = NDArray[np.uint32]
_Hashes = NDArray[np.uint64]

# A character of Chinese or Yi says about as much as two or three letters.
_WINDOWS: dict[Unit, int] = {"token": 20, "character": 8}
_COPIED_SHARE = 0.5
_CONTAINED_SHARE = 0.8
_FEWEST_WORDS_CONTAINED = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_MULTIPLIER = np.uint32(0x9E3779B1)
_SIEVE_BITS = 22
_CODES_AT_ONCE = 1 << 15  # So that the passes over them stay in the processor's cache.


def overlapping(
    others: Sequence[Sentence], held_out: Sequence[Sentence], unit: Unit = "token"
) -> list[bool]:
    """For each of `others`, whether it shares text with `held_out`.

    Case, marks, punctuation, spaces and sentence breaks are ignored. A sentence overlaps when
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
    their_hashes = _all_hashes(their_codes, window)
    at, hashes = _shared_windows(our_codes, both_halves, their_hashes, window)
    covered = np.zeros(len(our_text), bool)
    for offset in range(window):
        covered[at + offset] = True
    owners = np.searchsorted(our_ends, np.flatnonzero(covered), "right")
    dropped = np.bincount(owners, minlength=len(ours)) >= _COPIED_SHARE * our_lengths.clip(1)

    owners = np.searchsorted(our_ends, at, "right")
    still_kept = ~dropped[owners]
    needed = (np.ceil(_CONTAINED_SHARE * their_lengths).astype(int) - window + 1).clip(1)
    wanted = _sentences_within_reach(their_hashes, their_ends, needed, hashes[still_kept])
    dropped[_containing(wanted, owners[still_kept], hashes[still_kept])] = True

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
    short_hashes = _all_hashes(_codes("".join(short)), half)
    at, _ = _shared_windows(our_codes, np.flatnonzero(sifted), short_hashes, half)
    starts = list(_occurrences(short, our_text, at, half))
    dropped[np.searchsorted(our_ends, starts, "right")] = True
    return list(map(bool, dropped.tolist()))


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
    ours: _Codes, candidates: _Positions, their_hashes: _Hashes, window: int
) -> tuple[_Positions, _Hashes]:
    """The candidates where a window that both texts hold starts, and the hashes of those."""
    hashes = _hashes(ours, candidates, window)
    is_shared = _is_among(hashes, their_hashes)
    return candidates[is_shared], hashes[is_shared]


def _is_among(hashes: _Hashes, others: _Hashes) -> NDArray[np.bool_]:
    if not len(others):
        return np.zeros(len(hashes), bool)
    known = np.sort(others)
    return np.asarray(known.take(np.searchsorted(known, hashes), mode="clip") == hashes)


def _sentences_within_reach(
    their_hashes: _Hashes, ends: _Positions, needed: _Positions, our_hashes: _Hashes
) -> list[tuple[list[int], int]]:
    """The held-out sentences with enough windows in our text: those windows, and how many do."""
    shared = np.flatnonzero(_is_among(their_hashes, our_hashes))
    edges = np.searchsorted(shared, [0, *ends])
    return [
        (their_hashes[shared[edges[index] : edges[index + 1]]].tolist(), int(needed[index]))
        for index in np.flatnonzero(np.diff(edges) >= needed)
    ]


def _containing(
    wanted: Sequence[tuple[list[int], int]], owners: _Positions, hashes: _Hashes
) -> list[int]:
    """Our sentences that hold enough windows of one `wanted`. `owners` says whose each hash is."""
    holders: dict[int, set[int]] = {window: set() for windows, _ in wanted for window in windows}
    matters = _is_among(hashes, np.array(list(holders), np.uint64))
    held_by = defaultdict(list)
    for owner, window in zip(owners[matters].tolist(), hashes[matters].tolist(), strict=True):
        holders[window].add(owner)
        held_by[owner].append(window)
    found = []
    for windows, needed in wanted:
        rarest_first = sorted(map(holders.__getitem__, windows), key=len)
        # Whoever holds enough holds one of these, so a formula that all repeat brings in nobody.
        for owner in set().union(*rarest_first[: len(windows) - needed + 1]):
            if sum(owner in holding for holding in rarest_first) >= needed:
                found.append(owner)
                for window in held_by[owner]:  # It need not be found again.
                    holders[window].discard(owner)
    return found


def _all_hashes(codes: _Codes, length: int) -> _Hashes:
    return _hashes(codes, np.arange(len(codes) - length + 1), length)


def _hashes(codes: _Codes, starts: _Positions, length: int) -> _Hashes:
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(length):
        hashes += codes[offset:].take(starts)
        hashes *= _MULTIPLIER
    return hashes


def _occurrences(
    wanted: set[str], text: str, candidates: _Positions, shortest: int
) -> Iterator[int]:
    """The candidates where one of `wanted` starts."""
    by_beginning = defaultdict(list)
    for one in wanted:
        by_beginning[one[:shortest]].append(one)
    beginning_alike = {beginning: tuple(texts) for beginning, texts in by_beginning.items()}
    for start in candidates.tolist():
        if text.startswith(beginning_alike.get(text[start : start + shortest], ()), start):
            yield start
