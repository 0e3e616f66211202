"""The input layer of `bilstm-crf` and `idcnn-crf`: one vector for each token."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmark.corpus.types import Sentence
from benchmark.features.numbering import UNSEEN, Integers, dense_numbering
from benchmark.linear_chain.kernel import starts_of
from benchmark.models.neural.chain.encoders import RowConvolution
from benchmark.models.neural.chain.vocabulary import Encoded, TokenRows, Vocabulary
from benchmark.models.neural.training import Dropout, keep_mask
from benchmark.models.neural.word_vectors import WordVectors

_VECTOR_SIZE = 128
_VECTOR_WEIGHT = 0.5
_VECTOR_DROPOUT = 0.3
_WHOLE_VECTOR_DROPOUT = 0.1
_TOKENS_FOR_STATISTICS = 20_000
_SOFTNESS = 0.5  # At full strength nearly every probability is 0 or 1.

_PART_SIZE = 64
_LETTER_SIZE = 32
_SPELLING_SIZE = 64
_PART_DROPOUT = 0.4
_HINT_DROPOUT = 0.15
_INITIAL_SPREAD = 0.3
_MAXIMUM = 2  # Among the modes of `torch.embedding_bag`.


class Widths(NamedTuple):
    """How many numbers of each kind a token has."""

    label_scores: int = 0
    vectors: int = 0

    @classmethod
    def of(cls, sentence: Sentence) -> "Widths":
        def width(are_scores: bool) -> int:
            return sum(v.values.shape[1] for v in sentence.vectors if bool(v.labels) == are_scores)

        return cls(width(True), width(False))


class ScoreInput(nn.Linear):
    """Annotators' label scores as input.

    It starts at zero, so that it does not disturb a network that was trained without it.
    """

    def __init__(self, width: int, size: int) -> None:
        super().__init__(width, size, bias=False)
        nn.init.zeros_(self.weight)

    def read(self, rows: TokenRows, tokens: Integers) -> Tensor:
        shares = [(scores.float() * _SOFTNESS).softmax(dim=1) for scores in rows.take(tokens)]
        return self.forward(torch.cat(shares, dim=1).to(self.weight.device))


class VectorInput(nn.Module):
    """A frozen encoder's vectors as input, standardised and made smaller."""

    size = _VECTOR_SIZE
    centre: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.dropout = Dropout(_VECTOR_DROPOUT)
        self.projection = nn.Linear(width, _VECTOR_SIZE)

    def standardise_for(self, rows: TokenRows) -> None:
        step = -(-len(rows) // _TOKENS_FOR_STATISTICS)
        sample = self._values(rows, np.arange(0, len(rows), step))
        self.centre.copy_(sample.mean(dim=0))
        self.scale.copy_(_VECTOR_WEIGHT / sample.std(dim=0, correction=0).clamp(min=1e-3))

    def forward(self, rows: TokenRows, tokens: Integers) -> Tensor:
        values = self._values(rows, tokens).sub_(self.centre).mul_(self.scale)
        projected: Tensor = self.projection(self.dropout(values))
        if self.training:
            projected = projected * keep_mask(projected[:, :1], _WHOLE_VECTOR_DROPOUT)
        return projected

    def _values(self, rows: TokenRows, tokens: Integers) -> Tensor:
        return torch.cat(rows.take(tokens), dim=1).to(self.centre.device, torch.float32)


@dataclass(frozen=True)
class Batch:
    encoded: Encoded
    tokens: Integers
    lengths: Integers


class CharacterCNN(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters + 2, _LETTER_SIZE, padding_idx=0)
        nn.init.zeros_(self.letters.weight[1])
        self.convolution = RowConvolution(_LETTER_SIZE, _SPELLING_SIZE)

    def forward(self, spellings: Integers) -> Tensor:
        # Words lie end to end, each between its own two spaces. Only windows centred inside a
        # word are pooled, so that none reaches a neighbour.
        device = self.letters.weight.device
        lengths = np.count_nonzero(spellings, axis=1)
        line = spellings[spellings > 0]
        inner = np.maximum(lengths - 2, 0)
        starts = starts_of(inner)[:-1]
        centres = np.arange(inner.sum()) + np.repeat(starts_of(lengths)[:-1] + 1 - starts, inner)
        windows: Tensor = self.convolution(self.letters(torch.as_tensor(line, device=device)))
        members, firsts = (torch.as_tensor(values, device=device) for values in (centres, starts))
        # The gradient of `gather` is much faster than that of the pooling itself.
        *_, highest = torch.embedding_bag(windows.detach(), members, firsts, mode=_MAXIMUM)
        is_empty = torch.as_tensor(inner[:, None] == 0, device=device)
        return windows.gather(0, highest.masked_fill(is_empty, 0)).masked_fill(is_empty, 0)


class InputLayer(nn.Module):
    def __init__(
        self,
        vocabulary: Vocabulary,
        vectors: WordVectors | None,
        word_dropout: float,
        widths: Widths,
    ) -> None:
        super().__init__()
        self.bags = vocabulary.bags
        self.word_dropout = word_dropout
        self.vectors = vectors
        self.table = nn.Parameter(torch.randn(vocabulary.size, _PART_SIZE) * _INITIAL_SPREAD)
        nn.init.zeros_(self.table[UNSEEN])
        self.spelling = CharacterCNN(len(vocabulary.letters)) if vocabulary.letters else None
        self.widths = widths
        self.has_hints = bool(vocabulary.hints)
        self.scores = ScoreInput(widths.label_scores, _PART_SIZE) if widths.label_scores else None
        self.in_context = VectorInput(widths.vectors) if widths.vectors else None
        self.size = len(self.bags) * _PART_SIZE
        self.size += _SPELLING_SIZE if self.spelling else 0
        self.size += vectors.size if vectors else 0
        self.size += self.in_context.size if self.in_context else 0

    def forward(self, batch: Batch) -> Tensor:
        pieces = [self._parts(batch.encoded.rows[batch.tokens])]
        if self.has_hints:
            parts, hints = pieces[0].split([pieces[0].shape[1] - _PART_SIZE, _PART_SIZE], dim=1)
            pieces = [parts, self._with_scores(hints, batch)]
        if self.in_context:
            pieces.append(self.in_context(batch.encoded.vectors, batch.tokens))
        distinct, places = dense_numbering(batch.encoded.words[batch.tokens])
        by_word = [self.spelling(batch.encoded.letters[distinct])] if self.spelling else []
        if self.vectors:
            found = self.vectors.of([batch.encoded.distinct[word] for word in distinct])
            by_word.append(self._tensor(found))
        pieces += [vectors.index_select(0, self._tensor(places)) for vectors in by_word]
        return torch.cat(pieces, dim=1)

    def _with_scores(self, hints: Tensor, batch: Batch) -> Tensor:
        """Hints and label scores tell much the same, so they are dropped together."""
        if self.scores:
            hints = hints + self.scores.read(batch.encoded.label_scores, batch.tokens)
        return hints * keep_mask(hints[:, :1], _HINT_DROPOUT) if self.training else hints

    def _parts(self, rows: Integers) -> Tensor:
        """The sum of each bag's rows. The table's gradient is sparse, with no row repeated."""
        table: Tensor = self.table
        indices = self._tensor(rows)
        weights = (indices != UNSEEN).float()
        if self.training:
            weights *= keep_mask(weights, _PART_DROPOUT) / (1 - _PART_DROPOUT)
            weights[:, : self.bags[0]] *= keep_mask(weights[:, :1], self.word_dropout)
            used, places = dense_numbering(rows)
            table = functional.embedding(self._tensor(used), table, sparse=True)
            indices = self._tensor(places)
        offsets = np.arange(len(rows))[:, None] * rows.shape[1] + starts_of(self.bags)[:-1]
        sums = functional.embedding_bag(
            indices.flatten(),
            table,
            self._tensor(offsets.ravel()),
            mode="sum",
            per_sample_weights=weights.flatten(),
        )
        return sums.view(len(rows), -1)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.table.device)
