"""What all networks train with: batches of similar lengths, dropout, and the best epoch on dev."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence
from benchmark.evaluation.scores import SpanLists, evaluate
from benchmark.models.protocol import Context

_LENGTH_NOISE = 0.15
_LEAST_BATCHES = 32

MOST_CELLS = 4096
"""Padded tokens in one batch, which bounds memory whatever the sentences' lengths."""

_BYTE_VALUES = 256


def fitting_batch_size(wanted: int, sentences: int) -> int:
    """The batch size, lowered for a small corpus so that an epoch holds enough updates."""
    return min(wanted, math.ceil(sentences / _LEAST_BATCHES))


def by_length(lengths: Sequence[float], most_sentences: int = 64) -> list[list[int]]:
    """Batches of the indices of the non-empty sentences, shortest first."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not lengths[index]:
            continue
        size = len(batches[-1]) + 1 if batches else most_sentences + 1
        if size > most_sentences or size * lengths[index] > MOST_CELLS:
            batches.append([])
        batches[-1].append(index)
    return batches


def tag_by_length(
    sentences: Sequence[Sentence], tag: Callable[[list[Sentence]], Iterable[ScoredSpans]]
) -> list[ScoredSpans]:
    """What `tag` finds in batches of similar lengths, back in the order of the sentences."""
    found: list[ScoredSpans] = [[] for _ in sentences]
    for indices in by_length([len(sentence) for sentence in sentences]):
        for index, spans in zip(indices, tag([sentences[i] for i in indices]), strict=True):
            found[index] = spans
    return found


def shuffled_by_length(
    lengths: Sequence[int], most_sentences: int, random: np.random.RandomState
) -> list[list[int]]:
    """One epoch's batches. Noise on the lengths gives a sentence new neighbours every time."""
    noisy = np.asarray(lengths) * random.uniform(1, 1 + _LENGTH_NOISE, len(lengths))
    batches = by_length(noisy.tolist(), most_sentences)
    return [batches[index] for index in random.permutation(len(batches))]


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


class BestEpoch:
    """Keeps the weights that scored best on dev.

    A tie goes to the later epoch, so a dev split that cannot tell epochs apart (it is tiny, or
    nothing is found in it yet) neither stops training nor brings back an untrained model.
    """

    def __init__(self, dev: Sequence[Sentence], network: nn.Module) -> None:
        self.gold = [sentence.spans for sentence in dev]
        self.network = network
        self.history: list[float] = []
        self.epoch = 0

    def offer(self, predicted: SpanLists) -> None:
        """Close an epoch, given what the network now predicts on dev."""
        self.history.append(evaluate(self.gold, predicted).total.f1)
        if self.history[-1] == max(self.history):
            self.epoch = len(self.history)
            self.weights = {
                name: values.detach().to("cpu", copy=True)
                for name, values in self.network.named_parameters()
                if values.requires_grad
            }

    def restore(self, context: Context) -> None:
        self.network.load_state_dict(self.weights, strict=False)
        del self.weights
        context.details["best_epoch"] = self.epoch
        context.details["dev_f1_by_epoch"] = [round(f1, 4) for f1 in self.history]
