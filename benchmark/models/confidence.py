"""Spans with a confidence, for the models that give a probability with each tag."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span


def without_scores(found: Sequence[ScoredSpans]) -> list[tuple[Span, ...]]:
    return [tuple(span for span, _ in scored) for scored in found]


class ConfidentTagger(ABC):
    @abstractmethod
    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]: ...

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        return without_scores(self.predict_with_confidence(sentences))
