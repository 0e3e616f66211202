"""A table in outline: all that reports across datasets need of it, and small enough to keep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.corpus.types import digest
from benchmark.evaluation.significance import Spread
from benchmark.reports.board import Section, current
from benchmark.store.records import TestSet
from benchmark.store.results import Store


@dataclass(frozen=True)
class Entry:
    """A ranked row in outline."""

    spread: Spread
    train_seconds: float | None
    helper_seconds: float
    train_on: str | None
    bundled: bool


@dataclass(frozen=True, eq=False)
class Origin:
    """What tells whether two tables are of one corpus."""

    test_set: TestSet
    stored_at: float
    data_hash: str
    sheet: str | None
    citation: str | None
    gold_counts: str
    """A hash of the number of entities in each sentence."""
    store: Store

    @classmethod
    def of(cls, section: Section) -> "Origin":
        latest = section.latest
        return cls(
            section.test_set,
            latest.stored_at,
            latest.spec.data_hash,
            latest.spec.options.get("sheet"),
            next(iter(section.about.get("citations", ())), None),
            digest(section.any_evaluation.gold),
            section.rows[-1].store,
        )


@dataclass(frozen=True)
class Outline:
    origin: Origin
    entries: Mapping[str, Entry]
    """By the row's name."""
    published: Sequence[Mapping[str, Any]]
    """Scores from papers: `system`, `f1` and `source`."""

    @property
    def test_set(self) -> TestSet:
        return self.origin.test_set

    def as_json(self) -> dict[str, Any]:
        origin = {**vars(self.origin), "test_set": vars(self.test_set), "store": None}
        entries = {k: {**vars(e), "spread": vars(e.spread)} for k, e in self.entries.items()}
        return {"origin": origin, "entries": entries, "published": self.published}

    @classmethod
    def from_json(cls, values: Mapping[str, Any], store: Store) -> "Outline":
        test_set = TestSet(**values["origin"]["test_set"])
        entries = {
            name: Entry(**entry | {"spread": Spread(**entry["spread"])})
            for name, entry in values["entries"].items()
        }
        origin = Origin(**values["origin"] | {"test_set": test_set, "store": store})
        return cls(origin, entries, values["published"])


def outlines_of(sections: Iterable[Section]) -> list[Outline]:
    """Those of the sections that count in a mean."""
    return [_outline(section) for section in current(sections) if section.ranked]


def _outline(section: Section) -> Outline:
    entries = {
        row.name: Entry(
            section.standings[row.name].spread,
            row.train_seconds,
            row.runs[0].helper_seconds,
            row.spec.options.get("train_on"),
            row.bundled,
        )
        for row in section.ranked
    }
    return Outline(Origin.of(section), entries, section.about.get("published", ()))
