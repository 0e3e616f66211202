"""What taggers share: how `predict` follows from their confidences or their chain's scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from benchmark.corpus.schemes import ScoredSpans
from benchmark.corpus.types import Sentence, Span
from benchmark.models.protocol import LabelScores

if TYPE_CHECKING:  # A tagger that is no chain is spared the import of numba.
    from benchmark.linear_chain.kernel import Floats
    from benchmark.linear_chain.labels import SpanLabels


def without_scores(found: Sequence[ScoredSpans]) -> list[tuple[Span, ...]]:
    return [tuple(span for span, _ in scored) for scored in found]


class ConfidentTagger(ABC):
    """A tagger that decodes for itself, and gives a probability with each span."""

    @abstractmethod
    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]: ...

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        return without_scores(self.predict_with_confidence(sentences))


class ChainTagger(ABC):
    """A tagger that scores labels and transitions, and leaves decoding to the kernel."""

    labels: "SpanLabels"

    @abstractmethod
    def chain_scores(self, sentences: Sequence[Sentence]) -> tuple["Floats", "Floats"]:
        """The scores of all tokens, end to end, and those of the transitions."""

    def label_scores(self, sentences: Sequence[Sentence]) -> LabelScores:
        scores, transitions = self.chain_scores(sentences)
        return LabelScores(self.labels.names, scores, transitions)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        scores, transitions = self.chain_scores(sentences)
        return self.labels.best_spans(scores, list(map(len, sentences)), transitions)

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        scores, transitions = self.chain_scores(sentences)
        return self.labels.confident_spans(scores, list(map(len, sentences)), transitions)
