"""The one filter that keeps a target's dev and test text out of any other data."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.sameness import letters_only
from benchmark.corpus.types import Sentence, Unit

# A character of Chinese or Yi says about as much as two or three letters.
_WINDOWS: dict[Unit, int] = {"token": 20, "character": 8}
_COPIED_SHARE = 0.5
_CONTAINED_SHARE = 0.8
_FEWEST_WORDS_CONTAINED = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 24


def without_overlap(
    others: Sequence[Sentence], held_out: Sequence[Sentence], unit: Unit = "token"
) -> list[Sentence]:
    """The `others` that share no text with `held_out`.

    Case, marks, punctuation, spaces and sentence breaks are ignored. A sentence goes when
    half of it stands in the held-out text, or when it holds most of a held-out sentence.
    """
    window = _WINDOWS[unit]
    ours, theirs = letters_only(others), letters_only(held_out)
    our_text, their_text = "".join(ours), "".join(theirs)
    our_lengths, their_lengths = (np.array(list(map(len, t)), int) for t in (ours, theirs))
    our_ends, their_ends = our_lengths.cumsum(), their_lengths.cumsum()
    dropped = np.zeros(len(ours), bool)

    at, their_at = _shared_windows(our_text, their_text, window)
    covered = np.zeros(len(our_text), bool)
    for offset in range(window):
        covered[at + offset] = True
    owners = np.searchsorted(our_ends, np.flatnonzero(covered), "right")
    dropped |= np.bincount(owners, minlength=len(ours)) >= _COPIED_SHARE * our_lengths.clip(1)

    owners = np.searchsorted(our_ends, at, "right")
    sources = np.searchsorted(their_ends, their_at, "right")
    pairs, windows = np.unique(np.stack([owners, sources]), axis=1, return_counts=True)
    dropped[pairs[0, windows + window - 1 >= _CONTAINED_SHARE * their_lengths[pairs[1]]]] = True

    # Sentences shorter than a window, on either side.
    for index in np.flatnonzero(our_lengths < window):
        dropped[index] |= ours[index] in their_text
    short = {
        text
        for text, sentence in zip(theirs, held_out, strict=True)
        if window // 2 <= len(text) < window and len(sentence) >= _FEWEST_WORDS_CONTAINED
    }
    for text in short:
        for match in re.finditer(re.escape(text), our_text):
            dropped[np.searchsorted(our_ends, match.start(), "right")] = True
    return [sentence for sentence, drop in zip(others, dropped, strict=True) if not drop]


def _shared_windows(
    ours: str, theirs: str, window: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each window that both texts hold starts, in ours and in theirs."""
    our_hashes, their_hashes = _window_hashes(ours, window), _window_hashes(theirs, window)
    # A table of top bits rules out nearly every window before the slower exact search.
    shift = np.uint64(64 - _SIEVE_BITS)
    sieve = np.zeros(1 << _SIEVE_BITS, bool)
    sieve[(their_hashes >> shift).view(np.int64)] = True
    candidates = np.flatnonzero(sieve[(our_hashes >> shift).view(np.int64)])
    known, first_at = np.unique(their_hashes, return_index=True)
    nearest = np.searchsorted(known, our_hashes[candidates]).clip(max=len(known) - 1)
    equal = known[nearest] == our_hashes[candidates]
    return candidates[equal], first_at[nearest[equal]]


def _window_hashes(text: str, window: int) -> NDArray[np.uint64]:
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(len(codes) - window + 1, 0), np.uint64)
    for offset in range(window):
        hashes += codes[offset : offset + len(hashes)]
        hashes *= _MULTIPLIER
    return hashes
