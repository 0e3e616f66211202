"""What `compare` returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from benchmark.api.report import Report
from benchmark.evaluation.significance import Resampled, holm, mean_difference
from benchmark.reports.tables import Block, Table, interval, p_value, percent

_ABOUT_THE_MEAN = "The mean is about these datasets. It says nothing of others."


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
            tables, difference = [self._by_dataset()], f"Mean {difference.replace('D', 'd')}"
        if self.interval is None or self.p_value is None:
            return [*tables, f"{difference}.", *self.notes]
        better, worse = (self.a, self.b) if self.difference > 0 else (self.b, self.a)
        separated = self.interval[0] > 0 or self.interval[1] < 0
        verdict = f"{better} is better than {worse}" if separated else "They cannot be told apart"
        return [
            *tables,
            f"{difference}, 95% interval {interval(self.interval, '+')}, p = {self.p_value:.2g}.",
            verdict + (f" on average. {_ABOUT_THE_MEAN}" if self.datasets else "."),
            *self.notes,
        ]

    def _by_dataset(self) -> Table:
        def cells(name: str, one: Comparison) -> list[str]:
            test = f"{100 * one.difference:+.2f}", interval(one.interval, "+"), p_value(one.p_value)
            return [name, *map(percent, one.f1), *test]

        corrected = zip(self.datasets, holm([one.p_value for one in self.datasets]), strict=True)
        rows = [[*cells(one.dataset, one), p_value(p)] for one, p in corrected]
        header = ["Dataset", "A", "B", "A - B", "95% interval", "p", "Holm p"]
        notes = [f"A is {self.a}, and B is {self.b}. Holm p allows for testing every dataset."]
        return Table(f"F1 on {self.dataset}", header, [*rows, [*cells("Mean", self), ""]], notes)
