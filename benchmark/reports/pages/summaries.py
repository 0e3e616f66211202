"""F1 across the datasets of a family, and the table and figure that a large board opens with."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from benchmark.evaluation.significance import mean_interval
from benchmark.reports.render.figures import legend, wrapped, write_figure
from benchmark.reports.render.styles import Style, styles_of
from benchmark.reports.render.tables import MISSING, Table, interval, listed, percent, seconds
from benchmark.reports.rows.lineups import overlap_note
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


class Family:
    """The tables of a set of datasets, such as `masakhaner`, with one for each corpus."""

    def __init__(self, name: str, tables: Sequence[Outline]) -> None:
        repeats = repeats_among(tables)
        self.name = name
        self.members = [table for table in tables if table not in repeats]
        self.left_out = [table.test_set.title for table in tables if table in repeats]
        self.columns = [table.test_set.title.removeprefix(f"{name}:") for table in self.members]
        self.title = f"F1 across {name or 'datasets'}"
        self.is_suite = any(table.suite for table in tables)

    def rows_of(self, system: str) -> list[RowOutline]:
        return [table.rows[system] for table in self.members]

    @cached_property
    def _reasons(self) -> dict[str, str | None]:
        """For each name with a row in every table, why it has no mean, if it has none."""
        complete = set.intersection(*(set(table.rows) for table in self.members))
        return {
            name: why_no_mean(name, {table: table.rows[name] for table in self.members})
            for name in sorted(complete)
        }

    @cached_property
    def means(self) -> dict[str, float]:
        """The mean F1 of each system that may have one, from the best down."""
        names = (name for name, reason in self._reasons.items() if not reason)
        means = {name: fmean(row.spread.f1 for row in self.rows_of(name)) for name in names}
        return dict(sorted(means.items(), key=lambda item: (-item[1], item[0])))

    def cells(self, system: str) -> list[str]:
        """A system's F1 on each dataset, its mean, and the mean's interval."""
        found = (table.rows.get(system) for table in self.members)
        cells = [percent(row.spread.f1, 1) if row else MISSING for row in found]
        if system not in self.means:
            return [*cells, MISSING, MISSING]
        bounds = mean_interval([row.spread for row in self.rows_of(system)])
        return [*cells, percent(self.means[system]), interval(bounds)]

    @property
    def header(self) -> list[str]:
        return ["System", *self.columns, "Mean", "95% interval"]

    @property
    def notes(self) -> list[str]:
        notes = [f"No mean: {reason}" for reason in self._reasons.values() if reason]
        for name in self.means:
            notes += doubts(name, [row.setup.system for row in self.rows_of(name)])
        return notes + self.data_notes

    @property
    def data_notes(self) -> list[str]:
        notes = []
        if self.left_out:
            left_out = listed(self.left_out, "; ")
            notes.append(f"Each corpus counts once, which leaves out: {left_out}.")
        counts = dict(zip(self.columns, (t.test_in_train for t in self.members), strict=True))
        if any(counts.values()):
            notes.append(f"{overlap_note(counts)} Each dataset's table has F1 without them.")
        return notes

    def summary(self) -> Table | None:
        """All its systems, complete or not. None for a single corpus, and for a suite."""
        if len(self.members) == 1 or self.is_suite:
            return None
        names = {name for table in self.members for name in table.rows}
        without_mean = sorted(names - self.means.keys())
        rows = [[name, *self.cells(name)] for name in [*self.means, *without_mean]]
        notes = ["Only complete rows have a mean."] if names - self._reasons.keys() else []
        return Table(self.title, self.header, rows, [*notes, *self.notes])


def families(outlines: Sequence[Outline]) -> list[Family]:
    """Each suite or family of several corpora, and then one of the other datasets."""
    sizes = Counter({o.test_set.dataset: family_of(o.test_set) for o in outlines}.values())
    large = {family for family, size in sizes.items() if size >= _SMALLEST_FAMILY} - {"own", "hf"}
    large |= {family_of(outline.test_set) for outline in outlines if outline.suite}
    tables = defaultdict(list)
    for outline in outlines:
        family = family_of(outline.test_set)
        tables[family if family in large else OTHERS].append(outline)
    return [Family(name, tables[name]) for name in [*sorted(large), OTHERS] if name in tables]


def fullest(families: Sequence[Family]) -> Family | None:
    """The named family whose complete rows hold the most scores, if any has such rows."""
    named = [f for f in families if f.name != OTHERS and not f.is_suite]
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


def _times(family: Family, system: str) -> tuple[float | None, float]:
    """The mean seconds of one run, if all are known, and those of its helpers."""
    rows = family.rows_of(system)
    own = [row.train_seconds for row in rows if row.train_seconds is not None]
    return fmean(own) if len(own) == len(rows) else None, fmean(row.helper_seconds for row in rows)


def full_table(family: Family) -> Table:
    rows = [[name, *family.cells(name), seconds(*_times(family, name))] for name in family.means]
    rows = [["" if cell == MISSING else cell for cell in row] for row in rows]
    notes = [*family.notes, _USES_NOTE, _TIME_NOTE]
    if bundled := [n for n in family.means if any(row.bundled for row in family.rows_of(n))]:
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
    times = {system: _times(family, system) for system in family.means}
    timed = [Timed(s, family.means[s], own, helpers) for s, (own, helpers) in times.items() if own]
    if not timed:
        return None
    title = f"{family.name}, {len(family.members)} datasets"
    if len(timed) > _MOST_IN_THE_FIGURE:
        timed = timed[:_MOST_IN_THE_FIGURE]
        title += f": the best {len(timed)} systems"
    published = [(system, fmean(f1)) for (system, _), f1 in _published(family).items()]
    styles = styles_of(files.root, [one.system for one in timed])
    data = title, timed, styles, published
    return write_figure(files, name, data, partial(draw_times, *data))


class Timed(NamedTuple):
    """A system's point in the figure of F1 against training time."""

    system: str
    f1: float
    seconds: float
    helper_seconds: float


def draw_times(
    title: str,
    systems: Sequence[Timed],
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
        f1, in_all = 100 * one.f1, one.seconds + one.helper_seconds
        axes.plot(
            [one.seconds, in_all], [f1, f1], color=style.colour, lw=1.2, marker="|", markevery=[1]
        )
        points += axes.plot(one.seconds, f1, markersize=8, ls="", **style.line)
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
