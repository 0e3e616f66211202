"""Members' label scores over one set of labels, and the weights that they are added with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmark.corpus.schemes import encode
from benchmark.corpus.types import Sentence, Unit
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.linear_chain.loss import path_loss
from benchmark.models.protocol import LabelScores, Model, Scoring
from benchmark.models.validation import checked_spans
from benchmark.problems import BenchError

_VOTE = 4.0  # The log-odds that a member without scores gives the labels of its spans.
_PULL_TO_EQUAL = 30.0


class Opinion(NamedTuple):
    scores: Floats
    transitions: Floats


def opinion_of(
    model: Model, name: str, sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit = "token"
) -> Opinion:
    """A label that the member lacks gets its lowest score for that token."""
    given = model.label_scores(sentences) if isinstance(model, Scoring) else None
    names, scores, transitions = given or _votes(model, name, sentences, labels, unit)
    scores, shape = np.asarray(scores, np.float32), (sum(map(len, sentences)), len(names))
    if scores.shape != shape or not np.isfinite(scores).all():
        raise BenchError(f"{name}.label_scores must give finite scores in the shape {shape}.")
    ours = [place for place, label in enumerate(labels.names) if label in names]
    theirs = [list(names).index(labels.names[place]) for place in ours]
    if len(ours) < 2:
        raise BenchError(f"{name}.label_scores must use BIOES labels, such as {labels.names[-1]}.")
    opinion = Opinion(
        np.repeat(scores.min(axis=1, keepdims=True), len(labels), axis=1),
        np.zeros(labels.allowed.shape, np.float32),
    )
    opinion.scores[:, ours] = scores[:, theirs]
    if transitions is not None:
        ours, theirs = [*ours, -1], [*theirs, -1]
        opinion.transitions[np.ix_(ours, ours)] = np.asarray(transitions)[np.ix_(theirs, theirs)]
    return opinion


def _votes(
    model: Model, name: str, sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit
) -> LabelScores:
    output = model.predict(list(sentences)) if sentences else []
    found = checked_spans(output, sentences, name, "input", unit)
    pairs = zip(found, sentences, strict=True)
    tags = [tag for spans, sentence in pairs for tag in encode(spans, len(sentence), "BIOES")]
    return LabelScores(labels.names, _VOTE * (np.array(tags, str)[:, None] == labels.names))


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
