"""For each labelled sentence, the one correction that a model's scores favour most."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from benchmark.corpus.source import Source
from benchmark.corpus.types import Sentence, Span
from benchmark.labelling import reviews
from benchmark.labelling.out_of_fold import FOLDS, out_of_fold
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.opinions import Opinion
from benchmark.problems import BenchError

_SOFTENING = np.float32(1.5)
_LEAST_CHANCE = 0.01
_LONGEST_SPAN = 30
# A model misses names that it has not seen, so its wish to unmark words is weak evidence.
_UNMARKING_COST = 4.0


class Correction(NamedTuple):
    sentence: int
    given: tuple[Span, ...]
    """The entities that would go."""
    suggested: Span | None
    score: float
    """The log-odds of the corrected labels against the given ones, less any cost."""


def suspects(source: Source, top: int) -> list[dict[str, Any]]:
    """The labels of a corpus that are most likely wrong, with a correction for each."""
    corpus, sentences = source.corpus, reviews.sentences_of(source)
    if (with_entities := sum(bool(sentence.spans) for sentence in sentences)) < FOLDS:
        raise BenchError(
            f"{source.name} has {with_entities} sentence(s) with entities, and a review needs "
            f"{FOLDS} to learn from. `bench check` shows what was read."
        )
    labels, unit = SpanLabels(corpus.types), corpus.unit
    numbered = [(name, n + 1) for name, split in corpus.splits.items() for n in range(len(split))]
    rows = []
    for found in best_corrections(sentences, out_of_fold(sentences, labels, unit), labels)[:top]:
        sentence, (split, number) = sentences[found.sentence], numbered[found.sentence]
        suggested = [found.suggested] if found.suggested else []
        spans = [*found.given, *suggested]
        rows.append(
            {
                **reviews.place_fields(sentence, spans[0].start),
                "split": split,
                "number": number,
                "score": round(found.score, 2),
                **reviews.entity_fields("given", sentence, found.given, unit),
                **reviews.entity_fields("suggested", sentence, suggested, unit),
                **reviews.sentence_fields(sentence, spans, unit),
            }
        )
    return rows


def best_corrections(
    sentences: Sequence[Sentence], opinion: Opinion, labels: SpanLabels
) -> list[Correction]:
    """At most one for each sentence, the likeliest first."""
    lengths = [len(sentence) for sentence in sentences]
    scores, transitions = (part / _SOFTENING for part in opinion)
    _, marginals, _ = kernel.marginals(
        scores, lengths, transitions, labels.allowed, labels_only=True
    )
    gold, steps = labels.encode(sentences), opinion.transitions.tolist()
    best = []
    for index, (sentence, end) in enumerate(zip(sentences, accumulate(lengths), strict=True)):
        own = slice(end - len(sentence), end)
        changes: list[tuple[tuple[Span, ...], Span | None]] = [
            ((span,), None) for span in sentence.spans
        ]
        for span in _possible_spans(marginals[own], labels):
            if span not in sentence.spans:
                covered = (s for s in sentence.spans if s.start < span.end and span.start < s.end)
                changes.append((tuple(covered), span))
        if changes:
            path = _GivenPath(gold[own].tolist(), opinion.scores[own].tolist(), steps, labels)
            scored = (Correction(index, *change, path.gain(*change)) for change in changes)
            best.append(max(scored, key=lambda correction: correction.score))
    return sorted(best, key=lambda correction: -correction.score)


def _possible_spans(marginals: Floats, labels: SpanLabels) -> Iterator[Span]:
    """The spans whose every label has some chance."""
    likely = (marginals[:, 1:] > _LEAST_CHANCE).reshape(len(marginals), -1, 4)
    begins, inside, ends, single = np.moveaxis(likely, 2, 0)
    for start, kind in np.argwhere(single).tolist():
        yield Span(start, start + 1, labels.types[kind])
    for start, kind in np.argwhere(begins).tolist():
        for last in range(start + 1, min(start + _LONGEST_SPAN, len(marginals))):
            if ends[last, kind]:
                yield Span(start, last + 1, labels.types[kind])
            if not inside[last, kind]:
                break


def _cost(removed: tuple[Span, ...], added: Span | None) -> float:
    """Nothing for adding, retyping or lengthening an entity. Other changes unmark words."""
    if added is None or len(removed) > 1:
        return _UNMARKING_COST
    for old in removed:
        is_retyped = (old.start, old.end) == (added.start, added.end)
        is_longer = old.type == added.type and added.start <= old.start and old.end <= added.end
        if not is_retyped and not is_longer:
            return _UNMARKING_COST
    return 0.0


class _GivenPath(NamedTuple):
    """One sentence's given labels, under the model's scores."""

    given: list[int]
    scores: list[list[float]]
    steps: list[list[float]]
    labels: SpanLabels

    def gain(self, removed: tuple[Span, ...], added: Span | None) -> float:
        spans = [*removed, added] if added else removed
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        corrected = [0] * (end - start)
        if added:
            size = added.end - added.start
            roles = "S" if size == 1 else f"B{'I' * (size - 2)}E"
            numbers = [self.labels.names.index(f"{role}-{added.type}") for role in roles]
            corrected[added.start - start : added.end - start] = numbers
        gain = self._score(start, corrected) - self._score(start, self.given[start:end])
        return gain - _cost(removed, added)

    def _score(self, start: int, path: list[int]) -> float:
        """Of these labels from `start` on, between the given ones. -1 is the boundary."""
        end = start + len(path)
        before = self.given[start - 1] if start else -1
        after = self.given[end] if end < len(self.given) else -1
        steps = sum(self.steps[a][b] for a, b in zip([before, *path], [*path, after], strict=True))
        return steps + sum(self.scores[at][label] for at, label in enumerate(path, start))
