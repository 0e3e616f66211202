"""`bilstm-crf` and `idcnn-crf`, trained from scratch or from a network for other languages."""

import copy
import hashlib
import json
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmark.corpus.types import Sentence, digest, entity_types, hash_sentences
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.catalogue import CHAIN_VERSION
from benchmark.models.neural.chain.fitting import NetworkSettings, train_network
from benchmark.models.neural.chain.network import (
    BiLSTM,
    ContextEncoder,
    InputLayer,
    IteratedDilatedCNN,
    Network,
    Widths,
)
from benchmark.models.neural.chain.vocabulary import Vocabulary
from benchmark.models.neural.runtime import device_of, load_weights, save_weights, torch_session
from benchmark.models.neural.word_vectors import WordVectors, read_vectors, report_coverage
from benchmark.models.protocol import ChainTagger, Context, part_of
from benchmark.models.unmarked import TrainingSpellings
from benchmark.problems import log

_DESCRIPTION, _WEIGHTS, _VECTORS = "network.json", "network.npz", "vectors.npy"
_SOURCE_WORK = 0.5
_SENTENCES_IN_A_KEY = 200

_FOR_SOURCES: dict[str, Any] = {"batch_size": 32, "dropout": 0.15, "pos": False}
# Shares of the usual epochs and rate, for a network that has learnt from other languages.
_TUNING_EPOCHS = 1 / 3
_TUNING_RATE = 0.5


class NeuralCRF(ChainTagger):
    network: Network
    vocabulary: Vocabulary

    def __init__(self, **settings: Any) -> None:
        self.settings = NetworkSettings(**settings)

    @abstractmethod
    def encoder(self, inputs: int) -> ContextEncoder: ...

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.context = context
        settings, spellings = self.settings, TrainingSpellings(train, self.settings.unmarked)
        vectors = None
        if settings.embeddings:
            vectors = read_vectors(Path(settings.embeddings).expanduser())
            report_coverage(settings.embeddings, vectors.row, train, context)
        if not train:  # The network for the other languages is all that there is.
            alone = _trained_on_sources(self, vectors, context)
            self.vocabulary, self.network = alone.vocabulary, alone.network
            self.labels = alone.labels
            return
        self.vocabulary = Vocabulary.of(
            spellings.sentences, context.unit, settings.pos, settings.diacritics
        )
        source = None
        if context.other_languages and settings.source_epochs:
            source = _trained_on_sources(self, vectors, part_of(context, 0, _SOURCE_WORK))
            self.vocabulary = source.vocabulary.extended(self.vocabulary)
            settings, context = _for_tuning(settings), part_of(context, _SOURCE_WORK, 1)
        self.learn(spellings, dev, vectors, settings, context, source)

    def learn(
        self,
        spellings: TrainingSpellings,
        dev: Sequence[Sentence],
        vectors: WordVectors | None,
        settings: NetworkSettings,
        context: Context,
        source: "NeuralCRF | None" = None,
    ) -> None:
        """Build a network for the vocabulary, and train it from scratch or from `source`."""
        train = spellings.sentences
        with torch_session(context) as device:
            self._build(entity_types(train), vectors, Widths.of(train[0]), device)
            if source:
                _start_from(self.network, self.vocabulary, source.network, source.vocabulary)
            train_network(self.network, self.vocabulary, spellings, dev, settings, context)

    def chain_scores(self, sentences: Sequence[Sentence]) -> tuple[Floats, Floats]:
        encoded = self.vocabulary.encode(sentences)
        self.context.details["unknown_token_share"] = encoded.unknown_share
        with torch_session(self.context):
            scores, _, transitions = self.network.chain_scores(encoded)
        return scores, transitions

    def save(self, folder: Path) -> None:
        vectors = self.network.inputs.vectors
        description = {
            "unit": self.vocabulary.unit,
            "values": self.vocabulary.values,
            "types": self.labels.types,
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
        self.labels = SpanLabels(types)
        self.network = Network(inputs, self.encoder(inputs.size), self.labels, settings.dropout)
        self.network.to(device)


class BiLSTMCRF(NeuralCRF):
    def encoder(self, inputs: int) -> ContextEncoder:
        return BiLSTM(inputs, self.settings.hidden)


class IDCNNCRF(NeuralCRF):
    def encoder(self, inputs: int) -> ContextEncoder:
        return IteratedDilatedCNN(inputs, self.settings.hidden, self.settings.iterations)


def _trained_on_sources(
    target: NeuralCRF, vectors: WordVectors | None, context: Context
) -> NeuralCRF:
    """A model like `target`, trained on the other languages alone. All seeds share it."""
    sources, epochs = context.other_languages, target.settings.source_epochs
    source = copy.copy(target)
    source.context = context = replace(context, seed=0, details={})
    source.settings = settings = replace(
        target.settings, epochs=epochs, patience=epochs, **_FOR_SOURCES
    )

    def fit() -> NeuralCRF:
        log.info("Training on %s sentences of other languages, once.", f"{len(sources):,}")
        spellings = TrainingSpellings(sources, settings.unmarked)
        source.vocabulary = Vocabulary.of_sources(
            spellings.sentences, context.unit, settings.diacritics
        )
        source.learn(spellings, (), vectors, settings, context)
        return source

    def load(folder: Path) -> NeuralCRF:
        source.load(folder, context)
        return source

    return context.cached(_training_key(source, sources, vectors), fit, load)


def _training_key(
    model: NeuralCRF, sentences: Sequence[Sentence], vectors: WordVectors | None
) -> str:
    numbers = hashlib.sha256(vectors.matrix.tobytes() if vectors else b"")
    # These tell one encoder from another, and all the vectors may be hundreds of megabytes.
    for sentence in sentences[:: len(sentences) // _SENTENCES_IN_A_KEY + 1]:
        for _, values, _ in sentence.vectors:
            numbers.update(values.tobytes())
    context, settings = model.context, asdict(replace(model.settings, embeddings=""))
    how = [type(model).__name__, CHAIN_VERSION, settings, context.threads, device_of(context).type]
    words = vectors.words if vectors else []
    return digest([how, context.unit, hash_sentences(sentences), words, numbers.hexdigest()])


def _for_tuning(settings: NetworkSettings) -> NetworkSettings:
    epochs = math.ceil(settings.epochs * _TUNING_EPOCHS)
    return replace(settings, epochs=epochs, rate=settings.rate * _TUNING_RATE)


@torch.no_grad()
def _start_from(
    network: Network, vocabulary: Vocabulary, source: Network, source_vocabulary: Vocabulary
) -> None:
    """Copy the source's weights. `vocabulary` extends the source's; labels are matched by name."""
    table = network.inputs.table
    table.zero_()  # A new word then looks as an unseen one did to the source.
    for part, rows in source_vocabulary.rows.items():
        ours = [vocabulary.rows[part][value] for value in rows]
        table[ours] = source.inputs.table[list(rows.values())]

    shared = [name for name in source.labels.names if name in network.labels.names]
    ours, theirs = ([n.labels.names.index(name) for name in shared] for n in (network, source))
    network.output.weight[ours] = source.output.weight[theirs]
    network.output.bias[ours] = source.output.bias[theirs]
    ours, theirs = [*ours, -1], [*theirs, -1]  # The sentence boundary.
    network.transitions[torch.tensor(ours)[:, None], ours] = source.transitions[theirs][:, theirs]

    weights = network.state_dict()
    for name, values in source.state_dict().items():
        if name != "inputs.table" and name.startswith(("inputs.", "encoder.")):
            weights[name][: len(values)] = values  # New letters come after the source's.
