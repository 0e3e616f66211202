"""`ensemble`: other models' label scores, added up with weights from dev and decoded once."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmark.corpus.types import Sentence, entity_types
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels, path_loss
from benchmark.models.opinions import Opinion, opinion_of, with_neighbours
from benchmark.models.protocol import Asking, ChainTagger, Context, Member, Model, Saveable, part_of
from benchmark.models.self_training import fitted_model

_PULL_TO_EQUAL = 30.0

_FILE = "ensemble.json"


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


def _without_labels(members: Sequence[Member]) -> list[Member]:
    """Those that learn elsewhere. Without dev, nothing would show how little the others know."""
    return [member for member in members if not member.needs_labels]


class Ensemble(ChainTagger):
    def __init__(self, members: Sequence[Member], neighbours: int) -> None:
        self.members = members
        self.neighbours = neighbours

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.has_labels = bool(train)
        if not train:
            self.members = _without_labels(self.members)
        self.labels = SpanLabels(entity_types(train or context.other_languages))
        self.unit = context.unit
        self.models: list[Model] = []
        for member, labelled, own in self._trainings(train, context):
            model, _ = fitted_model(member.build, member.self_trains, labelled, dev, own)
            self.models.append(model)
        self.mix = Mix.best_on(dev, self._opinions([s.unlabelled() for s in dev]), self.labels)
        context.details["member_weights"] = [
            [member.name, weight]
            for member, weight in zip(self.members, self.mix.weights, strict=True)
        ]

    def _trainings(
        self, train: Sequence[Sentence], context: Context
    ) -> Iterator[tuple[Member, Sequence[Sentence], Context]]:
        count = len(self.members)
        for number, member in enumerate(self.members):
            own = part_of(context, number / count, (number + 1) / count)
            # Members of one kind then differ.
            own = replace(own, seed=context.seed + 1000 * number, details={})
            yield member, train if member.trains else (), own

    def requests(
        self,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        sentences: Sequence[Sentence],
        context: Context,
    ) -> set[str]:
        """Those of its members, which also tag dev, to be weighted."""
        names: set[str] = set()
        for member, labelled, own in self._trainings(train, context):
            if member.asks_server and isinstance(model := member.build(), Asking):
                names.update(model.requests(labelled, dev, [*dev, *sentences], own))
        return names

    def _opinions(self, sentences: Sequence[Sentence]) -> list[Opinion]:
        return [
            opinion_of(model, member.name, sentences, self.labels, self.unit)
            for member, model in zip(self.members, self.models, strict=True)
        ]

    def chain_scores(self, sentences: Sequence[Sentence]) -> tuple[Floats, Floats]:
        scores, transitions = self.mix.of(self._opinions(sentences))
        if self.neighbours:
            scores = with_neighbours(sentences, self.labels, scores, transitions, self.neighbours)
        return scores, transitions

    def save(self, folder: Path) -> None:
        description = {
            "types": self.labels.types,
            "has_labels": self.has_labels,
            "weights": self.mix.weights,
            "settings": [member.settings for member in self.members],
        }
        (folder / _FILE).write_text(json.dumps(description), "utf-8")
        for number, model in enumerate(self.models):
            assert isinstance(model, Saveable)
            (folder / str(number)).mkdir()
            model.save(folder / str(number))

    def load(self, folder: Path, context: Context) -> None:
        description = json.loads((folder / _FILE).read_text("utf-8"))
        self.labels, self.mix = SpanLabels(description["types"]), Mix(description["weights"])
        self.models, self.unit = [], context.unit
        if not description.get("has_labels", True):
            self.members = _without_labels(self.members)
        for number, member in enumerate(self.members):
            # The settings that it was trained with, whatever today's defaults are.
            model = member.code.build({**member.settings, **description["settings"][number]})
            assert isinstance(model, Saveable)
            model.load(folder / str(number), context)
            self.models.append(model)
