"""`bilstm-crf` and `idcnn-crf`, which differ only in their encoder."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span, entity_types
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.annotations import Widths
from benchmark.models.neural.encoders import BiLSTM, IteratedDilatedCNN
from benchmark.models.neural.fitting import NetworkSettings, train_network
from benchmark.models.neural.inputs import InputLayer
from benchmark.models.neural.network import Encoder, Network
from benchmark.models.neural.runtime import load_weights, save_weights, torch_session
from benchmark.models.neural.vectors import WordVectors, read_vectors, report_coverage
from benchmark.models.neural.vocabulary import Vocabulary
from benchmark.models.neural.warm_start import Tagger, for_tuning, start_from, trained_on_sources
from benchmark.models.protocol import Context, LabelScores, part_of
from benchmark.models.unmarked import Spellings

_DESCRIPTION, _WEIGHTS, _VECTORS = "network.json", "network.npz", "vectors.npy"
_SOURCE_WORK = 0.5


class NeuralCRF(ABC):
    network: Network

    def __init__(self, **settings: Any) -> None:
        self.settings = NetworkSettings(**settings)

    @abstractmethod
    def encoder(self, inputs: int) -> Encoder: ...

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.context = context
        settings, spellings = self.settings, Spellings(train, self.settings.unmarked)
        vectors = None
        if settings.embeddings:
            vectors = read_vectors(Path(settings.embeddings).expanduser())
            report_coverage(settings.embeddings, vectors.row, train, context)
        self.vocabulary = Vocabulary.of(
            spellings.sentences, context.unit, settings.pos, settings.diacritics
        )
        source = None
        if context.other_languages and settings.source_epochs:
            source = trained_on_sources(self, vectors, part_of(context, 0, _SOURCE_WORK))
            self.vocabulary = source.vocabulary.extended(self.vocabulary)
            settings, context = for_tuning(settings), part_of(context, _SOURCE_WORK, 1)
        self.learn(spellings, dev, vectors, settings, context, source)

    def learn(
        self,
        spellings: Spellings,
        dev: Sequence[Sentence],
        vectors: WordVectors | None,
        settings: NetworkSettings,
        context: Context,
        source: Tagger | None = None,
    ) -> None:
        """Build a network for the vocabulary, and train it from scratch or from `source`."""
        train = spellings.sentences
        with torch_session(context) as device:
            self._build(entity_types(train), vectors, Widths.of(train[0]), device)
            if source:
                start_from(self.network, self.vocabulary, source.network, source.vocabulary)
            train_network(self.network, self.vocabulary, spellings, dev, settings, context)

    def label_scores(self, sentences: Sequence[Sentence]) -> LabelScores:
        scores, _, transitions = self._chain_scores(sentences)
        return LabelScores(self.network.labels.names, scores, transitions)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        return self.network.labels.best_spans(*self._chain_scores(sentences))

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        return self.network.labels.confident_spans(*self._chain_scores(sentences))

    def save(self, folder: Path) -> None:
        vectors = self.network.inputs.vectors
        description = {
            "unit": self.vocabulary.unit,
            "values": self.vocabulary.values,
            "types": self.network.labels.types,
            "vector_words": vectors.words if vectors else [],
            "widths": self.network.inputs.widths,
        }
        (folder / _DESCRIPTION).write_text(json.dumps(description), "utf-8")
        save_weights(self.network, folder / _WEIGHTS)
        if vectors:
            np.save(folder / _VECTORS, vectors.matrix)

    def load(self, folder: Path, context: Context) -> None:
        self.context = context
        description = json.loads((folder / _DESCRIPTION).read_text("utf-8"))
        self.vocabulary = Vocabulary(description["unit"], description["values"])
        words = description["vector_words"]
        vectors = WordVectors(words, np.load(folder / _VECTORS)) if words else None
        with torch_session(context) as device:
            self._build(
                description["types"], vectors, Widths(*description.get("widths", ())), device
            )
        load_weights(self.network, folder / _WEIGHTS)

    def _build(
        self,
        types: Sequence[str],
        vectors: WordVectors | None,
        widths: Widths,
        device: torch.device,
    ) -> None:
        settings = self.settings
        inputs = InputLayer(self.vocabulary, vectors, settings.word_dropout, widths)
        self.network = Network(
            inputs, self.encoder(inputs.size), SpanLabels(types), settings.dropout
        )
        self.network.to(device)

    def _chain_scores(self, sentences: Sequence[Sentence]) -> tuple[Floats, list[int], Floats]:
        encoded = self.vocabulary.encode(sentences)
        self.context.details["unknown_token_share"] = encoded.unknown_share
        with torch_session(self.context):
            return self.network.chain_scores(encoded)


class BiLSTMCRF(NeuralCRF):
    def encoder(self, inputs: int) -> Encoder:
        return BiLSTM(inputs, self.settings.hidden)


class IDCNNCRF(NeuralCRF):
    def encoder(self, inputs: int) -> Encoder:
        return IteratedDilatedCNN(inputs, self.settings.hidden, self.settings.iterations)
