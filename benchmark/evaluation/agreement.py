"""How far two annotators agree on the same sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.corpus.schemes import encode
from benchmark.corpus.types import Sentence
from benchmark.evaluation.scores import Score, evaluate


@dataclass(frozen=True)
class Agreement:
    sentences: int
    entities: Score
    """With the first annotator as gold. F1 is the same either way."""
    by_type: dict[str, Score]
    kappa: float | None
    """Cohen's, over the BIO tags of all tokens. None if both used one tag throughout."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "sentences": self.sentences,
            **_counts(self.entities),
            "kappa": self.kappa,
            "by_type": {kind: _counts(score) for kind, score in self.by_type.items()},
        }


def _counts(score: Score) -> dict[str, float | None]:
    f1 = score.f1 if score.gold or score.predicted else None
    return {
        "f1": f1,
        "by_first": score.gold,
        "by_second": score.predicted,
        "by_both": score.correct,
    }


def agreement(pairs: Sequence[tuple[Sentence, Sentence]]) -> Agreement:
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    first, second = ([sentence.spans for sentence in side] for side in sides)
    found = evaluate(first, second)
    tags = ([tag for s in side for tag in encode(s.spans, len(s))] for side in sides)
    return Agreement(len(pairs), found.total, found.by_type, _kappa(*tags))


def _kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    total, theirs = len(first), Counter(second)
    agreed = sum(ours == other for ours, other in zip(first, second, strict=True))
    by_chance = sum(times * theirs[tag] for tag, times in Counter(first).items())
    if by_chance == total**2:
        return None
    return (agreed * total - by_chance) / (total**2 - by_chance)
