"""The POS tagger: the feature CRF over plain labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmark.corpus.types import Sentence, Unit
from benchmark.features.groups import DEFAULT_GROUP, templates_for
from benchmark.linear_chain import kernel
from benchmark.linear_chain.labels import names_by_sentence
from benchmark.models.chain import Chain, ChainSettings, train_chain

_SETTINGS = ChainSettings(epochs=6, rate=0.2, dropout=0.3, lexical_dropout=0.2)


@dataclass(frozen=True)
class PosTagger:
    chain: Chain
    tags: list[str]

    @classmethod
    def train(cls, sentences: Sequence[Sentence], unit: Unit = "token") -> "PosTagger":
        tags, gold = np.unique([tag for s in sentences for tag in s.pos or ()], return_inverse=True)
        chain = train_chain(
            sentences,
            gold.astype(np.int64),
            templates_for(DEFAULT_GROUP, unit, Sentence(())),
            np.ones((len(tags) + 1,) * 2, bool),
            1 - np.eye(len(tags), dtype=np.float32)[gold],
            _SETTINGS,
        )
        return cls(chain, tags.tolist())

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        lengths = [len(sentence) for sentence in sentences]
        transitions = self.chain.transitions
        allowed = np.ones(transitions.shape, bool)
        path = kernel.best_paths(self.chain.scores(sentences), lengths, transitions, allowed)
        tagged = names_by_sentence(self.tags, path, lengths)
        return [replace(s, pos=pos) for s, pos in zip(sentences, tagged, strict=True)]

    def save(self, folder: Path) -> None:
        self.chain.save(folder, self.tags)

    @classmethod
    def load(cls, folder: Path) -> "PosTagger":
        return cls(*Chain.load(folder))
