"""Flair's sentences, global state and trainer, made to keep this project's rules."""

import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import flair
import numpy as np
import torch
from flair.data import Corpus, Dictionary, Token
from flair.data import Sentence as FlairSentence
from flair.embeddings import TokenEmbeddings
from flair.models import SequenceTagger
from flair.samplers import FlairSampler
from flair.trainers import ModelTrainer
from flair.trainers.plugins import TrainerPlugin

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.runtime import torch_session
from benchmark.models.neural.training import BestEpoch, fitting_batch_size, shuffled_by_length
from benchmark.models.protocol import Context, without_scores

GOLD = "ner"

_EMPTY_TOKEN = "\ufffd"


@contextmanager
def flair_session(context: Context) -> Iterator[None]:
    """Run Flair on the run's device, not the one it picked on import, and without its log."""
    before = flair.device, flair.logger.disabled
    with torch_session(context) as device, warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=FutureWarning, module="flair")
        flair.device, flair.logger.disabled = device, True
        try:
            yield
        finally:
            flair.device, flair.logger.disabled = before


def flair_words(sentence: Sentence) -> list[str]:
    """The tokens, with a stand-in for an empty one, which Flair would drop."""
    return [token or _EMPTY_TOKEN for token in sentence.tokens]


def unlabelled(sentence: Sentence) -> FlairSentence:
    # From a list, since Flair strips invisible characters from a string.
    return FlairSentence(flair_words(sentence), use_tokenizer=False)


def labelled(sentence: Sentence) -> FlairSentence:
    converted = unlabelled(sentence)
    for span in sentence.spans:
        converted[span.start : span.end].add_label(GOLD, span.type)
    return converted


def tokens_of(sentences: Iterable[FlairSentence]) -> list[Token]:
    return [token for sentence in sentences for token in sentence]


def attach(name: str, tokens: Sequence[Token], vectors: torch.Tensor) -> None:
    for token, vector in zip(tokens, vectors, strict=True):
        token.set_embedding(name, vector)


def dictionary(items: Iterable[str], add_unknown: bool = True) -> Dictionary:
    known = Dictionary(add_unk=add_unknown)
    for item in items:
        known.add_item(item)
    return known


def new_tagger(embeddings: TokenEmbeddings, labels: SpanLabels, **options: Any) -> SequenceTagger:
    tags = dictionary(labels.names, add_unknown=False)
    return SequenceTagger(embeddings, tags, GOLD, reproject_embeddings=False, **options)


class _SimilarLengths(FlairSampler):  # type: ignore[misc]
    """Batches of similar lengths, since Flair loops in Python over a batch's longest sentence."""

    def __init__(self, batch_size: int, seed: int) -> None:
        self.batch_size = batch_size
        self.random = np.random.RandomState(seed)

    def __iter__(self) -> Iterator[int]:
        lengths = [len(sentence) for sentence in self.data_source]
        batches = shuffled_by_length(lengths, self.batch_size, self.random)
        # The trainer cuts this order into batches again, so those that are not full go last.
        batches.sort(key=lambda batch: len(batch) < self.batch_size)
        return (index for batch in batches for index in batch)


class _Watcher(TrainerPlugin):  # type: ignore[misc]
    def __init__(self, epochs: int, context: Context, close_epoch: Callable[[], None]) -> None:
        super().__init__()
        self.epochs = epochs
        self.context = context
        self.close_epoch = close_epoch
        self.finished = False

    @TrainerPlugin.hook  # type: ignore[untyped-decorator]
    def after_training_batch(
        self, batch_count: int, total_number_of_batches: int, **_: Any
    ) -> None:
        self.context.progress(batch_count / (self.epochs * total_number_of_batches))

    @TrainerPlugin.hook  # type: ignore[untyped-decorator]
    def after_training_epoch(self, **_: Any) -> None:
        self.close_epoch()

    @TrainerPlugin.hook  # type: ignore[untyped-decorator]
    def after_training_loop(self, **_: Any) -> None:
        self.finished = True


@dataclass(frozen=True)
class FlairTraining:
    """AdamW, with a rate that warms up and then falls to zero."""

    epochs: int
    rate: float
    batch_size: int

    def train(
        self,
        tagger: SequenceTagger,
        tag: Callable[[Sequence[Sentence]], list[ScoredSpans]],
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        context: Context,
    ) -> None:
        """Train, and keep the epoch that our scorer finds best on what `tag` predicts for dev."""
        corpus = Corpus([labelled(s) for s in train if s.tokens], sample_missing_splits=False)
        best = BestEpoch(dev, tagger)
        watcher = _Watcher(self.epochs, context, lambda: best.offer(without_scores(tag(dev))))
        batch_size = fitting_batch_size(self.batch_size, len(train))
        # A fresh folder, since the trainer loads any best-model.pt that it finds.
        with tempfile.TemporaryDirectory() as folder:
            ModelTrainer(tagger, corpus).fine_tune(
                folder,
                learning_rate=self.rate,
                mini_batch_size=batch_size,
                max_epochs=self.epochs,
                sampler=_SimilarLengths(batch_size, context.seed),
                embeddings_storage_mode="cpu",
                save_final_model=False,
                create_file_logs=False,
                create_loss_file=False,
                plugins=[watcher],
                fused=True,
            )
        if not watcher.finished:
            raise KeyboardInterrupt  # The trainer catches Ctrl-C and returns as if it were done.
        tagger.model_card = None  # It refers to the watcher, and Flair would save it.
        best.restore(context)
