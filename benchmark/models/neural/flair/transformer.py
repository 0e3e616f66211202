"""`transformer`: a Hugging Face encoder, fine-tuned by Flair's tagger and trainer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from flair.data import Sentence as FlairSentence
from flair.embeddings import TokenEmbeddings
from transformers import AutoModel

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, entity_types
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.flair.trainer import (
    FlairTraining,
    attach,
    flair_session,
    flair_words,
    new_tagger,
    tokens_of,
)
from benchmark.models.neural.hf.pretrained import Pretrained
from benchmark.models.neural.runtime import as_array, load_weights, save_weights
from benchmark.models.neural.training import tag_by_length
from benchmark.models.protocol import ConfidentTagger, Context
from benchmark.problems import log

_ENCODER, _HEAD, _TYPES = "encoder", "head.npz", "types.json"


class _EncoderEmbeddings(TokenEmbeddings):  # type: ignore[misc]
    """Our encoder as Flair embeddings. Flair's own need a tokenizer that states its length."""

    def __init__(self, encoder: Pretrained) -> None:
        super().__init__()
        self.encoder = encoder

    @property
    def embedding_length(self) -> int:
        return int(self.encoder.model.config.hidden_size)

    def _add_embeddings_internal(self, sentences: list[FlairSentence]) -> None:
        words = [[token.text for token in sentence] for sentence in sentences]
        attach(self.name, tokens_of(sentences), self.encoder(words))


class TransformerTagger(ConfidentTagger):
    def __init__(self, model: str, **training: Any) -> None:
        self.model = model
        self.training = FlairTraining(**training)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        with flair_session(context):
            self._build(self.model, entity_types(train), context)
            self.encoder.report_unknown(sentence.tokens for sentence in train)
            self.training.train(self.tagger, self._tag, train, dev, context)

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        self.encoder.report_unknown(sentence.tokens for sentence in sentences)
        with flair_session(self.encoder.context):
            return self._tag(sentences)

    def save(self, folder: Path) -> None:
        self.encoder.save(folder / _ENCODER)
        save_weights(self.tagger.linear, folder / _HEAD)
        (folder / _TYPES).write_text(json.dumps(self.labels.types), "utf-8")

    def load(self, folder: Path, context: Context) -> None:
        types = json.loads((folder / _TYPES).read_text("utf-8"))
        with flair_session(context):
            self._build(str((folder / _ENCODER).resolve()), types, context)
            load_weights(self.tagger.linear, folder / _HEAD)

    def _build(self, name: str, types: Sequence[str], context: Context) -> None:
        self.labels = SpanLabels(types)
        self.encoder = Pretrained(name, AutoModel, context)
        if self.encoder.untrained:
            log.warning(
                f"{name} has no weights for {self.encoder.untrained[0]}: they start random."
            )
        embeddings = _EncoderEmbeddings(self.encoder)
        self.tagger = new_tagger(
            embeddings, self.labels, use_rnn=False, use_crf=False, locked_dropout=0.0, dropout=0.1
        )

    @torch.no_grad()
    def _tag(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        self.tagger.eval()
        return tag_by_length(sentences, self._tag_batch)

    def _tag_batch(self, batch: list[Sentence]) -> list[ScoredSpans]:
        """The best legal sequence of tags, where Flair would take each token's best alone."""
        scores = as_array(self.tagger.linear(self.encoder(list(map(flair_words, batch)))))
        transitions = np.zeros(self.labels.allowed.shape, np.float32)
        return self.labels.confident_spans(scores, list(map(len, batch)), transitions)
