"""Annotators' numbers as input of a network: label scores, and an encoder's vectors."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from benchmark.corpus.types import Sentence
from benchmark.linear_chain.kernel import Integers, starts_of
from benchmark.models.neural.layers import Dropout, keep_mask

_SIZE = 128
_WEIGHT = 0.5
_DROPOUT = 0.3
_WHOLE_DROPOUT = 0.1
_TOKENS_FOR_STATISTICS = 20_000
_SOFTNESS = 0.5  # At full strength nearly every probability is 0 or 1.


class Widths(NamedTuple):
    """How many numbers of each kind a token has."""

    label_scores: int = 0
    vectors: int = 0

    @classmethod
    def of(cls, sentence: Sentence) -> "Widths":
        def width(are_scores: bool) -> int:
            return sum(v.values.shape[1] for v in sentence.vectors if bool(v.labels) == are_scores)

        return cls(width(True), width(False))


class TokenRows:
    """Annotators' rows by token number. They stay where they are, which may be on disk."""

    def __init__(self, sentences: Sequence[Sentence], are_scores: bool) -> None:
        self._arrays: list[list[Any]] = [
            [np.asarray(v.values) for v in of_one_name]
            for of_one_name in zip(*(sentence.vectors for sentence in sentences), strict=True)
            if bool(of_one_name[0].labels) == are_scores
        ]
        self._starts = starts_of([len(sentence) for sentence in sentences])

    def take(self, tokens: Integers) -> list[Tensor]:
        """A matrix for each annotator. Neighbouring tokens are copied as one slice."""
        owners = np.searchsorted(self._starts, tokens, "right") - 1
        breaks = np.flatnonzero((np.diff(tokens) != 1) | (np.diff(owners) != 0)) + 1
        places = tokens - self._starts[owners]
        runs = [
            (owners[first], slice(places[first], places[end - 1] + 1))
            for first, end in pairwise([0, *breaks, len(tokens)])
        ]
        return [
            torch.from_numpy(np.concatenate([arrays[owner][rows] for owner, rows in runs]))
            for arrays in self._arrays
        ]

    def __len__(self) -> int:
        return int(self._starts[-1])


class ScoreInput(nn.Linear):
    """It starts at zero, so that it does not disturb a network that was trained without it."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__(width, size, bias=False)
        nn.init.zeros_(self.weight)

    def read(self, rows: TokenRows, tokens: Integers) -> Tensor:
        shares = [(scores.float() * _SOFTNESS).softmax(dim=1) for scores in rows.take(tokens)]
        return self.forward(torch.cat(shares, dim=1).to(self.weight.device))


class VectorInput(nn.Module):
    size = _SIZE
    centre: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.dropout = Dropout(_DROPOUT)
        self.projection = nn.Linear(width, _SIZE)

    def standardise_for(self, rows: TokenRows) -> None:
        step = -(-len(rows) // _TOKENS_FOR_STATISTICS)
        sample = self._values(rows, np.arange(0, len(rows), step))
        self.centre.copy_(sample.mean(dim=0))
        self.scale.copy_(_WEIGHT / sample.std(dim=0, correction=0).clamp(min=1e-3))

    def forward(self, rows: TokenRows, tokens: Integers) -> Tensor:
        values = self._values(rows, tokens).sub_(self.centre).mul_(self.scale)
        projected: Tensor = self.projection(self.dropout(values))
        if self.training:
            projected = projected * keep_mask(projected[:, :1], _WHOLE_DROPOUT)
        return projected

    def _values(self, rows: TokenRows, tokens: Integers) -> Tensor:
        return torch.cat(rows.take(tokens), dim=1).to(self.centre.device, torch.float32)
