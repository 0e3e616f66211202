"""`compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.api.selection import DatasetNames, Fraction, Split, SystemName, row_finder
from benchmark.evaluation.significance import (
    DEFAULT_RESAMPLES,
    LEVEL,
    Resampled,
    holm,
    mean_difference,
    resample,
)
from benchmark.experiments.planning.points import parse_fraction
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.reports.render.tables import FEW, Block, Table, interval, listed, p_value, percent
from benchmark.reports.rows.finder import require_points
from benchmark.reports.rows.lineups import (
    Lineup,
    caveats,
    groups_of,
    is_summed_up,
    title_of,
    too_few,
)
from benchmark.store.results import Store

_ABOUT_THE_MEAN = "The mean is about these datasets. It says nothing of others."

Resamples = Annotated[
    int | None, Option("Of the test sentences. Default: 2000.", "N", limits=(100, 10**6))
]


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """A paired test of the systems `a` and `b`. Over several datasets, it is of their means."""

    a: str
    b: str
    dataset: str
    f1: tuple[float, float]
    seeds: tuple[int, int]
    """Over several datasets, the fewest."""
    difference: float
    """Mean F1 of A less that of B."""
    interval: tuple[float, float] | None
    """None, like `p_value`, where the data is too little or the difference never varies."""
    p_value: float | None
    notes: list[str] = field(default_factory=list)
    datasets: list["Comparison"] = field(default_factory=list)
    """The test on each dataset alone, if there are several."""
    scripts: list["Comparison"] = field(default_factory=list)
    """The test on the datasets of each script, if there are too many to show each."""

    @classmethod
    def of(cls, a: str, b: str, title: str, runs: Sequence[Sequence[Resampled]]) -> "Comparison":
        """`runs` has the two systems' for each dataset."""
        first, second = sides = list(zip(*runs, strict=True))
        f1_a, f1_b = (fmean(fmean(one.by_seed) for one in side) for side in sides)
        seeds_a, seeds_b = (min(len(one.by_seed) for one in side) for side in sides)
        found = mean_difference(first, second)
        test = found.value, found.interval, found.p_value
        return cls(a, b, title, (f1_a, f1_b), (seeds_a, seeds_b), *test)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each dataset, and then one for their mean."""
        low, high = self.interval or (None, None)
        row = {"dataset": "Mean" if self.datasets else self.dataset, "a": self.a, "b": self.b}
        scores = {"f1_a": self.f1[0], "f1_b": self.f1[1], "difference": self.difference}
        test = {"low": low, "high": high, "p_value": self.p_value}
        return [*(one.rows[0] for one in self.datasets), {**row, **scores, **test}]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        sides = zip((self.a, self.b), self.f1, self.seeds, strict=True)
        rows = [[name, percent(f1), str(seeds)] for name, f1, seeds in sides]
        tables = [Table(self.dataset, ["System", "F1", "Seeds"], rows)]
        difference = f"Difference {100 * self.difference:+.2f} F1"
        if self.datasets:
            tables, difference = [self._by_part()], f"Mean {difference.replace('D', 'd')}"
        if self.interval is None or self.p_value is None:
            return [*tables, f"{difference}.", *self.notes]
        better, worse = (self.a, self.b) if self.difference > 0 else (self.b, self.a)
        separated = self.interval[0] > 0 or self.interval[1] < 0
        verdict = f"{better} is better than {worse}" if separated else "They cannot be told apart"
        chance = (
            f"p = {self.p_value:.2g}" if self.p_value else "p < 0.001"
        )  # Too small for a float.
        return [
            *tables,
            f"{difference}, 95% interval {interval(self.interval, '+')}, {chance}.",
            verdict + (f" on average. {_ABOUT_THE_MEAN}" if self.datasets else "."),
            *self.notes,
        ]

    def _by_part(self) -> Table:
        def cells(name: str, one: Comparison) -> list[str]:
            test = f"{100 * one.difference:+.2f}", interval(one.interval, "+"), p_value(one.p_value)
            return [name, *map(percent, one.f1), *test]

        parts, kind = (self.scripts, "script") if self.scripts else (self.datasets, "dataset")
        rows = [[*cells(one.dataset, one), p_value(p)] for one, p in _with_holm(parts)]
        header = [kind.capitalize(), "A", "B", "A - B", "95% interval", "p", "Holm p"]
        notes = [f"A is {self.a}, and B is {self.b}. Holm p allows for testing every {kind}."]
        if self.scripts:
            notes += [self._lead("A", 1), self._lead("B", -1)]
        return Table(f"F1 on {self.dataset}", header, [*rows, [*cells("Mean", self), ""]], notes)

    def _lead(self, side: str, sign: int) -> str:
        """The datasets on which one side is ahead, from its largest lead down."""
        ahead = [(one, p) for one, p in _with_holm(self.datasets) if sign * one.difference > 0]
        ahead.sort(key=lambda pair: -abs(pair[0].difference))
        clear = sum(p is not None and p < 1 - LEVEL for _, p in ahead)
        leads = [f"{one.dataset} {percent(abs(one.difference), 1)}" for one, _ in ahead]
        if not ahead:
            return f"{side} is ahead on no dataset."
        return (
            f"{side} is ahead on {len(ahead)} dataset(s), {clear} of them with Holm p < 0.05: "
            f"{listed(leads, most=FEW)}."
        )


def _with_holm(parts: Sequence[Comparison]) -> Iterator[tuple[Comparison, float | None]]:
    return zip(parts, holm([one.p_value for one in parts]), strict=True)


@command
def compare(
    a: SystemName,
    b: SystemName,
    dataset: DatasetNames,
    *,
    split: Split = "test",
    fraction: Fraction = "1",
    resamples: Resamples = None,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Test whether A is really better than B, on one dataset or on average over several.

    Example: bench compare crf:CF+transfer crf --dataset masakhaner:all

    `SYSTEM@DATASET` is a system that ran on another dataset with the same test set.
    `--fraction 0` is the point of `--sizes 0`.
    """
    store, share = Store(out), 0.0 if fraction in (0, "0", "0%") else parse_fraction(fraction)
    with store.held():
        finder = row_finder(store, dataset, Options(options), split)
        a, b = finder.name(a), finder.name(b)
        lineups = finder.lineups([a, b], lambda row: bool(row.at(share)), len(finder.sources) == 1)
        require_points(finder, lineups, [share])
        runs = [
            resample(
                [row.evaluations(share) for row in lineup.rows], resamples or DEFAULT_RESAMPLES
            )
            for lineup in lineups
        ]
        few = too_few(lineups)
    whole = Comparison.of(a, b, title_of(lineups), runs)
    notes = [*few, *_comparison_notes(lineups, share), *caveats(lineups, fraction=share)]
    if whole.p_value is None and not few:
        notes.insert(0, "The difference never varies, so it has no interval and no verdict.")
    if len(lineups) == 1:
        return replace(whole, notes=notes)
    pairs = zip(lineups, runs, strict=True)
    each = [Comparison.of(a, b, lineup.section.title, [pair]) for lineup, pair in pairs]
    scripts = [
        Comparison.of(a, b, group.title, group.among(runs))
        for group in (groups_of(lineups) if is_summed_up(lineups) else ())
    ]
    return replace(whole, notes=notes, datasets=each, scripts=scripts)


def _comparison_notes(lineups: Sequence[Lineup], fraction: float) -> Iterator[str]:
    identical = []
    for lineup in lineups:
        where = f" on {lineup.section.title}" if len(lineups) > 1 else ""
        a, b = ({run.predictions_hash for run in row.at(fraction)} for row in lineup.rows)
        if a == b and lineup.rows[0].split == "test":
            identical.append(lineup.section.title)
        for row in lineup.section.rows:
            if row.age == "newer" and row.spec.system in lineup.names and row not in lineup.rows:
                yield f"{row.name} is not compared{where}. To do so, give it and its --fraction."
    if identical:
        where = f" on {listed(identical)}" if len(lineups) > 1 else ""
        yield f"Their predictions{where} are identical."
