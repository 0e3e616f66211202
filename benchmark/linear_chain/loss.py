"""How unlikely the gold labels are under some scores, and the gradient of that."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats, Integers


def path_loss(
    scores: Floats,
    lengths: Sequence[int] | Integers,
    transitions: Floats,
    allowed: NDArray[np.bool_],
    gold: Integers,
) -> tuple[float, Floats, Floats]:
    """The gold paths' negative log-likelihood, and its slopes by score and by transition."""
    partitions, by_score, by_step = kernel.marginals(scores, lengths, transitions, allowed)
    tokens, boundary = np.arange(len(gold)), len(allowed) - 1
    path = np.insert(gold, kernel.starts_of(lengths), boundary)
    by_score[tokens, gold] -= 1
    np.subtract.at(by_step, (path[:-1], path[1:]), 1)
    gold_score = scores[tokens, gold].sum(dtype=float) + transitions[path[:-1], path[1:]].sum()
    return float(partitions.sum() - gold_score), by_score, by_step
