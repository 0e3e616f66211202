"""Stored records, grouped into the board's tables and rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from benchmark.evaluation.scores import Evaluation, Score
from benchmark.store.records import Record, Spec, TestSet
from benchmark.store.results import Store

if TYPE_CHECKING:
    from benchmark.evaluation.forecast import Forecast


@dataclass
class Row:
    """A system's runs on one test set, at every fraction."""

    records: Sequence[Record]
    store: Store
    bundled: bool = False

    def at(self, fraction: float, split: str = "test") -> list[Record]:
        found = (r for r in self.records if r.spec.fraction == fraction and split in r.scores)
        return sorted(found, key=lambda record: record.spec.seed)

    @cached_property
    def runs(self) -> list[Record]:
        """Those on the whole train split."""
        return self.at(1.0)

    @property
    def spec(self) -> Spec:
        """That of the last seed, whose command repeats all of them."""
        return (self.runs or self.records)[-1].spec

    @property
    def name(self) -> str:
        return self.spec.system

    def values(self, measure: str, fraction: float = 1.0) -> list[float]:
        return [getattr(record.score(), measure) for record in self.at(fraction)]

    def mean(self, measure: str, fraction: float = 1.0) -> float:
        return fmean(self.values(measure, fraction))

    def of_type(self, kind: str, measure: str = "f1") -> float:
        scores = (run.scores["test"].get(kind, Score(0, 0, 0)) for run in self.runs)
        return fmean(getattr(score, measure) for score in scores)

    def evaluations(self, split: str = "test", fraction: float = 1.0) -> list[Evaluation]:
        return [self.store.evaluations(record)[split] for record in self.at(fraction, split)]

    @cached_property
    def fractions(self) -> list[float]:
        return sorted({r.spec.fraction for r in self.records if "test" in r.scores})

    @cached_property
    def forecast(self) -> "Forecast | None":
        """At twice the largest fraction."""
        from benchmark.evaluation.forecast import forecast

        means = [self.mean("f1", fraction) for fraction in self.fractions]
        return forecast(self.fractions, means, at=2 * self.fractions[-1])


@dataclass(frozen=True)
class Standing:
    interval: tuple[float, float]
    ties_with_best: bool


@dataclass
class Section:
    """The rows of one test set."""

    test_set: TestSet
    rows: list[Row]
    title: str = field(init=False)

    def __post_init__(self) -> None:
        self.title = self.test_set.title

    @property
    def latest(self) -> Record:
        own = [row for row in self.rows if not row.bundled] or self.rows
        return max((r for row in own for r in row.records), key=lambda record: record.stored_at)

    @property
    def about(self) -> dict[str, Any]:
        return dict(self.latest.spec.about)

    @property
    def ranked(self) -> list[Row]:
        full = (row for row in self.rows if row.runs)
        return sorted(full, key=lambda row: (-row.mean("f1"), row.name))

    @property
    def curves(self) -> list[Row]:
        """Bundled baselines add rows to a user's board, but no curves."""
        rows = (r for r in self.rows if not r.bundled and r.fractions not in ([], [1.0]))
        return sorted(rows, key=lambda row: row.name)

    @property
    def types(self) -> list[str]:
        scores = (item for row in self.ranked for item in row.runs[0].scores["test"].items())
        return sorted({kind for kind, score in scores if score.gold})

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Each row's interval, and whether it can be told from the best after Holm."""
        from benchmark.evaluation.significance import LEVEL, holm, resample

        rows = self.ranked
        if not rows:
            return {}
        best, *others = resampled = resample([row.evaluations() for row in rows])
        p_values = [1.0, *holm([best.minus(other).p_value for other in others])]
        return {
            row.name: Standing(found.interval(), p_value > 1 - LEVEL)
            for row, found, p_value in zip(rows, resampled, p_values, strict=True)
        }


def bundled_store() -> Store:
    """The published leaderboard: inside an installed package, and beside it in a clone."""
    package = Path(__file__).parents[1]
    installed = package / "published"
    return Store(installed if installed.is_dir() else package.parent / "leaderboard")


def sections_of(records: Iterable[Record], store: Store, bundled: bool = False) -> list[Section]:
    """A name's row holds the runs of its latest recipe alone."""
    grouped: defaultdict[TestSet, defaultdict[str, list[Record]]]
    grouped = defaultdict(lambda: defaultdict(list))
    for record in sorted(records, key=lambda record: record.stored_at):
        grouped[record.spec.test_set][record.spec.system].append(record)
    sections = [
        Section(
            test_set,
            [
                Row([r for r in found if r.spec.recipe == found[-1].spec.recipe], store, bundled)
                for _, found in sorted(by_name.items())
            ],
        )
        for test_set, by_name in grouped.items()
    ]
    sections.sort(key=lambda s: (s.title.casefold(), -s.latest.stored_at))
    titles = [section.title for section in sections]
    for index, section in enumerate(sections):
        if section.title in titles[:index]:
            section.title += f", earlier test set {section.test_set.hash[:8]}"
    return sections


def load_board(store: Store, baselines: bool = True) -> list[Section]:
    sections = sections_of((r for r in store.records() if r.spec.listed), store)
    if baselines:
        bundle = bundled_store()
        published = list(bundle.records({section.test_set.hash for section in sections}))
        for theirs in sections_of(published, bundle, bundled=True):
            for ours in sections:
                same_data = ours.latest.spec.data_hash == theirs.latest.spec.data_hash
                if same_data and ours.test_set.strict == theirs.test_set.strict:
                    _add_baselines(ours, theirs)
    return sections


def _add_baselines(ours: Section, theirs: Section) -> None:
    taken = {row.name for row in ours.rows}
    ours.rows += [row for row in theirs.rows if row.name not in taken and row.runs]
