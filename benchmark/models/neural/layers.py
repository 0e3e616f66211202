"""Building blocks that are faster on a CPU than torch's own."""

from typing import Any

import torch
from torch import Tensor, nn

_BYTE_VALUES = 256


def keep_mask(like: Tensor, dropout: float) -> Tensor:
    """Zeros and ones, from one random byte each: ten times faster than `bernoulli_`."""
    words = torch.empty(like.numel() // 8 + 1, dtype=torch.int64, device=like.device)
    noise = words.random_(-(2**63), None).view(torch.uint8)[: like.numel()]
    return noise.view(like.shape).ge(int(dropout * _BYTE_VALUES)).float()


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = int(share * _BYTE_VALUES) / _BYTE_VALUES

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.share):
            return values
        return values * keep_mask(values, self.share).div_(1 - self.share)


class _ThreeProducts(torch.autograd.Function):
    """A convolution as matrix products over shifted rows, which copies and pads nothing."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor, shift: int) -> Tensor:
        ctx.save_for_backward(rows, weight)
        ctx.shift = shift
        before, here, after = weight[:, 0].unbind(1)
        result = torch.addmm(bias, rows, here.T)
        result[shift:].addmm_(rows[:-shift], before.T)
        result[:-shift].addmm_(rows[shift:], after.T)
        return result

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        (rows, weight), shift = ctx.saved_tensors, ctx.shift
        before, here, after = weight[:, 0].unbind(1)
        by_row = outer @ here
        by_row[:-shift].addmm_(outer[shift:], before)
        by_row[shift:].addmm_(outer[:-shift], after)
        by_tap = [outer[shift:].T @ rows[:-shift], outer.T @ rows, outer[:-shift].T @ rows[shift:]]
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
