"""Groups of words that stand among the same neighbours."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

_MOST_NEIGHBOURS = 1000
_DIMENSIONS = 50
_OFFSETS = (-2, -1, 1, 2)
_SMOOTHING = 0.75
_NOISE = 1e-3


def word_clusters(
    text: NDArray[np.int64], words: int, sizes: Sequence[int]
) -> list[NDArray[np.int32]]:
    """For each size, the cluster of each of the `words` commonest words.

    `text` has the words' ranks in frequency, from 0, with -1 between sentences.
    """
    with threadpool_limits(1):  # The result would depend on the number of threads.
        vectors = _vectors(text, words)
        distinct = len(np.unique(vectors, axis=0))
        return [
            KMeans(min(size, distinct), n_init=1, max_iter=20, random_state=0).fit_predict(vectors)
            for size in sizes
        ]


def _vectors(text: NDArray[np.int64], words: int) -> NDArray[np.float32]:
    """An SVD of each word's positive pointwise mutual information with its neighbours."""
    at = np.flatnonzero((text >= 0) & (text < words))
    neighbours = np.minimum(text, _MOST_NEIGHBOURS) + 1  # Rare ones count as one.
    shape, ones = (words, _MOST_NEIGHBOURS + 2), np.ones(len(at), np.float32)
    by_offset = [
        sparse.csr_array((ones, (text[at], neighbours.take(at + offset, mode="clip"))), shape)
        for offset in _OFFSETS
    ]
    counts = sparse.hstack(by_offset, "coo")
    of_word, of_neighbour = counts.sum(axis=1), counts.sum(axis=0) ** _SMOOTHING
    expected = of_word[counts.row] * of_neighbour[counts.col] / of_neighbour.sum()
    counts.data = np.log(counts.data / expected).clip(min=0)
    left, values, _ = randomized_svd(counts.tocsr(), _DIMENSIONS, random_state=0)
    # Without the noise of rounding, words with the same neighbours get the same vector.
    values[values < _NOISE * values[0]] = 0
    vectors: NDArray[np.float32] = normalize(left * np.sqrt(values)).round(2)
    return vectors
