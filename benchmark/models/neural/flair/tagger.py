"""`flair`: Flair's own SequenceTagger, a BiLSTM-CRF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from flair.embeddings import StackedEmbeddings
from flair.models import SequenceTagger

from benchmark.corpus.schemes import OUTSIDE, ScoredSpans, scored_spans
from benchmark.corpus.types import Sentence, entity_types
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.decoding import ConfidentTagger
from benchmark.models.neural.flair.embeddings import language_model, learnt_embeddings, word_vectors
from benchmark.models.neural.flair.trainer import (
    FlairTraining,
    flair_session,
    flair_words,
    new_tagger,
    unlabelled,
)
from benchmark.models.neural.training import by_length
from benchmark.models.protocol import Context

_PREDICTED = "predicted"
_FILE = "flair.pt"
_LOCKED_DROPOUT = 0.4
_FORBIDDEN = -10_000.0


def _legal_transitions(labels: SpanLabels) -> torch.Tensor:
    """Transitions in Flair's layout: to row from column, with START and STOP after the labels.

    Flair starts them at random, and a small corpus is too little to learn which are illegal.
    """
    start, stop = len(labels), len(labels) + 1
    states = [*range(start + 1), start]
    allowed = labels.allowed.T[states][:, states]
    allowed[start, :] = allowed[:, stop] = False
    return torch.where(torch.from_numpy(allowed), 0.0, _FORBIDDEN)


class FlairTagger(ConfidentTagger):
    def __init__(
        self, hidden: int, embeddings: str, forward_lm: str, backward_lm: str, **training: Any
    ) -> None:
        self.hidden = hidden
        self.embeddings = embeddings
        self.language_models = [name for name in (forward_lm, backward_lm) if name]
        self.training = FlairTraining(**training)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.context = context
        labels = SpanLabels(entity_types(train))
        with flair_session(context):
            stack = learnt_embeddings(train, context)
            if self.embeddings:
                stack.append(word_vectors(self.embeddings, train, context))
            stack += map(language_model, self.language_models)
            self.tagger = new_tagger(
                StackedEmbeddings(stack),
                labels,
                hidden_size=self.hidden,
                locked_dropout=_LOCKED_DROPOUT,
            )
            self.tagger.crf.transitions.detach().copy_(_legal_transitions(labels))
            self.training.train(self.tagger, self._tag, train, dev, context)

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        words = self.tagger.embeddings.embeddings[0]
        numbers = [words.number(word) for sentence in sentences for word in flair_words(sentence)]
        self.context.details["unknown_token_share"] = numbers.count(0) / max(len(numbers), 1)
        with flair_session(self.context):
            return self._tag(sentences)

    def save(self, folder: Path) -> None:
        self.tagger.save(folder / _FILE)

    def load(self, folder: Path, context: Context) -> None:
        self.context = context
        # Flair would look on the hub for a file that is missing.
        path = (folder / _FILE).resolve(strict=True)
        with flair_session(context):
            self.tagger = SequenceTagger.load(path)
            # Flair joins vectors in the order of their names, and loading loses the word
            # embeddings' numbered name. Stacking them again numbers them again.
            self.tagger.embeddings = StackedEmbeddings(self.tagger.embeddings.embeddings)

    def _tag(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        self.tagger.eval()  # Flair's `predict` does not turn dropout off.
        found: list[ScoredSpans] = [[] for _ in sentences]
        for indices in by_length([len(sentence) for sentence in sentences]):
            batch = [unlabelled(sentences[index]) for index in indices]
            # Tags, not Flair's spans: our decoder reads them, and marks those that it repairs.
            self.tagger.predict(
                batch, len(batch), label_name=_PREDICTED, force_token_predictions=True
            )
            for index, sentence in zip(indices, batch, strict=True):
                labels = [token.get_label(_PREDICTED, OUTSIDE) for token in sentence]
                tags, scores = [label.value for label in labels], [label.score for label in labels]
                found[index] = scored_spans(tags, scores, "BIOES")
        return found
