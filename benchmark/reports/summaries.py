"""F1 across the datasets of a family, with a mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean

from benchmark.evaluation.significance import mean_interval
from benchmark.reports.board import Section
from benchmark.reports.corpora import family_of, repeats_among
from benchmark.reports.outlines import Entry, Outline, outlines_of
from benchmark.reports.tables import MISSING, Table, interval, percent

OTHERS = ""
"""The name of the family of all datasets that are in no large one."""

_SMALLEST_FAMILY = 3


class Family:
    """The tables of a set of datasets, such as `masakhaner`, with one for each corpus."""

    def __init__(self, name: str, tables: Sequence[Outline]) -> None:
        repeats = repeats_among([table.origin for table in tables])
        self.name = name
        self.members = [table for table in tables if table.origin not in repeats]
        self.left_out = [table.test_set.title for table in tables if table.origin in repeats]
        self.columns = [table.test_set.title.removeprefix(f"{name}:") for table in self.members]
        self.title = f"F1 across {name or 'datasets'}"

    def entries(self, system: str) -> list[Entry]:
        return [table.entries[system] for table in self.members]

    @cached_property
    def means(self) -> dict[str, float]:
        """The mean F1 of each system that has a row in every table, from the best down."""
        complete = set.intersection(*(set(table.entries) for table in self.members))
        means = {name: fmean(e.spread.f1 for e in self.entries(name)) for name in complete}
        return dict(sorted(means.items(), key=lambda item: (-item[1], item[0])))

    def cells(self, system: str) -> list[str]:
        """A system's F1 on each dataset, its mean, and the mean's interval."""
        found = (table.entries.get(system) for table in self.members)
        cells = [percent(entry.spread.f1, 1) if entry else MISSING for entry in found]
        if system not in self.means:
            return [*cells, MISSING, MISSING]
        bounds = mean_interval([entry.spread for entry in self.entries(system)])
        return [*cells, percent(self.means[system]), interval(bounds)]

    @property
    def header(self) -> list[str]:
        return ["System", *self.columns, "Mean", "95% interval"]

    @property
    def notes(self) -> list[str]:
        if not self.left_out:
            return []
        return [f"Each corpus counts once, which leaves out: {'; '.join(self.left_out)}."]

    def summary(self) -> Table | None:
        """All its systems, complete or not. None for a single corpus."""
        if len(self.members) == 1:
            return None
        names = {name for table in self.members for name in table.entries}
        incomplete = sorted(names - self.means.keys())
        rows = [[name, *self.cells(name)] for name in [*self.means, *incomplete]]
        notes = ["Only complete rows have a mean."] if incomplete else []
        return Table(self.title, self.header, rows, [*notes, *self.notes])


def families(outlines: Sequence[Outline]) -> list[Family]:
    """Each large family, and then one of the other datasets."""
    sizes = Counter({o.test_set.dataset: family_of(o.test_set) for o in outlines}.values())
    large = {family for family, size in sizes.items() if size >= _SMALLEST_FAMILY} - {"own", "hf"}
    tables = defaultdict(list)
    for outline in outlines:
        family = family_of(outline.test_set)
        tables[family if family in large else OTHERS].append(outline)
    return [Family(name, tables[name]) for name in [*sorted(large), OTHERS] if name in tables]


def summaries(sections: Sequence[Section]) -> Iterator[Table]:
    return filter(None, (family.summary() for family in families(outlines_of(sections))))
