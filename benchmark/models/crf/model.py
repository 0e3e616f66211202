"""`crf`: the tuned feature CRF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.corpus.types import Sentence, entity_types
from benchmark.features.groups import DEFAULT_GROUP, templates_for
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.catalogue import CRF
from benchmark.models.crf.chain import (
    Chain,
    ChainSettings,
    margins,
    train_chain,
    warm_up,
    within_memory,
)
from benchmark.models.protocol import ChainTagger, Context, LabelScores, Setting
from benchmark.models.unmarked import TrainingSpellings

_UNTRAINED = "untrained"


class FeatureCRF(ChainTagger):
    chain: Chain | None
    """None without training sentences: the annotators' label scores then decide alone."""

    def __init__(
        self, features: str, wrong_cost: float, missed_cost: float, unmarked: float, **training: Any
    ) -> None:
        self.features = features
        self.settings = ChainSettings(**training)
        self.wrong_cost = wrong_cost
        self.missed_cost = missed_cost
        self.unmarked = unmarked

    def warm_up(self) -> None:
        warm_up()

    @within_memory()
    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.labels, self.chain = SpanLabels(entity_types(train)), None
        if not train:
            return
        costs = np.full((len(self.labels),) * 2, self.wrong_cost, np.float32)
        costs[:, 0] = self.missed_cost
        np.fill_diagonal(costs, 0)
        spellings = TrainingSpellings(train, self.unmarked)
        train = spellings.sentences
        gold = self.labels.encode(train)
        self.chain = train_chain(
            train,
            gold,
            templates_for(self.features, context.unit, train[0]),
            self.labels.allowed,
            self._with_given_scores(margins(costs, gold), train),
            self.settings,
            context.seed,
            context.progress,
            spellings.draw,
        )
        context.details["features"] = self.chain.encoder.feature_count

    def _with_given_scores(self, scores: Floats, sentences: Sequence[Sentence]) -> Floats:
        """Add annotators' label scores, so that the weights learn only what those get wrong."""
        for by_sentence in zip(*(sentence.vectors for sentence in sentences), strict=True):
            if labels := by_sentence[0].labels:
                theirs = np.concatenate([vectors.values for vectors in by_sentence])
                for column, label in enumerate(labels):
                    if label in self.labels.names:
                        scores[:, self.labels.names.index(label)] += theirs[:, column]
        return scores

    @within_memory()
    def chain_scores(self, sentences: Sequence[Sentence]) -> tuple[Floats, Floats]:
        if self.chain is None:
            return self._given_scores_alone(sentences)
        scores = self._with_given_scores(self.chain.scores(sentences), sentences)
        return scores, self.chain.transitions

    def _given_scores_alone(self, sentences: Sequence[Sentence]) -> tuple[Floats, Floats]:
        given = (label for s in sentences[:1] for vectors in s.vectors for label in vectors.labels)
        self.labels = SpanLabels.of_names(given)
        zeros = np.zeros((sum(map(len, sentences)), len(self.labels)), np.float32)
        transitions = np.zeros(self.labels.allowed.shape, np.float32)
        return self._with_given_scores(zeros, sentences), transitions

    def label_scores(self, sentences: Sequence[Sentence]) -> LabelScores:
        scores, transitions = self.chain_scores(sentences)
        # Trained to win by a margin, its scores are about twice a network's.
        return LabelScores(self.labels.names, scores / 2, transitions / 2)

    def save(self, folder: Path) -> None:
        if self.chain is None:
            (folder / _UNTRAINED).touch()
        else:
            self.chain.save(folder, self.labels.types)

    def load(self, folder: Path, context: Context) -> None:
        self.chain, types = (None, []) if (folder / _UNTRAINED).exists() else Chain.load(folder)
        self.labels = SpanLabels(types)


def fitted_crf(train: Sequence[Sentence], context: Context, **changes: Setting) -> FeatureCRF:
    """`crf` with its default features and settings, but for any `changes`."""
    settings: dict[str, Any] = {**CRF.settings, **changes}
    model = FeatureCRF(DEFAULT_GROUP, **settings)
    model.fit(train, (), context)
    return model
