"""Which field of a file is the prediction. A system's output often holds a copy of gold too."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import permutations

from benchmark.corpus.formats.roles import names_for, plain_name, says_gold, says_predicted
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.types import Span
from benchmark.problems import BenchError

Spans = Sequence[Sequence[Span]]

_NEARLY_GOLD = 0.9
"""The F1 from which a field may be another version of gold."""
_OUTPUT = re.compile("pred|output|propos|hypoth|guess|respons|answer|completion")


@dataclass(frozen=True)
class Candidate:
    """A column or key that may hold entities."""

    index: int
    name: str
    """Empty in a file without a header."""
    label: str
    """What --columns calls it."""
    example: object = field(compare=False)


@dataclass(frozen=True)
class Candidates:
    place: str
    clear: list[Candidate]
    unclear: list[Candidate]
    """Not plainly entities, but perhaps a system's output in a form that we do not read."""
    gold: int | None = None
    predicted: int | None = None
    """This and `gold` are set where --columns gave them."""

    def refusal(self, question: str, options: Sequence[str]) -> BenchError:
        fields = ", ".join(f"{c.label} ({quoted(c.example)})" for c in self.clear + self.unclear)
        advice = " or ".join(map(as_option, options[:12]))
        return BenchError(f"{self.place}: {question} among {fields}? Choose with {advice}")


def as_option(columns: str) -> str:
    return f"--columns {shlex.quote(columns)}"


def may_be_output(name: str) -> bool:
    return bool(_OUTPUT.search(plain_name(name)))


def choose_pair(found: Candidates) -> list[Candidate]:
    """Gold and the prediction, where one file holds both."""
    fields = found.clear
    predicted = [c for c in fields if c.index == found.predicted]
    gold = [c for c in fields if c.index == found.gold]
    predicted = predicted or [c for c in fields if says_predicted(c.name) and c not in gold]
    rest = [c for c in fields if c not in predicted]
    gold = gold or [c for c in rest if says_gold(c.name)]
    if gold:
        rest = [c for c in rest if c not in gold]
    elif usual := _usually_gold(rest):
        gold, rest = usual[:1], [c for c in rest if c not in usual]
    elif predicted:
        gold = rest
    if len(gold) == len(predicted or rest) == 1:
        return gold + (predicted or rest)
    pairs = [f"tag={a.label},pred={b.label}" for a, b in permutations(fields + found.unclear, 2)]
    if not pairs:
        raise BenchError(
            f"{found.place}: one file needs gold and predicted tags. Name them with --columns, "
            "or give the predictions as a second file."
        )
    raise found.refusal("which are the gold and predicted tags", pairs)


def choose_prediction(
    found: Candidates, read: Callable[[Candidate], tuple[Spans, Spans]], prefix: str = ""
) -> Candidate:
    """The one field that is not gold. `read` gives the gold file's spans and a field's."""
    named = [c for c in found.clear if c.index == found.predicted]
    named = named or [c for c in found.clear if says_predicted(c.name)]
    if len(named) == 1:
        return named[0]
    fields = [c for c in found.clear if not says_gold(c.name)] or found.clear
    if len(fields) == 1 and not found.unclear:
        return fields[0]
    readings = {}
    for candidate in fields:
        with suppress(BenchError):  # Raised again if this field is chosen.
            readings[candidate.index] = read(candidate)
    if not readings:
        return fields[-1]
    likeness = {index: _likeness(*reading) for index, reading in readings.items()}
    left = named or _not_gold(fields, likeness)
    if len(readings) == len(fields) and all(
        r == readings[fields[0].index] for r in readings.values()
    ):
        left = fields[-1:]
    # What looks like gold is not scored while another field may be the real prediction.
    if len(left) == 1 and not (
        found.unclear
        and likeness.get(left[0].index, (0, 0))[0] >= _NEARLY_GOLD
        and likeness[left[0].index] == max(likeness.values())
    ):
        return left[0]
    options = [f"{prefix}pred={c.label}" for c in found.clear + found.unclear]
    raise found.refusal("which is the prediction", options)


def _usually_gold(fields: list[Candidate]) -> list[Candidate]:
    """By a name such as `ner_tags`, or as in conlleval's `token gold predicted`."""
    if len(fields) == 2 and not any(c.name for c in fields):
        return fields[:1]
    return [
        c for name in names_for("tag", [c.name for c in fields]) for c in fields if c.name == name
    ]


def _not_gold(fields: list[Candidate], likeness: dict[int, tuple[float, float]]) -> list[Candidate]:
    gold = [c for c in fields if likeness.get(c.index) == (1, 1)]
    # Another version of gold is known by its name or place, if its content bears that out.
    least = max(*likeness.values(), (_NEARLY_GOLD, 0))
    gold = gold or [c for c in _usually_gold(fields) if likeness.get(c.index, least) >= least]
    return [c for c in fields if c not in gold]


def _likeness(gold: Spans, found: Spans) -> tuple[float, float]:
    """F1 without types, which may be named otherwise, and with them."""
    ours, theirs = (
        {(n, span.start, span.end): span.type for n, row in enumerate(side) for span in row}
        for side in (gold, found)
    )
    total = len(ours) + len(theirs)
    if not total:
        return 1, 1
    return 2 * len(ours.keys() & theirs) / total, 2 * len(ours.items() & theirs.items()) / total
