"""Embeddings for Flair's tagger: two that need no download, and Flair's pretrained ones."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import flair
import torch
from flair.data import Sentence as FlairSentence
from flair.data import Token
from flair.embeddings import (
    CharacterEmbeddings,
    FlairEmbeddings,
    OneHotEmbeddings,
    TokenEmbeddings,
    WordEmbeddings,
)
from flair.embeddings.base import register_embeddings
from torch.nn.utils.rnn import pack_sequence

from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import Sentence
from benchmark.models.neural.flair.trainer import dictionary, flair_words
from benchmark.models.neural.runtime import loading
from benchmark.models.neural.training import keep_mask
from benchmark.models.neural.word_vectors import find_row, read_vectors, report_coverage
from benchmark.models.protocol import Context

_WORD_SIZE = 100
_LETTER_SIZE = 32
_WORD_DROPOUT = 0.25
_MOST_LETTERS = 40


def tokens_of(sentences: Iterable[FlairSentence]) -> list[Token]:
    return [token for sentence in sentences for token in sentence]


def attach(name: str, tokens: Sequence[Token], vectors: torch.Tensor) -> None:
    for token, vector in zip(tokens, vectors, strict=True):
        token.set_embedding(name, vector)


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
