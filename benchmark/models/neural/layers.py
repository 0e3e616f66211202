"""Building blocks that are faster on a CPU than torch's own."""

from typing import Any

import torch
from torch import Tensor, nn

_BYTE_VALUES = 256
_NORM_EPSILON = 1e-5


def keep_mask(like: Tensor, dropout: float) -> Tensor:
    """Zeros and ones, from one random byte each: ten times faster than `bernoulli_`."""
    words = torch.empty(like.numel() // 8 + 1, dtype=torch.int64, device=like.device)
    noise = words.random_(-(2**63), None).view(torch.uint8)[: like.numel()]
    # In place, the result stays in bytes, which torch handles many times faster than Booleans.
    return noise.view(like.shape).ge_(int(dropout * _BYTE_VALUES)).float()


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = int(share * _BYTE_VALUES) / _BYTE_VALUES

    def forward(self, values: Tensor) -> Tensor:
        return values * self.factors(values) if self.is_on else values

    @property
    def is_on(self) -> bool:
        return self.training and self.share > 0

    def factors(self, values: Tensor) -> Tensor:
        return keep_mask(values, self.share).div_(1 - self.share)


class _Normalised(torch.autograd.Function):
    """With weights of one, torch gives the same values twice as fast, but not the same gradient."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        size = rows.shape[1:]
        ones, zeros = rows.new_ones(size), rows.new_zeros(size)
        result, mean, scale = torch.native_layer_norm(rows, size, ones, zeros, _NORM_EPSILON)
        ctx.save_for_backward(rows, mean, scale)
        return result

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> Tensor:
        rows, mean, scale = ctx.saved_tensors
        by_row: Tensor = torch.ops.aten.native_layer_norm_backward.default(
            outer, rows, rows.shape[1:], mean, scale, None, None, [True, False, False]
        )[0]
        return by_row


def normalised(rows: Tensor) -> Tensor:
    """Layer normalisation with nothing to learn."""
    result: Tensor = _Normalised.apply(rows)  # type: ignore[no-untyped-call]
    return result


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
