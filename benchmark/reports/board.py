"""Stored records, grouped into the board's tables and rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from benchmark.evaluation.scores import Evaluation, Score
from benchmark.store.records import Record, Spec, TestSet
from benchmark.store.results import Store

if TYPE_CHECKING:
    from benchmark.evaluation.forecast import Forecast


@dataclass
class Row:
    """The runs of one recipe of a system on one test set, at every fraction."""

    records: Sequence[Record]
    store: Store
    bundled: bool = False
    age: Literal["newer", "earlier"] | None = None
    """Set if another recipe of the system has the ranked row, and this one is only a curve."""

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
        if self.age is None:
            return self.spec.system
        return f"{self.spec.system} ({self.age} recipe {self.spec.recipe[:6]})"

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
    """A row's uncertainty. None where the data is too little, or never varies."""

    interval: tuple[float, float] | None
    ties_with_best: bool | None


@dataclass(eq=False)
class Section:
    """The rows of one test set."""

    test_set: TestSet
    rows: list[Row]
    superseded: bool = False
    """A later run under the same title had another test set."""

    @property
    def title(self) -> str:
        if self.superseded:
            return f"{self.test_set.title}, earlier test set {self.test_set.hash[:8]}"
        return self.test_set.title

    @property
    def _own_records(self) -> list[Record]:
        own = [row for row in self.rows if not row.bundled] or self.rows
        return sorted((r for row in own for r in row.records), key=lambda record: record.stored_at)

    @property
    def latest(self) -> Record:
        return self._own_records[-1]

    @cached_property
    def test_in_train(self) -> int:
        """The test sentences that the latest run on test found in train."""
        on_test = (r for r in reversed(self._own_records) if "test" in r.scores)
        return next((record.test_in_train for record in on_test), 0)

    def novel_f1(self, row: Row) -> float | None:
        """F1 without the sentences that are in train. None if the row left out other ones."""
        if any(run.test_in_train != self.test_in_train for run in row.runs):
            return None
        return fmean((run.novel or run.score()).f1 for run in row.runs)

    @cached_property
    def entities_by_sentence(self) -> Sequence[int]:
        row = next(row for row in self.rows if row.fractions)
        return row.store.evaluations(row.at(row.fractions[0])[0])["test"].gold

    @property
    def enough_sentences(self) -> bool:
        """Whether the test set is large enough for intervals and verdicts."""
        from benchmark.evaluation.significance import enough_sentences

        return enough_sentences(self.entities_by_sentence)

    @property
    def about(self) -> dict[str, Any]:
        return dict(self.latest.spec.about)

    @property
    def ranked(self) -> list[Row]:
        full = (row for row in self.rows if row.runs and row.age is None)
        return sorted(full, key=lambda row: (-row.mean("f1"), row.name))

    @property
    def curves(self) -> list[Row]:
        """Bundled baselines add rows to a user's board, but no curves."""
        rows = (r for r in self.rows if not r.bundled and r.fractions not in ([], [1.0]))
        return sorted(rows, key=lambda row: row.name)

    @property
    def current_curves(self) -> list[Row]:
        return [row for row in self.curves if row.age != "earlier"]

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
        p_values = {
            row.name: p_value
            for row, other in zip(rows[1:], others, strict=True)
            if (p_value := best.minus(other).p_value) is not None
        }
        adjusted = zip(p_values, holm([*p_values.values()]), strict=True)
        ties = {name: p_value > 1 - LEVEL for name, p_value in adjusted}
        if self.enough_sentences:
            ties[rows[0].name] = True
        return {
            row.name: Standing(found.interval(), ties.get(row.name))
            for row, found in zip(rows, resampled, strict=True)
        }


def current(sections: Iterable[Section]) -> list[Section]:
    """The sections that means and exports may use."""
    return [section for section in sections if not section.superseded]


def bundled_store() -> Store:
    """The published leaderboard: inside an installed package, and beside it in a clone."""
    package = Path(__file__).parents[1]
    installed = package / "published"
    return Store(installed if installed.is_dir() else package.parent / "leaderboard")


def sections_of(records: Iterable[Record], store: Store, bundled: bool = False) -> list[Section]:
    """A section for each test set. Of those with one title, the latest supersedes the others."""
    grouped: defaultdict[TestSet, defaultdict[str, list[Record]]]
    grouped = defaultdict(lambda: defaultdict(list))
    for record in sorted(records, key=lambda record: record.stored_at, reverse=True):
        grouped[record.spec.test_set][record.spec.system].append(record)
    sections, titles = [], set()
    for test_set, by_name in grouped.items():
        rows = [row for name in sorted(by_name) for row in _rows_of(by_name[name], store, bundled)]
        sections.append(Section(test_set, rows, superseded=test_set.title in titles))
        titles.add(test_set.title)
    return sorted(sections, key=lambda section: section.test_set.title.casefold())


def _rows_of(newest_first: Sequence[Record], store: Store, bundled: bool) -> list[Row]:
    """One system's rows. A row never mixes recipes, and holds each fraction and seed once.

    The latest recipe that ran on the whole train split has the system's name. Another stays, as
    a curve, as long as it has a fraction that no later one has.
    """
    by_recipe: defaultdict[str, dict[tuple[float, int], Record]] = defaultdict(dict)
    for record in newest_first:
        by_recipe[record.spec.recipe].setdefault((record.spec.fraction, record.spec.seed), record)
    recipes = [Row([*reversed(runs.values())], store, bundled) for runs in by_recipe.values()]
    named = next((row for row in recipes if row.runs), recipes[0])
    rows: list[Row] = []
    for row in recipes:
        if row is not named:
            row.age = "earlier" if rows else "newer"
        if row is named or set(row.fractions).difference(*(later.fractions for later in rows)):
            rows.append(row)
    return rows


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
    """They go first, since a look-up by name takes the last row, and that must be the user's."""
    taken = {row.name for row in ours.ranked}
    ours.rows[:0] = [row for row in theirs.ranked if row.name not in taken]
