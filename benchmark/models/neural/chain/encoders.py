"""Context encoders. Tokens lie end to end, and no sentence sees padding or another sentence.

An encoder returns one or more matrices with a row per token. All are trained to predict the
labels, and the last one is used.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmark.features.numbering import Integers
from benchmark.linear_chain.kernel import starts_of
from benchmark.models.neural.training import Dropout

DILATIONS = (1, 2, 4)
_BLOCK_DROPOUT = 0.3
_LAYER_WEIGHT = 0.3  # At full weight, fresh layers drown the tokens and learning starts late.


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
