"""Error analysis: what kind of mistakes a system makes, and where two systems differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from benchmark.corpus.types import Sentence, Span, Unit, place_of
from benchmark.evaluation.scores import Score, SpanLists

KINDS = ("correct", "wrong_type", "wrong_boundary", "missed", "spurious")
NO_ENTITY = "(none)"

_LONGEST_LENGTH = 4
_CONTEXT_TOKENS = 5


@dataclass(frozen=True)
class Pairing:
    """A gold entity and the prediction that it is paired with. Either may be missing."""

    kind: str
    sentence: int
    gold: Span | None
    predicted: Span | None


@dataclass(frozen=True)
class TestText:
    """Gold sentences, and for each the entity strings that its training data held."""

    sentences: Sequence[Sentence]
    seen: Sequence[set[tuple[str, ...]]]
    unit: Unit

    @property
    def space(self) -> str:
        return "" if self.unit == "character" else " "

    def words(self, sentence: int, start: int, end: int) -> str:
        return self.space.join(self.sentences[sentence].tokens[max(start, 0) : end])

    def describe(self, sentence: int, span: Span | None) -> dict[str, str] | None:
        if span is None:
            return None
        return {"text": self.words(sentence, span.start, span.end), "type": span.type}

    def context(self, sentence: int, span: Span) -> str:
        return self.words(sentence, span.start - _CONTEXT_TOKENS, span.end + _CONTEXT_TOKENS)


def pairings(gold: SpanLists, predicted: SpanLists) -> Iterator[Pairing]:
    """One pairing for each gold entity, and a spurious one for each prediction left over.

    Equal boundaries pair up first; then a gold entity takes the free prediction that
    overlaps it most, as a wrong boundary whatever its type.
    """
    for index, (expected, found) in enumerate(zip(gold, predicted, strict=True)):
        free = {(span.start, span.end): span for span in found}
        exact = {span: free.pop((span.start, span.end), None) for span in expected}
        for span, match in exact.items():
            if match is not None:
                yield Pairing("correct" if match == span else "wrong_type", index, span, match)
                continue
            shared = {(a, b): min(b, span.end) - max(a, span.start) for a, b in free}
            best = max(shared, key=shared.__getitem__, default=None)
            if best is not None and shared[best] > 0:
                yield Pairing("wrong_boundary", index, span, free.pop(best))
            else:
                yield Pairing("missed", index, span, None)
        yield from (Pairing("spurious", index, None, span) for span in free.values())


def analyse(
    text: TestText, predicted: SpanLists, unmatched: Sequence[Sequence[str]]
) -> dict[str, Any]:
    """Count a system's mistakes. `unmatched` is as in `evaluate`, and counts as spurious."""
    found = list(pairings([s.spans for s in text.sentences], predicted))
    kinds = Counter(pairing.kind for pairing in found)
    confusion: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pairing in found:
        gold, guess = (s.type if s else NO_ENTITY for s in (pairing.gold, pairing.predicted))
        confusion[gold][guess] += 1
    for kind in chain.from_iterable(unmatched):
        kinds["spurious"] += 1
        confusion[NO_ENTITY][kind] += 1

    def familiarity(sentence: int, span: Span) -> str:
        words = text.sentences[sentence].tokens[span.start : span.end]
        return "seen" if words in text.seen[sentence] else "unseen"

    def length(_: int, span: Span) -> str:
        size = span.end - span.start
        return str(size) if size < _LONGEST_LENGTH else f"{_LONGEST_LENGTH}+"

    return {
        "counts": {kind: kinds[kind] for kind in KINDS},
        "confusion": {gold: dict(row) for gold, row in sorted(confusion.items())},
        "by_familiarity": _scores_by(familiarity, found),
        "by_length": _scores_by(length, found),
        "commonest": _commonest(text, [o for o in found if o.kind != "correct"]),
    }


def differences(text: TestText, first: SpanLists, second: SpanLists) -> dict[str, Any]:
    """The gold entities that only one system finds, shown as the other's mistakes."""
    gold = [sentence.spans for sentence in text.sentences]
    ours, theirs = ([o for o in pairings(gold, spans) if o.gold] for spans in (first, second))
    pairs = list(zip(ours, theirs, strict=True))
    only_first = [b for a, b in pairs if a.kind == "correct" != b.kind]
    only_second = [a for a, b in pairs if b.kind == "correct" != a.kind]
    return {
        "both": sum(a.kind == b.kind == "correct" for a, b in pairs),
        "neither": sum("correct" not in (a.kind, b.kind) for a, b in pairs),
        "only_a": len(only_first),
        "only_b": len(only_second),
        "only_a_examples": _commonest(text, only_first),
        "only_b_examples": _commonest(text, only_second),
    }


def _scores_by(
    bucket: Callable[[int, Span], str], found: Sequence[Pairing]
) -> dict[str, dict[str, float]]:
    gold = Counter(bucket(o.sentence, o.gold) for o in found if o.gold)
    predicted = Counter(bucket(o.sentence, o.predicted) for o in found if o.predicted)
    correct = Counter(bucket(o.sentence, o.gold) for o in found if o.gold and o.kind == "correct")
    return {
        name: Score(gold[name], predicted[name], correct[name]).as_dict()
        for name in sorted(gold | predicted)
    }


def _commonest(text: TestText, mistakes: Sequence[Pairing]) -> list[dict[str, Any]]:
    """Each different mistake with all its occurrences, the commonest first."""
    alike: dict[str, dict[str, Any]] = {}
    for mistake in mistakes:
        entry = {
            "kind": mistake.kind,
            "gold": text.describe(mistake.sentence, mistake.gold),
            "predicted": text.describe(mistake.sentence, mistake.predicted),
        }
        found = _occurrence(text, mistake)
        first = {key: found[key] for key in ("sentence", "place", "context")}
        group = alike.setdefault(repr(entry), {**entry, **first, "count": 0, "occurrences": []})
        group["count"] += 1
        group["occurrences"].append(found)
    return sorted(alike.values(), key=lambda entry: -entry["count"])


def _occurrence(text: TestText, mistake: Pairing) -> dict[str, Any]:
    """Sentences count from 1 within the split, and tokens from 0 within the sentence."""
    gold, predicted = mistake.gold, mistake.predicted
    span = gold or predicted
    assert span is not None
    place = place_of(text.sentences[mistake.sentence], span.start)
    return {
        "sentence": mistake.sentence + 1,
        "place": place and str(place),
        "file": place and place.file,
        "line": place and place.line,
        "context": text.context(mistake.sentence, span),
        "gold_tokens": gold and [gold.start, gold.end],
        "predicted_tokens": predicted and [predicted.start, predicted.end],
    }
