"""Spans as BIOES label numbers: the best ones under some scores, and the loss of the gold ones."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.schemes import OUTSIDE, ScoredSpans, encode, parse_tag, shared_span
from benchmark.corpus.types import Sentence, Span
from benchmark.features.numbering import Integers
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats

_Item = TypeVar("_Item")


class SpanLabels:
    """Label 0 is `O`."""

    def __init__(self, types: Iterable[str]) -> None:
        self.types = list(types)
        self.names = [OUTSIDE] + [f"{role}-{kind}" for kind in self.types for role in "BIES"]
        # The sentence boundary, last in the kernel's matrix, joins labels as `O` does.
        states = [parse_tag(name) for name in [*self.names, OUTSIDE]]
        self._opens = np.array([role in "BS" for role, _ in states])
        self._closes = np.array([role in "ES" for role, _ in states])
        self._kinds = [kind for _, kind in states]
        self.allowed = np.array(
            [
                [
                    (after in "IE" and kind == next_kind) if role in "BI" else after not in "IE"
                    for after, next_kind in states
                ]
                for role, kind in states
            ]
        )

    @classmethod
    def of_names(cls, names: Iterable[str]) -> "SpanLabels":
        """For the types that some BIOES labels have."""
        return cls(sorted({name.partition("-")[2] for name in names} - {""}))

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, sentences: Iterable[Sentence]) -> NDArray[np.int64]:
        """The labels of all tokens, end to end."""
        numbers = {name: number for number, name in enumerate(self.names)}
        tags = chain.from_iterable([encode(s.spans, len(s), "BIOES") for s in sentences])
        return np.fromiter(map(numbers.__getitem__, tags), np.int64)

    def best_spans(
        self, scores: kernel.Floats, lengths: Sequence[int], transitions: kernel.Floats
    ) -> list[tuple[Span, ...]]:
        path = kernel.best_paths(scores, lengths, transitions, self.allowed)
        spans, _, counts = self._spans(path, lengths)
        return list(map(tuple, _pieces(spans, counts)))

    def confident_spans(
        self, scores: kernel.Floats, lengths: Sequence[int], transitions: kernel.Floats
    ) -> list[ScoredSpans]:
        """The best spans, each with the lowest marginal probability among its labels."""
        path = kernel.best_paths(scores, lengths, transitions, self.allowed)
        _, marginals, _ = kernel.marginals(
            scores, lengths, transitions, self.allowed, labels_only=True
        )
        spans, firsts, counts = self._spans(path, lengths)
        inside = np.flatnonzero(path)
        chosen = marginals[inside, path[inside]].clip(max=1)
        lowest = np.minimum.reduceat(chosen, inside.searchsorted(firsts)).tolist()
        return _pieces(list(zip(spans, lowest, strict=True)), counts)

    def _spans(
        self, path: Integers, lengths: Sequence[int]
    ) -> tuple[list[Span], Integers, list[int]]:
        """An allowed path's spans, their first tokens in it, and each sentence's count of them."""
        firsts, lasts = np.flatnonzero(self._opens[path]), np.flatnonzero(self._closes[path])
        starts = kernel.starts_of(lengths)
        counts = np.diff(firsts.searchsorted(starts))
        before = starts[:-1].repeat(counts)
        kinds = [self._kinds[label] for label in path[firsts].tolist()]
        spans = map(shared_span, (firsts - before).tolist(), (lasts + 1 - before).tolist(), kinds)
        return list(spans), firsts, counts.tolist()


def names_by_sentence(
    names: Sequence[str], path: NDArray[np.int64], lengths: Sequence[int]
) -> list[tuple[str, ...]]:
    return list(map(tuple, _pieces(np.array(names, object)[path].tolist(), lengths)))


def _pieces(items: list[_Item], sizes: Sequence[int]) -> list[list[_Item]]:
    return [items[first:end] for first, end in pairwise(accumulate(sizes, initial=0))]


def path_loss(
    scores: Floats,
    lengths: Sequence[int] | Integers,
    transitions: Floats,
    allowed: NDArray[np.bool_],
    gold: Integers,
) -> tuple[float, Floats, Floats]:
    """The gold paths' negative log-likelihood, and its slopes by score and by transition."""
    partitions, by_score, by_step = kernel.marginals(scores, lengths, transitions, allowed)
    tokens, boundary = np.arange(len(gold)), len(allowed) - 1
    path = np.insert(gold, kernel.starts_of(lengths), boundary)
    by_score[tokens, gold] -= 1
    np.subtract.at(by_step, (path[:-1], path[1:]), 1)
    gold_score = scores[tokens, gold].sum(dtype=float) + transitions[path[:-1], path[1:]].sum()
    return float(partitions.sum() - gold_score), by_score, by_step
