"""A model's own confidence in an entity, turned into the chance that the entity is right."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from benchmark.corpus.types import Sentence, Span

_CERTAIN = 1 - 1e-6
_LEAST_SLOPE = 0.05
_PRIOR = 1.0
"""The pull towards no change, which matters only with few entities."""


def _inputs(span: Span, confidence: float) -> tuple[float, float, float]:
    chance = min(max(confidence, 1 - _CERTAIN), _CERTAIN)
    return math.log(chance / (1 - chance)), math.log(span.end - span.start), 1.0


class Calibration(NamedTuple):
    """Platt scaling: the weights of a logistic regression."""

    log_odds: float
    log_tokens: float
    bias: float

    def __call__(self, span: Span, confidence: float) -> float:
        odds, tokens, _ = _inputs(span, confidence)
        return (
            1 + math.tanh((self.log_odds * odds + self.log_tokens * tokens + self.bias) / 2)
        ) / 2

    @classmethod
    def fit(cls, gold: Sequence[Sentence], found: Sequence[Sequence[tuple[Span, float]]]) -> Self:
        """`found` holds at least one entity."""
        import numpy as np
        from scipy.optimize import minimize

        inputs = np.array([_inputs(*entity) for row in found for entity in row])
        right = np.array([e in s.spans for s, row in zip(gold, found, strict=True) for e, _ in row])
        # Platt's targets stop short of 0 and 1, so that a few right entities prove no certainty.
        targets = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))
        unchanged = np.array([1.0, 0.0, 0.0])

        def loss(weights: np.ndarray) -> float:
            scores, change = inputs @ weights, weights - unchanged
            errors = np.logaddexp(0, scores) - targets * scores
            return float(errors.sum() + _PRIOR * change @ change / 2)

        bounds = [(_LEAST_SLOPE, None), (None, None), (None, None)]
        return cls(*minimize(loss, unchanged, bounds=bounds).x.round(4).tolist())
