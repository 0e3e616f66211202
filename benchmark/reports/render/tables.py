"""Tables, before they are given a format. Every string in them is plain text, never markup."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, stdev

MISSING = "–"
MEASURES = {"precision": "P", "recall": "R", "f1": "F1"}

FEW = 6
"""The names that a note gives of a long list."""
# Unicode has no script of its own for these.
_MIXED_SCRIPTS = {
    "Hans": "Simplified Han",
    "Hant": "Traditional Han",
    "Jpan": "Japanese",
    "Kore": "Korean",
}
# Control and direction characters would act on a terminal or reorder a line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Strong(str):
    """A cell to emphasise."""


class Starred(str):
    """A figure that ends in a `*` for significance."""


class Command(str):
    """A command."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    is_prose: bool = False
    """It is wrapped even in a pipe, if COLUMNS gives a width. Other rows stay whole for grep."""

    @classmethod
    def by_columns(
        cls, title: str, columns: Sequence[tuple[str, Sequence[str]]], notes: Sequence[str]
    ) -> "Table":
        header, cells = zip(*columns, strict=True)
        return cls(title, header, list(zip(*cells, strict=True)), notes)

    def is_numeric(self, column: int) -> bool:
        cells = "".join(row[column] for row in self.rows).replace(MISSING, "")
        return column > 0 and bool(re.fullmatch(r"[-+\d.,±%\[\] †*<]+", cells))


Block = Table | str
"""A part of a report: a table, or a string for a paragraph."""


def visible(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def percent(share: float | None, digits: int = 2) -> str:
    return MISSING if share is None else f"{100 * share:.{digits}f}"


def mean_and_sd(shares: Sequence[float]) -> str:
    spread = f" ± {percent(stdev(shares))}" if len(shares) > 1 else ""
    return percent(fmean(shares)) + spread if shares else MISSING


def interval(bounds: Sequence[float] | None, sign: str = "") -> str:
    if bounds is None:
        return MISSING
    return f"[{100 * bounds[0]:{sign}.1f}, {100 * bounds[1]:{sign}.1f}]"


def seconds(own: float | None, helpers: float) -> str:
    """A run's training time, and after a + that of the helpers which all runs share."""
    if own is None:
        return MISSING
    return f"{own:.1f} + {helpers:.1f}" if helpers >= 0.05 else f"{own:.1f}"


def listed(names: Collection[str], between: str = ", ", most: int = 20) -> str:
    """The names or, if there are more than `most`, the first few and the number of the others."""
    if len(names) <= most:
        return between.join(names)
    return between.join([*islice(names, FEW), f"{len(names) - FEW} more"])


def script_name(code: str) -> str:
    """The English name of an ISO 15924 code, or else the code."""
    from fontTools import unicodedata  # type: ignore[import-untyped]

    name: str = _MIXED_SCRIPTS.get(code) or unicodedata.script_name(code, code)
    return name


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return "<0.001" if p < 0.001 else f"{p:.3f}"
