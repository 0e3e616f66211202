"""The one scorer: exact-match micro precision, recall and F1 over spans."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmark.corpus.types import Span

SpanLists = Sequence[Sequence[Span]]

FEWEST_SENTENCES = 20
"""The sentences with entities that an interval or a test needs. With fewer, both mislead."""


@dataclass(frozen=True)
class Score:
    gold: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.predicted) if self.correct else 0.0

    def as_dict(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "gold", "predicted", "correct")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Evaluation:
    """Counts of entities by sentence, for resampling, and by type."""

    gold: Sequence[int]
    predicted: Sequence[int]
    correct: Sequence[int]
    by_type: dict[str, Score]

    @property
    def total(self) -> Score:
        return Score(sum(self.gold), sum(self.predicted), sum(self.correct))

    @property
    def enough_sentences(self) -> bool:
        return sum(map(bool, self.gold)) >= FEWEST_SENTENCES

    def without(self, sentences: Iterable[int]) -> Score:
        left_out = set(sentences)
        columns = (self.gold, self.predicted, self.correct)
        return Score(*(sum(column) - sum(column[i] for i in left_out) for column in columns))


def counted(spans: SpanLists, strict: bool) -> SpanLists:
    """The spans that count in a scoring mode."""
    return [found and [s for s in found if not s.repaired] for found in spans] if strict else spans


def evaluate(
    gold: SpanLists,
    predicted: SpanLists,
    *,
    strict: bool = False,
    unmatched: Sequence[Sequence[str]] | None = None,
) -> Evaluation:
    """Count matches. `unmatched` has, by sentence, the types of predictions that fit no tokens."""
    gold, predicted = counted(gold, strict), counted(predicted, strict)
    unmatched = unmatched or [()] * len(gold)
    correct = [
        found if found == expected else set(expected).intersection(found)
        for expected, found in zip(gold, predicted, strict=True)
    ]
    in_gold, in_predicted, in_both = (
        Counter([span.type for found in spans for span in found])
        for spans in (gold, predicted, correct)
    )
    in_predicted.update(kind for kinds in unmatched for kind in kinds)
    return Evaluation(
        gold=list(map(len, gold)),
        predicted=[len(a) + len(b) for a, b in zip(predicted, unmatched, strict=True)],
        correct=list(map(len, correct)),
        by_type={
            kind: Score(in_gold[kind], in_predicted[kind], in_both[kind])
            for kind in sorted(in_gold | in_predicted)
        },
    )
