"""The weights with which members' opinions are added up, and their choice on dev."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.corpus.types import Sentence
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels, path_loss
from benchmark.models.opinions import Opinion

_PULL_TO_EQUAL = 30.0


@dataclass(frozen=True)
class Mix:
    weights: list[float]

    def of(self, opinions: Sequence[Opinion]) -> Opinion:
        weighted = list(zip(map(np.float32, self.weights), opinions, strict=True))
        return Opinion(
            np.sum([weight * opinion.scores for weight, opinion in weighted], axis=0),
            np.sum([weight * opinion.transitions for weight, opinion in weighted], axis=0),
        )

    @classmethod
    def best_on(
        cls, dev: Sequence[Sentence], opinions: Sequence[Opinion], labels: SpanLabels
    ) -> "Mix":
        """The weights under which dev's labels are most likely, drawn towards equal ones.

        F1 itself would be too coarse a guide on a few hundred entities.
        """
        from scipy.optimize import minimize

        equal = np.full(len(opinions), 1 / len(opinions))
        known = [
            Sentence(s.tokens, tuple(e for e in s.spans if e.type in labels.types)) for s in dev
        ]
        if not any(sentence.spans for sentence in known):
            return cls(equal.tolist())
        gold, lengths = labels.encode(known), [len(sentence) for sentence in dev]

        def loss(weights: Floats) -> tuple[float, Floats]:
            scores, transitions = cls(weights.tolist()).of(opinions)
            value, by_score, by_step = path_loss(scores, lengths, transitions, labels.allowed, gold)
            slopes = [
                (by_score * o.scores).sum() + (by_step * o.transitions).sum() for o in opinions
            ]
            distance = weights - equal
            return (
                value + _PULL_TO_EQUAL * distance @ distance,
                slopes + 2 * _PULL_TO_EQUAL * distance,
            )

        found = minimize(loss, equal, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(equal))
        return cls(found.x.round(3).tolist())
