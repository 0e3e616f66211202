"""The network of `bilstm-crf` and `idcnn-crf`: an input layer, a context encoder and a CRF.

Tokens lie end to end, and no sentence sees padding or another sentence. The input layer gives one
vector for each token. An encoder returns one or more matrices with a row per token: all are
trained to predict the labels, and the last one is used.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from benchmark.corpus.types import Sentence
from benchmark.features.numbering import UNSEEN, Integers, dense_numbering
from benchmark.linear_chain.kernel import Floats, starts_of
from benchmark.linear_chain.labels import SpanLabels, path_loss
from benchmark.models.neural.chain.vocabulary import Encoded, TokenRows, Vocabulary
from benchmark.models.neural.runtime import as_array
from benchmark.models.neural.training import Dropout, by_length, keep_mask
from benchmark.models.neural.word_vectors import WordVectors

DILATIONS = (1, 2, 4)
_BLOCK_DROPOUT = 0.3
_LAYER_WEIGHT = 0.3  # At full weight, fresh layers drown the tokens and learning starts late.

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

# Smaller gradients would turn denormal further down, where some CPUs are very slow.
_NEGLIGIBLE_GRADIENT = 1e-10


def _normalised(rows: Tensor) -> Tensor:
    return nn.functional.layer_norm(rows, rows.shape[1:])


class _ThreeProducts(torch.autograd.Function):
    """A convolution as matrix products over shifted rows, which copies and pads nothing."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor, shift: int) -> Tensor:
        before, here, after = weight[:, 0].unbind(1)
        early, late = rows[:-shift], rows[shift:]
        ctx.save_for_backward(before, here, after, early, rows, late)
        ctx.shift = shift
        result = torch.addmm(bias, rows, here.T)
        result[shift:].addmm_(early, before.T)
        result[:-shift].addmm_(late, after.T)
        return result

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        (before, here, after, early, rows, late), shift = ctx.saved_tensors, ctx.shift
        outer_early, outer_late = outer[:-shift], outer[shift:]
        by_row = outer.mm(here)
        by_row[:-shift].addmm_(outer_late, before)
        by_row[shift:].addmm_(outer_early, after)
        by_tap = [outer_late.T.mm(early), outer.T.mm(rows), outer_early.T.mm(late)]
        return by_row, torch.stack(by_tap, dim=1)[:, None], outer.sum(dim=0), None


class RowConvolution(nn.Module):
    """A width-3 convolution down the rows of a matrix."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__()
        self.dilation = dilation
        self.weight = nn.Parameter(torch.randn(outputs, 1, 3, inputs) * (3 * inputs) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        result: Tensor = _ThreeProducts.apply(  # type: ignore[no-untyped-call]
            rows, self.weight, self.bias, self.dilation
        )
        return result


def _sentence_of_each_token(lengths: Integers) -> Integers:
    return np.repeat(np.arange(len(lengths)), lengths)


def _placed(rows: Tensor, places: Tensor, size: int) -> Tensor:
    return rows.new_zeros(size, rows.shape[1]).index_add_(0, places, rows)


class BiLSTM(nn.Module):
    """Two one-way LSTMs, the second over each sentence reversed within its own length.

    Padding then follows the sentence in both, so nothing needs packing, which would keep
    torch from its fused CPU kernel.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, hidden) for _ in range(2))
        self.size = 2 * hidden

    def forward(self, tokens: Tensor, lengths: Integers) -> list[Tensor]:
        sentences = _sentence_of_each_token(lengths)
        forwards = np.arange(len(tokens)) - starts_of(lengths)[sentences]
        backwards = lengths[sentences] - 1 - forwards
        longest, count = int(lengths.max()), len(lengths)
        halves = []
        for lstm, times in zip(self.directions, (forwards, backwards), strict=True):
            places = torch.as_tensor(times * count + sentences, device=tokens.device)
            states = lstm(_placed(tokens, places, longest * count).view(longest, count, -1))[0]
            halves.append(states.flatten(0, 1).index_select(0, places))
        return [torch.cat(halves, dim=1)]


class IteratedDilatedCNN(nn.Module):
    """Strubell et al. (2017): one block of dilated convolutions, applied several times.

    A batch is one long line, with gaps of zeros that no convolution can reach across.
    """

    def __init__(self, inputs: int, hidden: int, iterations: int) -> None:
        super().__init__()
        self.entry = RowConvolution(inputs, hidden)
        self.block = nn.ModuleList(RowConvolution(hidden, hidden, d) for d in DILATIONS)
        self.dropout = Dropout(_BLOCK_DROPOUT)
        self.iterations = iterations
        self.size = hidden

    def forward(self, tokens: Tensor, lengths: Integers) -> list[Tensor]:
        spaced = np.arange(len(tokens)) + max(DILATIONS) * _sentence_of_each_token(lengths)
        places = torch.as_tensor(spaced, device=tokens.device)
        size = int(spaced[-1]) + 1
        gaps = torch.as_tensor(np.delete(np.arange(size), spaced), device=tokens.device)
        line = self.entry(_placed(tokens, places, size)).relu_()
        # Without the norm, shared weights make the states grow until training fails.
        normed = _normalised(line)
        outputs = []
        for _ in range(self.iterations):
            for layer in self.block:
                line = line + layer(self._dropped(normed, gaps)).mul_(_LAYER_WEIGHT).relu_()
                normed = _normalised(line)
            outputs.append(normed.index_select(0, places))
        return outputs

    def _dropped(self, line: Tensor, gaps: Tensor) -> Tensor:
        """The line after dropout and with zeros in its gaps, in one pass."""
        factors = self.dropout.factors(line) if self.dropout.is_on else line.new_ones(len(line), 1)
        return line * factors.index_fill_(0, gaps, 0)


ContextEncoder = BiLSTM | IteratedDilatedCNN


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


class ChainLoss(torch.autograd.Function):
    """The gold paths' negative log-likelihood. The kernel runs on the CPU on any device."""

    @staticmethod
    def forward(
        ctx: Any,
        scores: Tensor,
        transitions: Tensor,
        gold: Integers,
        lengths: Integers,
        allowed: NDArray[np.bool_],
    ) -> Tensor:
        loss, by_score, by_step = path_loss(
            as_array(scores), lengths, as_array(transitions), allowed, gold
        )
        by_score[np.abs(by_score) < _NEGLIGIBLE_GRADIENT] = 0
        ctx.save_for_backward(scores.new_tensor(by_score), scores.new_tensor(by_step))
        return scores.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        by_score, by_step = ctx.saved_tensors
        return outer * by_score, outer * by_step, None, None, None


class Network(nn.Module):
    def __init__(
        self, inputs: InputLayer, encoder: ContextEncoder, labels: SpanLabels, dropout: float
    ) -> None:
        super().__init__()
        self.inputs = inputs
        self.encoder = encoder
        self.labels = labels
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(encoder.size, len(labels))
        self.transitions = nn.Parameter(torch.zeros(labels.allowed.shape))

    def loss(self, batch: Batch, gold: Integers) -> Tensor:
        outputs = self.encoder(self.dropout(self.inputs(batch)), batch.lengths)
        gold, lengths = np.tile(gold, len(outputs)), np.tile(batch.lengths, len(outputs))
        scores = self.output(self.dropout(torch.cat(outputs)))
        total: Tensor = ChainLoss.apply(  # type: ignore[no-untyped-call]
            scores, self.transitions, gold, lengths, self.labels.allowed
        )
        return total / len(outputs)

    def chain_scores(self, encoded: Encoded) -> tuple[Floats, list[int], Floats]:
        """Scores, lengths and transitions, as `SpanLabels` decodes them."""
        self.eval()
        lengths = encoded.lengths.tolist()
        scores = np.zeros((len(encoded.words), len(self.labels)), np.float32)
        with torch.no_grad():
            for sentences in by_length(lengths):
                batch = Batch(encoded, encoded.tokens_of(sentences), encoded.lengths[sentences])
                states = self.encoder(self.inputs(batch), batch.lengths)[-1]
                scores[batch.tokens] = as_array(self.output(states))
        return scores, lengths, as_array(self.transitions)
