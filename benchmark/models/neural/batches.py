"""Groups of sentences of similar length, which need little padding."""

import math
from collections.abc import Sequence

import numpy as np

_LENGTH_NOISE = 0.15
_LEAST_BATCHES = 32

MOST_CELLS = 4096
"""Padded tokens in one batch, which bounds memory whatever the sentences' lengths."""


def fitting_batch_size(wanted: int, sentences: int) -> int:
    """The batch size, lowered for a small corpus so that an epoch holds enough updates."""
    return min(wanted, math.ceil(sentences / _LEAST_BATCHES))


def by_length(lengths: Sequence[float], most_sentences: int = 64) -> list[list[int]]:
    """Batches of the indices of the non-empty sentences, shortest first."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not lengths[index]:
            continue
        size = len(batches[-1]) + 1 if batches else most_sentences + 1
        if size > most_sentences or size * lengths[index] > MOST_CELLS:
            batches.append([])
        batches[-1].append(index)
    return batches


def shuffled_by_length(
    lengths: Sequence[int], most_sentences: int, random: np.random.RandomState
) -> list[list[int]]:
    """One epoch's batches. Noise on the lengths gives a sentence new neighbours every time."""
    noisy = np.asarray(lengths) * random.uniform(1, 1 + _LENGTH_NOISE, len(lengths))
    batches = by_length(noisy.tolist(), most_sentences)
    return [batches[index] for index in random.permutation(len(batches))]
