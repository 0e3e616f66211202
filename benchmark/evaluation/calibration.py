"""A model's own confidence in an entity, turned into the chance that the entity is right."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

from benchmark.corpus.types import Sentence, Span

_CERTAIN = 1 - 1e-6
_LEAST_SLOPE = 0.05


def _log_odds(confidence: float) -> float:
    chance = min(max(confidence, 1 - _CERTAIN), _CERTAIN)
    return math.log(chance / (1 - chance))


class Calibration(NamedTuple):
    """Platt scaling: a straight line in log odds, which keeps the entities' order."""

    slope: float
    bias: float

    def __call__(self, confidence: float) -> float:
        return (1 + math.tanh((self.slope * _log_odds(confidence) + self.bias) / 2)) / 2

    @classmethod
    def fit(cls, gold: Sequence[Sentence], found: Sequence[Sequence[tuple[Span, float]]]) -> Self:
        """`found` holds at least one entity."""
        import numpy as np
        from scipy.optimize import minimize

        entities = [(s, *entity) for s, row in zip(gold, found, strict=True) for entity in row]
        odds = np.array([_log_odds(confidence) for _, _, confidence in entities])
        right = np.array([span in sentence.spans for sentence, span, _ in entities])
        # An article repeats its names, and a model its mistakes with them, so repeats count less.
        names = [sentence.tokens[span.start : span.end] for sentence, span, _ in entities]
        weights = np.array(list(map(Counter(names).get, names))) ** -0.5

        def loss(line: Sequence[float]) -> float:
            slope, bias = line
            scores = slope * odds + bias
            # The pull towards no change keeps a few entities from proving certainty.
            pull = ((slope - 1) ** 2 + bias**2) / 2
            return float(weights @ (np.logaddexp(0, scores) - right * scores) + pull)

        best = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)])
        return cls(*best.x.round(4).tolist())
