"""Stored records, grouped into the board's sections and rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from benchmark.evaluation.scores import Evaluation, Score
from benchmark.evaluation.significance import LEVEL, Spread, holm, mean_interval, resample
from benchmark.parameters import flag
from benchmark.store.migration import setup_of
from benchmark.store.records import Record, Spec, TestSet
from benchmark.store.results import Store
from benchmark.store.setups import Setup

_MARK_OPTIONS = ("diacritics", "test_diacritics")


@dataclass
class Row:
    """The runs of one recipe of a system on one test set, at every fraction."""

    records: Sequence[Record]
    store: Store
    bundled: bool = False
    age: Literal["newer", "earlier"] | None = None
    """Set if another recipe of the system has the ranked row, and this one is only a curve."""
    split: str = "test"
    """The split whose scores it gives."""

    def at(self, fraction: float, split: str | None = None) -> list[Record]:
        split = split or self.split
        found = (r for r in self.records if r.spec.fraction == fraction and split in r.scores)
        return sorted(found, key=lambda record: record.spec.seed)

    @cached_property
    def runs(self) -> list[Record]:
        """The runs on the whole train split."""
        return self.at(1.0)

    @property
    def spec(self) -> Spec:
        """The spec of the last seed, whose command repeats all seeds."""
        return (self.runs or self.records)[-1].spec

    @cached_property
    def setup(self) -> Setup:
        """That of `spec`. Its system also holds the files that the model opened by itself."""
        setup = setup_of((self.runs or self.records)[-1])
        opened = {path: found for run in self.records for path, found in run.opened.items()}
        return replace(setup, system=replace(setup.system, opened=opened)) if opened else setup

    @property
    def stored_at(self) -> float:
        return max(record.stored_at for record in self.records)

    @property
    def uses(self) -> list[str]:
        """What it had beyond its train split, and what was done to its text."""
        options = self.spec.options
        marks = [f"{flag(name)} {options[name]}" for name in _MARK_OPTIONS if name in options]
        changed = [f"scored on text with other marks ({' '.join(marks)})"] if marks else []
        return [*self.spec.resources, *changed]

    @property
    def name(self) -> str:
        if self.age is None:
            return self.spec.system
        return f"{self.spec.system} ({self.age} recipe {self.spec.recipe[:6]})"

    @cached_property
    def fractions(self) -> list[float]:
        return sorted({r.spec.fraction for r in self.records if self.split in r.scores})

    @property
    def is_curve(self) -> bool:
        return self.fractions not in ([], [1.0])

    @property
    def counts_tokens(self) -> bool:
        """Whether its fractions are shares of train's tokens, as when sentences are chosen."""
        return "select" in self.spec.options

    def is_certain(self, fraction: float) -> bool:
        """Whether another seed would change nothing: it has no sentences to draw either."""
        return self.spec.deterministic and fraction in (0, 1)

    @property
    def dev_f1(self) -> float | None:
        if not all("dev" in run.scores for run in self.runs):
            return None
        return fmean(run.score("dev").f1 for run in self.runs)

    @property
    def train_seconds(self) -> float | None:
        times = [run.train_seconds for run in self.runs if run.train_seconds is not None]
        return fmean(times) if times else None

    def values(self, measure: str, fraction: float = 1.0) -> list[float]:
        return [getattr(record.score(self.split), measure) for record in self.at(fraction)]

    def mean(self, measure: str, fraction: float = 1.0) -> float:
        return fmean(self.values(measure, fraction))

    def values_of_type(self, kind: str, measure: str = "f1") -> list[float]:
        scores = (run.scores[self.split].get(kind, Score(0, 0, 0)) for run in self.runs)
        return [getattr(score, measure) for score in scores]

    def of_type(self, kind: str, measure: str = "f1") -> float:
        return fmean(self.values_of_type(kind, measure))

    def evaluations(self, fraction: float = 1.0) -> list[Evaluation]:
        return [self.store.evaluations(record)[self.split] for record in self.at(fraction)]


@dataclass(frozen=True)
class Standing:
    """A row's uncertainty. None where the data is too little, or never varies."""

    spread: Spread
    interval: tuple[float, float] | None
    ties_with_best: bool | None


class Section:
    """The part of the board that one test set has: its rows, ranked, and its curves.

    It is superseded if a later run under its title had another test set.
    """

    def __init__(self, test_set: TestSet, rows: Sequence[Row], superseded: bool = False) -> None:
        self.test_set, self.rows, self.superseded = test_set, rows, superseded
        self.title = test_set.title
        if superseded:
            self.title += f", earlier test set {test_set.hash[:8]}"

        own = [row for row in rows if not row.bundled] or rows
        records = sorted((r for row in own for r in row.records), key=lambda r: r.stored_at)
        self.latest = records[-1]
        self.about = self.latest.spec.about
        self.suite: Mapping[str, Any] | None = self.about.get("suite")
        """The `name`, `description` and number of `datasets` of the suite that it is in."""
        self.remark: str = self.about.get("remark", "")
        on_test = (record for record in reversed(records) if "test" in record.scores)
        self.test_in_train = next((record.test_in_train for record in on_test), 0)

        # On all of train, a way of choosing sentences only repeats the system's own row.
        full = (row for row in rows if row.runs and row.age is None and not row.counts_tokens)
        self.ranked = sorted(full, key=lambda row: (-row.mean("f1"), row.name))
        scores = (item for row in self.ranked for item in row.runs[0].scores[row.split].items())
        self.types = sorted({kind for kind, score in scores if score.gold})

        # Bundled baselines add rows to a user's board, but no curves.
        curves = (row for row in rows if not row.bundled and row.is_curve)
        self.curves = sorted(curves, key=lambda row: row.name)
        self.current_curves = [row for row in self.curves if row.age != "earlier"]

    @cached_property
    def any_evaluation(self) -> Evaluation:
        """One run's counts by sentence. The gold counts are the same in all."""
        row = next(row for row in self.rows if row.fractions)
        return row.store.evaluations(row.at(row.fractions[0])[0])[row.split]

    def novel_f1(self, row: Row, fraction: float = 1.0) -> float | None:
        """F1 without the sentences that are in train. None if the latest run left out others."""
        runs = row.at(fraction)
        if any(run.test_in_train != self.test_in_train for run in runs):
            return None
        return fmean((run.novel or run.score()).f1 for run in runs)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Each ranked row's interval, and whether it can be told from the best after Holm."""
        best, *others = resampled = resample([row.evaluations() for row in self.ranked])
        p_values = holm([best.minus(other).p_value for other in others])
        ties: list[bool | None] = [best.enough_sentences or None]
        ties += [None if p_value is None else p_value > 1 - LEVEL for p_value in p_values]
        spreads = (found.spread for found in resampled)
        return {
            row.name: Standing(spread, mean_interval([spread]), tie)
            for row, spread, tie in zip(self.ranked, spreads, ties, strict=True)
        }


def current(sections: Iterable[Section]) -> list[Section]:
    """The sections that means and exports may use."""
    return [section for section in sections if not section.superseded]


def bundled_store() -> Store:
    """The published leaderboard: inside an installed package, and beside it in a clone."""
    package = Path(__file__).parents[2]
    installed = package / "published"
    return Store(installed if installed.is_dir() else package.parent / "leaderboard")


def sections_of(
    records: Iterable[Record], store: Store, bundled: bool = False, split: str = "test"
) -> list[Section]:
    """A section for each test set. Of those with one title, the latest supersedes the others."""
    grouped: defaultdict[TestSet, defaultdict[str, list[Record]]]
    grouped = defaultdict(lambda: defaultdict(list))
    for record in sorted(records, key=lambda record: record.stored_at, reverse=True):
        grouped[record.spec.test_set][record.spec.system].append(record)
    sections, titles = [], set()
    for test_set, by_name in grouped.items():
        rows = [
            r for name in sorted(by_name) for r in _rows_of(by_name[name], store, bundled, split)
        ]
        sections.append(Section(test_set, rows, superseded=test_set.title in titles))
        titles.add(test_set.title)
    return sorted(sections, key=lambda section: section.test_set.title.casefold())


def _rows_of(newest_first: Sequence[Record], store: Store, bundled: bool, split: str) -> list[Row]:
    """One system's rows. A row never mixes recipes, and holds each fraction and seed once.

    The latest recipe that ran on the whole train split has the system's name. Another stays, as
    a curve, as long as it has a fraction that no later one has.
    """
    by_recipe: defaultdict[str, dict[tuple[float, int], Record]] = defaultdict(dict)
    for record in newest_first:
        spec = record.spec
        # An import's recipe only hashes the name that it had then, which --rename may change.
        recipe = "" if spec.imported else spec.recipe
        by_recipe[recipe].setdefault((spec.fraction, spec.seed), record)
    recipes = [
        Row([*reversed(r.values())], store, bundled, split=split) for r in by_recipe.values()
    ]
    named = next((row for row in recipes if row.runs), recipes[0])
    rows: list[Row] = []
    for row in recipes:
        if row is not named:
            row.age = "earlier" if rows else "newer"
        if row is named or set(row.fractions).difference(*(later.fractions for later in rows)):
            rows.append(row)
    return rows


def has_a_row(record: Record) -> bool:
    """Whether a run is on the board, or would be if it had not been scored on dev alone."""
    return record.spec.listed or record.spec.options.get("split") == "dev"


def scored_on(records: Iterable[Record], split: str) -> list[Record]:
    """The records that make the tables of a split."""
    if split == "test":
        return [record for record in records if record.spec.listed]
    return [record for record in records if has_a_row(record) and split in record.scores]


def load_board(
    store: Store,
    baselines: bool = True,
    test_hashes: Collection[str] | None = None,
    split: str = "test",
) -> list[Section]:
    """The whole board, or the tables of some test sets."""
    sections = sections_of(scored_on(store.records(test_hashes), split), store, split=split)
    if not baselines:
        return sections
    hashes = {section.test_set.hash for section in sections}
    return with_baselines(sections, bundled_sections(hashes, split, with_curves=False))


def bundled_sections(
    test_hashes: Collection[str] | None, split: str = "test", with_curves: bool = True
) -> list[Section]:
    bundle = bundled_store()
    records = bundle.records(test_hashes, with_curves=with_curves)
    return sections_of(scored_on(records, split), bundle, True, split)


def with_baselines(sections: Iterable[Section], bundled: Sequence[Section]) -> list[Section]:
    return [reduce(_with_baselines, bundled, section) for section in sections]


def _with_baselines(ours: Section, theirs: Section) -> Section:
    same_data = ours.latest.spec.data_hash == theirs.latest.spec.data_hash
    if not same_data or ours.test_set.strict != theirs.test_set.strict:
        return ours
    taken = {row.name for row in ours.ranked}
    baselines = [row for row in theirs.ranked if row.name not in taken]
    # A look-up by name takes the last row, which must be the user's.
    return Section(ours.test_set, [*baselines, *ours.rows], ours.superseded)
