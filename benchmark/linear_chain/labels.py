"""Spans as BIOES label numbers, for the models that run on the kernel."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.schemes import OUTSIDE, ScoredSpans, decode, encode, parse_tag, scored_spans
from benchmark.corpus.types import Sentence, Span
from benchmark.linear_chain import kernel


class SpanLabels:
    """Label 0 is `O`."""

    def __init__(self, types: Iterable[str]) -> None:
        self.types = list(types)
        self.names = [OUTSIDE] + [f"{role}-{kind}" for kind in self.types for role in "BIES"]
        # The sentence boundary, last in the kernel's matrix, joins labels as `O` does.
        states = [parse_tag(name) for name in [*self.names, OUTSIDE]]
        self.allowed = np.array(
            [
                [
                    (after in "IE" and kind == next_kind) if role in "BI" else after not in "IE"
                    for after, next_kind in states
                ]
                for role, kind in states
            ]
        )

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, sentences: Iterable[Sentence]) -> NDArray[np.int64]:
        """The labels of all tokens, end to end."""
        numbers = {name: number for number, name in enumerate(self.names)}
        tags = [tag for s in sentences for tag in encode(s.spans, len(s), "BIOES")]
        return np.fromiter(map(numbers.__getitem__, tags), np.int64, len(tags))

    def best_spans(
        self, scores: kernel.Floats, lengths: Sequence[int], transitions: kernel.Floats
    ) -> list[tuple[Span, ...]]:
        path = kernel.best_paths(scores, lengths, transitions, self.allowed)
        return [decode(tags, "BIOES") for tags in names_by_sentence(self.names, path, lengths)]

    def confident_spans(
        self, scores: kernel.Floats, lengths: Sequence[int], transitions: kernel.Floats
    ) -> list[ScoredSpans]:
        """The best spans, each with the lowest marginal probability among its labels."""
        path = kernel.best_paths(scores, lengths, transitions, self.allowed)
        marginals = kernel.marginals(scores, lengths, transitions, self.allowed)[1]
        chosen = marginals[np.arange(len(path)), path].clip(max=1).tolist()
        bounds = pairwise(accumulate(lengths, initial=0))
        tagged = zip(names_by_sentence(self.names, path, lengths), bounds, strict=True)
        return [scored_spans(tags, chosen[first:end], "BIOES") for tags, (first, end) in tagged]


def names_by_sentence(
    names: Sequence[str], path: NDArray[np.int64], lengths: Sequence[int]
) -> list[tuple[str, ...]]:
    flat = np.array(names, object)[path].tolist()
    return [tuple(flat[a:b]) for a, b in pairwise(accumulate(lengths, initial=0))]
