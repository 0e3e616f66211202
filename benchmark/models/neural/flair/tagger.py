"""`flair`: Flair's own SequenceTagger, a BiLSTM-CRF, over learnt and pretrained embeddings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import flair
import torch
from flair.data import Sentence as FlairSentence
from flair.embeddings import (
    CharacterEmbeddings,
    FlairEmbeddings,
    OneHotEmbeddings,
    StackedEmbeddings,
    TokenEmbeddings,
    WordEmbeddings,
)
from flair.embeddings.base import register_embeddings
from flair.models import SequenceTagger
from torch.nn.utils.rnn import pack_sequence

from benchmark.corpus.schemes import OUTSIDE, ScoredSpans, scored_spans
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import Sentence, entity_types
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural.flair.trainer import (
    FlairTraining,
    attach,
    dictionary,
    flair_session,
    flair_words,
    new_tagger,
    tokens_of,
    unlabelled,
)
from benchmark.models.neural.runtime import loading
from benchmark.models.neural.training import keep_mask, tag_by_length
from benchmark.models.neural.word_vectors import find_row, read_vectors, report_coverage
from benchmark.models.protocol import ConfidentTagger, Context

_WORD_SIZE = 100
_LETTER_SIZE = 32
_WORD_DROPOUT = 0.25
_MOST_LETTERS = 40

_PREDICTED = "predicted"
_FILE = "flair.pt"
_LOCKED_DROPOUT = 0.4
_FORBIDDEN = -10_000.0


def _bare(word: str) -> str:
    return strip_marks(word.lower())


@register_embeddings
class BareWordEmbeddings(OneHotEmbeddings):  # type: ignore[misc]
    """A vector for every word of train, without case and marks.

    Training hides words at random, so that the vector of the unknown word is learnt too.
    """

    def number(self, word: str) -> int:
        """The word's row, or 0 if training did not see it."""
        return int(self.vocab_dictionary.get_idx_for_item(_bare(word)))

    def _add_embeddings_internal(self, sentences: list[FlairSentence]) -> None:
        tokens = tokens_of(sentences)
        numbers = torch.tensor([self.number(token.text) for token in tokens], device=flair.device)
        if self.training:
            numbers *= keep_mask(numbers, _WORD_DROPOUT).long()
        attach(self.name, tokens, self.embedding_layer(numbers))


@register_embeddings
class SpellingEmbeddings(CharacterEmbeddings):  # type: ignore[misc]
    """Flair's character LSTM, run once for each distinct word.

    Flair's own method gives a word that repeats in a sentence the vector of another word, and
    reads the backward LSTM after one letter instead of all.
    """

    def _add_embeddings_internal(self, sentences: list[FlairSentence]) -> None:
        tokens = tokens_of(sentences)
        places: dict[str, int] = {}
        order = [places.setdefault(token.text[:_MOST_LETTERS], len(places)) for token in tokens]
        spellings = [
            torch.tensor(list(map(self.char_dictionary.get_idx_for_item, w))) for w in places
        ]
        packed = pack_sequence(spellings, enforce_sorted=False).to(flair.device)
        _, (final, _) = self.char_rnn(packed._replace(data=self.char_embedding(packed.data)))
        by_word = torch.cat(tuple(final), dim=1)
        attach(self.name, tokens, by_word.index_select(0, torch.tensor(order, device=flair.device)))


@register_embeddings
class FixedWordEmbeddings(WordEmbeddings):  # type: ignore[misc]
    """Flair's pretrained word vectors, with a look-up that also tries a word without its marks."""

    def row(self, word: str) -> int | None:
        # Some of Flair's vocabularies write every digit as # or as 0.
        forms = (word, *(re.sub(r"\d", mask, word) for mask in "#0"))
        return next((row for f in forms if (row := find_row(self.vocab, f)) is not None), None)

    def get_cached_token_index(self, word: str) -> int:
        row = self.row(word)
        return len(self.vocab) if row is None else row  # The last vector is zero.


def learnt_embeddings(train: Sequence[Sentence], context: Context) -> list[TokenEmbeddings]:
    words = dict.fromkeys(word for sentence in train for word in flair_words(sentence))
    learnt = [BareWordEmbeddings(dictionary(map(_bare, words)), embedding_length=_WORD_SIZE)]
    if context.unit == "token":
        learnt.append(SpellingEmbeddings(dictionary("".join(words)), _LETTER_SIZE, _LETTER_SIZE))
    return learnt


def word_vectors(name: str, train: Sequence[Sentence], context: Context) -> TokenEmbeddings:
    """Pretrained vectors: one of Flair's names, or a file as the other models read it."""
    path = Path(name).expanduser()
    if path.suffix or path.exists():
        vectors = read_vectors(path)
        rows = {word: row for row, word in enumerate(dict.fromkeys(vectors.words))}
        fixed = FixedWordEmbeddings(None, vocab=rows, embedding_length=vectors.size, name="vectors")
        fixed.embedding.weight[: len(rows)] = torch.from_numpy(vectors.of(list(rows)))
    else:
        with loading(f"Flair's word embeddings '{name}'"):
            fixed = FixedWordEmbeddings(name)
    report_coverage(name, fixed.row, train, context)
    return fixed


def language_model(name: str) -> TokenEmbeddings:
    with loading(f"Flair's language model '{name}'"):
        return FlairEmbeddings(str(Path(name).expanduser()))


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
        return tag_by_length(sentences, self._tag_batch)

    def _tag_batch(self, sentences: list[Sentence]) -> Iterator[ScoredSpans]:
        batch = list(map(unlabelled, sentences))
        # Tags, not Flair's spans: our decoder reads them, and marks those that it repairs.
        self.tagger.predict(batch, len(batch), label_name=_PREDICTED, force_token_predictions=True)
        for sentence in batch:
            labels = [token.get_label(_PREDICTED, OUTSIDE) for token in sentence]
            tags, scores = [label.value for label in labels], [label.score for label in labels]
            yield scored_spans(tags, scores, "BIOES")
