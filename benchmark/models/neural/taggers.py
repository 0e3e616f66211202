"""`bilstm-crf` and `idcnn-crf`, which differ only in their encoder."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span, entity_types
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.encoders import BiLSTM, IteratedDilatedCNN
from benchmark.models.neural.fitting import NetworkSettings, train_network
from benchmark.models.neural.inputs import InputLayer
from benchmark.models.neural.network import Encoder, Network
from benchmark.models.neural.runtime import load_weights, save_weights, torch_session
from benchmark.models.neural.vectors import WordVectors, read_vectors, report_coverage
from benchmark.models.neural.vocabulary import Vocabulary
from benchmark.models.protocol import Context

_DESCRIPTION, _WEIGHTS, _VECTORS = "network.json", "network.npz", "vectors.npy"


class NeuralCRF(ABC):
    def __init__(self, **settings: Any) -> None:
        self.settings = NetworkSettings(**settings)

    @abstractmethod
    def encoder(self, inputs: int) -> Encoder: ...

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.context = context
        settings, vectors = self.settings, None
        with torch_session(context) as device:
            if settings.embeddings:
                vectors = read_vectors(Path(settings.embeddings).expanduser())
                report_coverage(settings.embeddings, vectors.row, train, context)
            self.vocabulary = Vocabulary.of(train, context.unit, settings.pos, settings.diacritics)
            self.network = self._network(entity_types(train), vectors).to(device)
            train_network(self.network, self.vocabulary, train, dev, settings, context)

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
            self.network = self._network(description["types"], vectors).to(device)
        load_weights(self.network, folder / _WEIGHTS)

    def _network(self, types: Sequence[str], vectors: WordVectors | None) -> Network:
        inputs = InputLayer(self.vocabulary, vectors, self.settings.word_dropout)
        return Network(inputs, self.encoder(inputs.size), SpanLabels(types), self.settings.dropout)

    def _chain_scores(self, sentences: Sequence[Sentence]) -> tuple[Floats, list[int], Floats]:
        encoded = self.vocabulary.encode(sentences)
        self.context.details["unknown_token_share"] = encoded.unknown_share
        with torch_session(self.context):
            return self.network.chain_scores(encoded)


class BiLSTMCRF(NeuralCRF):
    def encoder(self, inputs: int) -> Encoder:
        return BiLSTM(inputs, self.settings.hidden)


class IDCNNCRF(NeuralCRF):
    def __init__(self, iterations: int, **settings: Any) -> None:
        super().__init__(**settings)
        self.iterations = iterations

    def encoder(self, inputs: int) -> Encoder:
        return IteratedDilatedCNN(inputs, self.settings.hidden, self.iterations)
