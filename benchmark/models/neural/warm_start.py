"""A network that starts from one trained on other languages."""

import copy
import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Protocol

import torch

from benchmark.corpus.types import Sentence, digest, hash_sentences
from benchmark.models.neural.catalogue import CHAIN_VERSION
from benchmark.models.neural.fitting import NetworkSettings
from benchmark.models.neural.network import Network
from benchmark.models.neural.runtime import device_of
from benchmark.models.neural.vectors import WordVectors
from benchmark.models.neural.vocabulary import Vocabulary
from benchmark.models.protocol import Context, Keepable
from benchmark.models.unmarked import Spellings
from benchmark.problems import log

_FOR_SOURCES: dict[str, Any] = {"batch_size": 32, "dropout": 0.15, "pos": False}
# Shares of the usual epochs and rate, for a network that has learnt from other languages.
_TUNING_EPOCHS = 1 / 3
_TUNING_RATE = 0.5


class Tagger(Keepable, Protocol):
    """What this module needs of `bilstm-crf` and `idcnn-crf`."""

    settings: NetworkSettings
    context: Context
    vocabulary: Vocabulary
    network: Network

    def learn(
        self,
        spellings: Spellings,
        dev: Sequence[Sentence],
        vectors: WordVectors | None,
        settings: NetworkSettings,
        context: Context,
    ) -> None: ...

    def load(self, folder: Path, context: Context) -> None: ...


def trained_on_sources(target: Tagger, vectors: WordVectors | None, context: Context) -> Tagger:
    """A model like `target`, trained on the other languages alone. All seeds share it."""
    sources, epochs = context.other_languages, target.settings.source_epochs
    source = copy.copy(target)
    source.context = context = replace(context, seed=0, details={})
    source.settings = settings = replace(
        target.settings, epochs=epochs, patience=epochs, **_FOR_SOURCES
    )

    def fit() -> Tagger:
        log.info("Training on %s sentences of other languages, once.", f"{len(sources):,}")
        spellings = Spellings(sources, settings.unmarked)
        source.vocabulary = Vocabulary.of_sources(
            spellings.sentences, context.unit, settings.diacritics
        )
        source.learn(spellings, (), vectors, settings, context)
        return source

    def load(folder: Path) -> Tagger:
        source.load(folder, context)
        return source

    return context.cached(_training_key(source, sources, vectors), fit, load)


def _training_key(model: Tagger, sentences: Sequence[Sentence], vectors: WordVectors | None) -> str:
    numbers = hashlib.sha256(vectors.matrix.tobytes() if vectors else b"")
    for sentence in sentences:
        for _, values, _ in sentence.vectors:
            numbers.update(values.tobytes())
    context, settings = model.context, asdict(replace(model.settings, embeddings=""))
    how = [type(model).__name__, CHAIN_VERSION, settings, context.threads, device_of(context).type]
    words = vectors.words if vectors else []
    return digest([how, context.unit, hash_sentences(sentences), words, numbers.hexdigest()])


def for_tuning(settings: NetworkSettings) -> NetworkSettings:
    epochs = math.ceil(settings.epochs * _TUNING_EPOCHS)
    return replace(settings, epochs=epochs, rate=settings.rate * _TUNING_RATE)


@torch.no_grad()
def start_from(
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
