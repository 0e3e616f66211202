"""F1 across the datasets of a family, and the table and figure that a large board opens with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from benchmark.evaluation.significance import mean_interval
from benchmark.reports.render.figures import legend, wrapped, write_figure
from benchmark.reports.render.styles import Style, styles_of
from benchmark.reports.render.tables import MISSING, Table, interval, listed, percent, seconds
from benchmark.reports.rows.lineups import Group, overlap_note
from benchmark.reports.rows.means import (
    Outline,
    RowOutline,
    doubts,
    family_of,
    repeats_among,
    why_no_mean,
)
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure


OTHERS = ""
"""The name of the family of all datasets that are in no large one."""

_SMALLEST_FAMILY = 3

FIGURE_DESCRIPTION = "Mean F1 against training time"

_MOST_IN_THE_FIGURE = 11
_USES_NOTE = (
    "Rows may use more than their train split, such as other languages' labels or neighbouring "
    "sentences. The family's page says what each one used."
)
_TIME_NOTE = (
    "Train s is the mean time for one dataset: the seconds of feature extraction and fitting in "
    "one run, and after a + those of the helpers that all its runs share, such as the POS tagger "
    "and transfer. The time that a pretrained encoder takes to encode the text is not in it."
)


@dataclass(frozen=True)
class Mean:
    """A system at one amount of train, with its row on each dataset."""

    system: str
    rows: Sequence[RowOutline]

    @property
    def sentences(self) -> int:
        return round(fmean(row.sentences or 0 for row in self.rows))

    @property
    def seeds(self) -> int:
        return min(len(row.spread.by_seed) for row in self.rows)

    @property
    def f1(self) -> float:
        return fmean(row.spread.f1 for row in self.rows)

    @property
    def interval(self) -> tuple[float, float] | None:
        return mean_interval([row.spread for row in self.rows])

    @property
    def bundled(self) -> bool:
        return any(row.bundled for row in self.rows)

    @property
    def train_seconds(self) -> float | None:
        """Of one run, if all were timed."""
        own = [row.train_seconds for row in self.rows if row.train_seconds is not None]
        return fmean(own) if len(own) == len(self.rows) else None

    @property
    def helper_seconds(self) -> float:
        return fmean(row.helper_seconds for row in self.rows)

    def within(self, group: Group) -> "Mean":
        return Mean(self.system, group.among(self.rows))


def _shared_points(curves: Sequence[Sequence[RowOutline]]) -> Iterator[list[RowOutline]]:
    """The points that every dataset's curve has: by number of sentences, or else by share."""
    for point in curves[0]:
        for amount in ("sentences", "fraction"):
            wanted = getattr(point, amount)
            found = [[one for one in curve if getattr(one, amount) == wanted] for curve in curves]
            if all(found):
                yield [alike[-1] for alike in found]
                break


class Family:
    """The tables of a set of datasets, such as `masakhaner`, with one for each corpus."""

    def __init__(self, name: str, tables: Sequence[Outline], split: str = "test") -> None:
        repeats = repeats_among(tables)
        self.name, self.split = name, split
        self.members = [table for table in tables if table not in repeats]
        self.left_out = [table.test_set.title for table in tables if table in repeats]
        self.columns = [table.test_set.title.removeprefix(f"{name}:") for table in self.members]
        self.title = f"F1 across {name or 'datasets'}"
        self.suite = next((table.suite for table in tables if table.suite), None)
        self.incomplete: dict[str, int] = {}
        """The systems that lack a dataset at every amount of train, with the number they have."""
        self._no_mean: list[str] = []
        names = sorted({name for table in self.members for name in table.points})
        self.curves = sorted(filter(None, map(self._curve, names)), key=lambda c: -c[-1].f1)
        """Each system's means, from its fewest sentences up. The best system is first."""
        self.means = [curve[-1] for curve in self.curves]

    def _curve(self, name: str) -> list[Mean]:
        curves = [table.points.get(name, ()) for table in self.members]
        if not (points := list(_shared_points(curves))):
            self.incomplete[name] = sum(map(bool, curves))
            return []
        if reason := why_no_mean(
            name, dict(zip(self.members, points[-1], strict=True)), self.split
        ):
            self._no_mean.append(f"No mean: {reason}")
            return []
        return [Mean(name, rows) for rows in points]

    def cells(self, system: str, mean: Mean | None) -> list[str]:
        """A system's name, its F1 on each dataset, its mean, and the mean's interval."""
        found = (table.rows.get(system) for table in self.members)
        cells = [percent(row.spread.f1, 1) if row else MISSING for row in found]
        total = [percent(mean.f1), interval(mean.interval)] if mean else [MISSING, MISSING]
        return [system, *cells, *total]

    @property
    def header(self) -> list[str]:
        return ["System", *self.columns, "Mean", "95% interval"]

    @property
    def notes(self) -> list[str]:
        notes = [*self._no_mean]
        for mean in self.means:
            notes += doubts(mean.system, [row.setup.system for row in mean.rows])
        if self.left_out:
            left_out = listed(self.left_out, "; ")
            notes.append(f"Each corpus counts once, which leaves out: {left_out}.")
        counts = dict(zip(self.columns, (t.test_in_train for t in self.members), strict=True))
        if any(counts.values()):
            notes.append(f"{overlap_note(counts)} Each dataset's table has F1 without them.")
        return notes

    def summary(self) -> Table | None:
        """All its systems, complete or not. None for a single corpus, and for a suite."""
        if len(self.members) == 1 or self.suite:
            return None
        means = {mean.system: mean for mean in self.means}
        without_mean = sorted({name for t in self.members for name in t.rows} - means.keys())
        rows = [self.cells(name, means.get(name)) for name in [*means, *without_mean]]
        notes = ["Only complete rows have a mean."] if self.incomplete else []
        return Table(self.title, self.header, rows, [*notes, *self.notes])


def families(outlines: Sequence[Outline], split: str = "test") -> list[Family]:
    """Each suite or family of several corpora, and then one of the other datasets."""
    sizes = Counter({o.test_set.dataset: family_of(o.test_set) for o in outlines}.values())
    large = {family for family, size in sizes.items() if size >= _SMALLEST_FAMILY} - {"own", "hf"}
    large |= {family_of(outline.test_set) for outline in outlines if outline.suite}
    tables = defaultdict(list)
    for outline in outlines:
        family = family_of(outline.test_set)
        tables[family if family in large else OTHERS].append(outline)
    return [
        Family(name, tables[name], split) for name in [*sorted(large), OTHERS] if name in tables
    ]


def fullest(families: Sequence[Family]) -> Family | None:
    """The named family whose complete rows hold the most scores, if any has such rows."""
    named = [f for f in families if f.name != OTHERS and not f.suite]
    named = [family for family in named if len(family.members) > 1 and family.means]
    return max(named, key=lambda family: len(family.means) * len(family.members), default=None)


def _published(family: Family) -> dict[tuple[str, str], list[float]]:
    """F1 on each dataset, by system and source, of those that were published for all of them."""
    found = defaultdict(list)
    for table in family.members:
        for name, f1 in {(s["system"], s["source"]): s["f1"] for s in table.published}.items():
            found[name].append(f1)
    complete = (item for item in found.items() if len(item[1]) == len(family.members))
    return dict(sorted(complete, key=lambda item: -fmean(item[1])))


def full_table(family: Family) -> Table:
    rows = [
        [*family.cells(mean.system, mean), seconds(mean.train_seconds, mean.helper_seconds)]
        for mean in family.means
    ]
    rows = [["" if cell == MISSING else cell for cell in row] for row in rows]
    notes = [*family.notes, _USES_NOTE, _TIME_NOTE]
    if bundled := [mean.system for mean in family.means if mean.bundled]:
        notes.append(f"Bundled baselines, timed on another machine: {'; '.join(bundled)}.")
    published = _published(family)
    for (system, _), f1 in published.items():
        cells = (percent(value, 1) for value in f1)
        rows.append([f"{system} (published)", *cells, percent(fmean(f1)), "", ""])
    if sources := "; ".join(dict.fromkeys(source for _, source in published)):
        notes.append(f"Published rows were not scored or timed here. They are from {sources}.")
    return Table(family.title, [*family.header, "Train s"], rows, notes)


def write_time_plot(files: OwnedFiles, name: str, family: Family) -> Path | None:
    """None if no complete row was timed."""
    timed = [mean for mean in family.means if mean.train_seconds]
    if not timed:
        return None
    title = f"{family.name}, {len(family.members)} datasets"
    if len(timed) > _MOST_IN_THE_FIGURE:
        timed = timed[:_MOST_IN_THE_FIGURE]
        title += f": the best {len(timed)} systems"
    published = [(system, fmean(f1)) for (system, _), f1 in _published(family).items()]
    styles = styles_of(files.root, [one.system for one in timed])
    draw = partial(_draw_times, title, timed, styles, published)
    return write_figure(files, name, repr(draw.args), draw)


def _draw_times(
    title: str,
    systems: Sequence[Mean],
    styles: Sequence[Style],
    published: Sequence[tuple[str, float]],
    figure: "Figure",
) -> None:
    """A point for each system, and a level line for each published F1."""
    names = [wrapped(one.system, 90) for one in systems]
    columns = max(1, min(3, 95 // (max(map(len, names)) + 6)))
    figure.set_size_inches(8.5, 4.8 + 0.24 * (len(names) / columns + "".join(names).count("\n")))
    axes = figure.subplots()
    points = []
    for one, style in zip(systems, styles, strict=True):
        f1, own = 100 * one.f1, one.train_seconds or 0
        times = [own, own + one.helper_seconds]
        axes.plot(times, [f1, f1], color=style.colour, lw=1.2, marker="|", markevery=[1])
        points += axes.plot(own, f1, markersize=8, ls="", **style.line)
    for system, f1 in published:
        axes.axhline(100 * f1, color="0.45", lw=0.8, ls="--", zorder=0)
        name, place = f"{wrapped(system, 60)} (published)", axes.get_yaxis_transform()
        axes.text(0.01, 100 * f1, name, transform=place, va="bottom", color="0.3", size=8.5)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(which="minor", labelbottom=False)
    axes.set_xlabel("Seconds to train on one dataset. A line adds the helpers that all runs share.")
    axes.set_ylabel("Mean test F1")
    axes.set_title(wrapped(title, 80), size=11)
    axes.grid(axis="x", alpha=0.25)
    legend(figure, points, names, columns)
