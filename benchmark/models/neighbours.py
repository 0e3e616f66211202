"""What other mentions of a word, in the sentences around, say of its type."""

from collections.abc import Sequence

import numpy as np

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.types import Sentence
from benchmark.features.numbering import look_up, numbered
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels

_WEIGHT = 0.8
_FLOOR = 0.05
_MOST_MENTIONS = 3


def with_neighbours(
    sentences: Sequence[Sentence],
    labels: SpanLabels,
    scores: Floats,
    transitions: Floats,
    reach: int,
) -> Floats:
    """The scores, with each capitalised or caseless word drawn towards its other mentions."""
    lengths = [len(sentence) for sentence in sentences]
    tokens = [token for sentence in sentences for token in sentence.tokens]
    forms = {token: strip_marks(token).lower() for token in set(tokens)}
    may_name = {t: not t.islower() and any(map(str.isalpha, t)) for t in forms}
    at = np.flatnonzero([may_name[token] for token in tokens])
    words = [forms[tokens[index]] for index in at]

    # Sorted by word and then by sentence, the mentions within reach are one stretch.
    places = np.repeat(np.arange(len(lengths)), lengths)[at]
    keys = look_up(numbered(words, 0), words) * (len(lengths) + reach + 1) + places
    order = np.argsort(keys, kind="stable")
    at, keys = at[order], keys[order]
    first, end = np.searchsorted(keys, keys - reach), np.searchsorted(keys, keys + reach, "right")

    marginals = kernel.marginals(scores, lengths, transitions, labels.allowed)[1][at]
    kinds = (np.arange(len(labels)) + 3) // 4  # 0 for O, and one for each type's four labels.
    by_kind = marginals[:, : len(labels)].astype(float) @ np.eye(kinds[-1] + 1)[kinds]
    sums = np.vstack([np.zeros(by_kind.shape[1]), by_kind.cumsum(axis=0)])
    others = (end - first - 1)[:, None]
    mean = (sums[end] - sums[first] - by_kind) / others.clip(min=1)
    pull = _WEIGHT * np.sqrt(others.clip(max=_MOST_MENTIONS)) * np.log(mean + _FLOOR)
    drawn = scores.copy()
    drawn[at] += pull[:, kinds]
    return drawn
