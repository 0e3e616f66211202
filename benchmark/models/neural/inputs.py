"""The input layer of `bilstm-crf` and `idcnn-crf`: one vector for each token."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmark.features.numbering import UNSEEN, dense_numbering
from benchmark.linear_chain.kernel import Integers, starts_of
from benchmark.models.neural.annotations import ScoreInput, VectorInput, Widths
from benchmark.models.neural.layers import RowConvolution, keep_mask
from benchmark.models.neural.vectors import WordVectors
from benchmark.models.neural.vocabulary import Encoded, Vocabulary

_PART_SIZE = 64
_LETTER_SIZE = 32
_SPELLING_SIZE = 64
_PART_DROPOUT = 0.4
_HINT_DROPOUT = 0.15
_INITIAL_SPREAD = 0.3
_MAXIMUM = 2  # Among the modes of `torch.embedding_bag`.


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
