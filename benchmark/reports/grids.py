"""The figures of a paper's table: systems by datasets, by types, or by amounts of train."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from benchmark.evaluation.significance import (
    Resampled,
    holm,
    mean_difference,
    mean_interval,
    resample,
)
from benchmark.reports.lineups import WHOLE_TRAIN, Lineup, points_of, short_titles, too_few
from benchmark.reports.tables import MEASURES


@dataclass(frozen=True)
class Cell:
    """One system's score, from 0 to 1: a mean over seeds, and perhaps over datasets."""

    score: float
    sd: float | None
    """Over seeds."""
    low: float | None = None
    high: float | None = None
    difference: float | None = None
    """From the baseline."""
    difference_low: float | None = None
    difference_high: float | None = None
    p_value: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Cell]
    """One for each system."""


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Column]
    total: Column | None
    """The column that sums the others up."""
    subject: str = ""
    """What the columns are, for the title."""
    notes: Sequence[str] = ()


def _cell(by_dataset: Sequence[Sequence[float]]) -> Cell:
    """From a system's scores by dataset and seed."""
    by_seed = [fmean(one_seed) for one_seed in zip(*by_dataset, strict=False)]
    return Cell(fmean(map(fmean, by_dataset)), stdev(by_seed) if len(by_seed) > 1 else None)


def _tested(name: str, by_dataset: Sequence[Sequence[Resampled]], baseline: int | None) -> Column:
    """A column with intervals and tests, from the runs by dataset and system."""
    systems, cells = list(zip(*by_dataset, strict=True)), []
    for index, system in enumerate(systems):
        low, high = mean_interval([found.spread for found in system]) or (None, None)
        cell = replace(_cell([found.by_seed for found in system]), low=low, high=high)
        if baseline is not None and index != baseline:
            gain = mean_difference(system, systems[baseline])
            low, high = gain.interval or (None, None)
            cell = replace(cell, difference=gain.value, p_value=gain.p_value)
            cell = replace(cell, difference_low=low, difference_high=high)
        cells.append(cell)
    return Column(name, cells)


def _corrected(columns: Sequence[Column]) -> list[Column]:
    """The columns with Holm's correction over all their tests."""
    adjusted = iter(holm([cell.p_value for column in columns for cell in column.cells]))
    return [
        Column(c.name, [replace(one, p_holm=next(adjusted)) for one in c.cells]) for c in columns
    ]


def _total(name: str, by_dataset: Sequence[Sequence[Resampled]], baseline: int | None) -> Column:
    return _corrected([_tested(name, by_dataset, baseline)])[0]


def _on_whole_train(lineups: Sequence[Lineup]) -> list[list[Resampled]]:
    return [resample([row.evaluations() for row in lineup.rows]) for lineup in lineups]


def by_dataset(lineups: Sequence[Lineup], baseline: int | None) -> Grid:
    """A single dataset has columns for precision and recall instead, unless it has a baseline."""
    runs, notes = _on_whole_train(lineups), too_few(lineups)
    if len(lineups) == 1:
        columns = [
            Column(MEASURES[measure], [_cell([row.values(measure)]) for row in lineups[0].rows])
            for measure in ("precision", "recall")
            if baseline is None
        ]
        return Grid(columns, _total("F1", runs, baseline), notes=notes)
    pairs = zip(short_titles(lineups), runs, strict=True)
    columns = _corrected([_tested(title, [one], baseline) for title, one in pairs])
    return Grid(columns, _total("Mean", runs, baseline), notes=notes)


def by_type(lineups: Sequence[Lineup], baseline: int | None) -> Grid:
    """Runs keep no counts by both sentence and type, so a type has no interval and no test."""
    columns, notes = [], too_few(lineups)
    for kind in sorted({kind for lineup in lineups for kind in lineup.section.types}):
        having = [lineup for lineup in lineups if kind in lineup.section.types]
        systems = zip(*(lineup.rows for lineup in having), strict=True)
        cells = [_cell([row.values_of_type(kind) for row in rows]) for rows in systems]
        if baseline is not None:
            base = cells[baseline]
            cells = [c if c is base else replace(c, difference=c.score - base.score) for c in cells]
        columns.append(Column(kind, cells))
        if len(having) < len(lineups):
            notes.append(f"{kind} is in {len(having)} of the datasets, and a mean over those.")
    if baseline is not None:
        notes.append("Single types are not tested.")
    return Grid(columns, _total("All", _on_whole_train(lineups), baseline), "by type", notes)


def by_share(
    lineups: Sequence[Lineup], baseline: int | None, points: Sequence[float], by_size: bool
) -> Grid:
    """A column for each point: a fraction, or with `by_size` a number of sentences."""
    columns = []
    for point in points:
        runs = [
            resample([row.evaluations(points_of(row, by_size)[point]) for row in lineup.rows])
            for lineup in lineups
        ]
        size = "All" if point == WHOLE_TRAIN else f"{point:,.0f}"
        columns.append(_tested(size if by_size else f"{100 * point:g}%", runs, baseline))
    subject, notes = "by training sentences" if by_size else "by share of train", too_few(lineups)
    of_tokens = {row.counts_tokens for lineup in lineups for row in lineup.rows}
    if of_tokens == {True} and not by_size:
        subject = "by share of train's tokens"
    elif True in of_tokens and not by_size:
        notes.append("A share counts tokens where sentences were selected, and else sentences.")
    return Grid(_corrected(columns), None, subject, notes)
