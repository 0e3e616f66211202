"""`bilstm-crf` and `idcnn-crf`, which differ only in their encoder."""

import copy
import hashlib
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span, digest, entity_types, hash_sentences
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.annotations import Widths
from benchmark.models.neural.catalogue import CHAIN_VERSION
from benchmark.models.neural.encoders import BiLSTM, IteratedDilatedCNN
from benchmark.models.neural.fitting import NetworkSettings, train_network
from benchmark.models.neural.inputs import InputLayer
from benchmark.models.neural.network import Encoder, Network
from benchmark.models.neural.runtime import device_of, load_weights, save_weights, torch_session
from benchmark.models.neural.vectors import WordVectors, read_vectors, report_coverage
from benchmark.models.neural.vocabulary import Vocabulary
from benchmark.models.neural.warm_start import start_from
from benchmark.models.protocol import Context, LabelScores, part_of
from benchmark.models.unmarked import Spellings
from benchmark.problems import log

_DESCRIPTION, _WEIGHTS, _VECTORS = "network.json", "network.npz", "vectors.npy"
_FOR_SOURCES: dict[str, Any] = {"batch_size": 32, "dropout": 0.15, "pos": False}
# Shares of the usual epochs and rate, for a network that has learnt from other languages.
_TUNING_EPOCHS = 1 / 3
_TUNING_RATE = 0.5
_SOURCE_WORK = 0.5


class NeuralCRF(ABC):
    def __init__(self, **settings: Any) -> None:
        self.settings = NetworkSettings(**settings)

    @abstractmethod
    def encoder(self, inputs: int) -> Encoder: ...

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.context = context
        settings, spellings = self.settings, Spellings(train, self.settings.unmarked)
        vectors = self._word_vectors()
        if vectors:
            report_coverage(settings.embeddings, vectors.row, train, context)
        self.vocabulary = Vocabulary.of(
            spellings.sentences, context.unit, settings.pos, settings.diacritics
        )
        source = None
        if context.other_languages and settings.source_epochs:
            source = self._trained_on_sources(vectors, part_of(context, 0, _SOURCE_WORK))
            self.vocabulary = source.vocabulary.extended(self.vocabulary)
            epochs = math.ceil(settings.epochs * _TUNING_EPOCHS)
            settings = replace(settings, epochs=epochs, rate=settings.rate * _TUNING_RATE)
            context = part_of(context, _SOURCE_WORK, 1)
        with torch_session(context) as device:
            self._build(entity_types(train), vectors, Widths.of(train[0]), device)
            if source:
                start_from(self.network, self.vocabulary, source.network, source.vocabulary)
            train_network(self.network, self.vocabulary, spellings, dev, settings, context)

    def _word_vectors(self) -> WordVectors | None:
        name = self.settings.embeddings
        return read_vectors(Path(name).expanduser()) if name else None

    def _trained_on_sources(self, vectors: WordVectors | None, context: Context) -> "NeuralCRF":
        """A model like this one, trained on the other languages alone. All seeds share it."""
        sources, epochs = context.other_languages, self.settings.source_epochs
        source = copy.copy(self)
        source.context = context = replace(context, seed=0, details={})
        source.settings = settings = replace(
            self.settings, epochs=epochs, patience=epochs, **_FOR_SOURCES
        )

        def fit() -> NeuralCRF:
            log.info("Training on %s sentences of other languages, once.", f"{len(sources):,}")
            spellings = Spellings(sources, settings.unmarked)
            source.vocabulary = Vocabulary.of_sources(
                spellings.sentences, context.unit, settings.diacritics
            )
            with torch_session(context) as device:
                source._build(entity_types(sources), vectors, Widths.of(sources[0]), device)
                train_network(source.network, source.vocabulary, spellings, (), settings, context)
            return source

        def load(folder: Path) -> NeuralCRF:
            source.load(folder, context)
            return source

        return context.cached(source._training_key(sources, vectors), fit, load)

    def _training_key(self, sentences: Sequence[Sentence], vectors: WordVectors | None) -> str:
        numbers = hashlib.sha256(vectors.matrix.tobytes() if vectors else b"")
        for sentence in sentences:
            for _, values, _ in sentence.vectors:
                numbers.update(values.tobytes())
        context, settings = self.context, asdict(replace(self.settings, embeddings=""))
        how = [
            type(self).__name__,
            CHAIN_VERSION,
            settings,
            context.threads,
            device_of(context).type,
        ]
        words = vectors.words if vectors else []
        return digest([how, context.unit, hash_sentences(sentences), words, numbers.hexdigest()])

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
