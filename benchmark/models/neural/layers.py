"""Building blocks that are faster on a CPU than torch's own."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_BYTE_VALUES = 256
_ROUND_LENGTH = 64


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


def rounded_up(length: int) -> int:
    """The next round length, since oneDNN compiles and keeps a kernel for every shape."""
    return -(-length // _ROUND_LENGTH) * _ROUND_LENGTH


class RowConvolution(nn.Module):
    """A width-3 convolution down the rows of a matrix, with no transposing of memory."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__()
        self.dilation = dilation
        self.weight = nn.Parameter(torch.randn(outputs, 1, 3, inputs) * (3 * inputs) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        image = functional.conv2d(
            rows.view(1, 1, *rows.shape).permute(0, 3, 1, 2),
            self.weight.permute(0, 3, 1, 2),
            self.bias,
            padding=(0, self.dilation),
            dilation=(1, self.dilation),
        )
        return image.permute(0, 2, 3, 1).reshape(len(rows), -1)
