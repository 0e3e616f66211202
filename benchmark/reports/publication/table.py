"""A table for a user's paper: systems by datasets, by types, or by amounts of train."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from benchmark.evaluation.significance import (
    LEVEL,
    Resampled,
    holm,
    mean_difference,
    mean_interval,
    resample,
)
from benchmark.reports.render.tables import (
    MEASURES,
    MISSING,
    Starred,
    Strong,
    Table,
    interval,
    p_value,
    percent,
)
from benchmark.reports.rows.lineups import (
    WHOLE_TRAIN,
    Lineup,
    caveats,
    groups_of,
    points_of,
    short_titles,
    title_of,
    too_few,
)

_MOST_COLUMNS_OF_A_NARROW_TABLE = 3


@dataclass(frozen=True)
class GridCell:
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
class GridColumn:
    """A dataset, a type or an amount of train, with the systems' scores."""

    name: str
    cells: Sequence[GridCell]
    """One for each system."""


@dataclass(frozen=True)
class Grid:
    """The figures of a table, before they are labelled and rounded."""

    columns: Sequence[GridColumn]
    total: GridColumn | None
    """The column that sums the others up."""
    subject: str = ""
    """What the columns are, for the title."""
    notes: Sequence[str] = ()


def _cell(by_dataset: Sequence[Sequence[float]]) -> GridCell:
    """From a system's scores by dataset and seed."""
    by_seed = [fmean(one_seed) for one_seed in zip(*by_dataset, strict=False)]
    return GridCell(fmean(map(fmean, by_dataset)), stdev(by_seed) if len(by_seed) > 1 else None)


def _tested(
    name: str, by_dataset: Sequence[Sequence[Resampled]], baseline: int | None
) -> GridColumn:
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
    return GridColumn(name, cells)


def _corrected(columns: Sequence[GridColumn]) -> list[GridColumn]:
    """The columns with Holm's correction over all their tests."""
    adjusted = iter(holm([cell.p_value for column in columns for cell in column.cells]))
    return [
        GridColumn(c.name, [replace(one, p_holm=next(adjusted)) for one in c.cells])
        for c in columns
    ]


def _total(
    name: str, by_dataset: Sequence[Sequence[Resampled]], baseline: int | None
) -> GridColumn:
    return _corrected([_tested(name, by_dataset, baseline)])[0]


def _on_whole_train(lineups: Sequence[Lineup]) -> list[list[Resampled]]:
    return [resample([row.evaluations() for row in lineup.rows]) for lineup in lineups]


def grid_by_dataset(lineups: Sequence[Lineup], baseline: int | None) -> Grid:
    """A single dataset has columns for precision and recall instead, unless it has a baseline."""
    runs, notes = _on_whole_train(lineups), too_few(lineups)
    if len(lineups) == 1:
        columns = [
            GridColumn(MEASURES[measure], [_cell([row.values(measure)]) for row in lineups[0].rows])
            for measure in ("precision", "recall")
            if baseline is None
        ]
        return Grid(columns, _total("F1", runs, baseline), notes=notes)
    pairs = zip(short_titles(lineups), runs, strict=True)
    columns = _corrected([_tested(title, [one], baseline) for title, one in pairs])
    return Grid(columns, _total("Mean", runs, baseline), notes=notes)


def grid_by_script(lineups: Sequence[Lineup], baseline: int | None) -> Grid:
    """A column for each script, with the mean over its datasets."""
    runs, groups = _on_whole_train(lineups), groups_of(lineups)
    columns = _corrected([_tested(group.code, group.among(runs), baseline) for group in groups])
    notes = too_few(lineups)
    if groups:
        sizes = ", ".join(f"{g.code} {len(g.members)}" for g in groups if len(g.members) > 1)
        counted = f"Datasets: {sizes}, and else one." if sizes else "Each has one dataset."
        notes.insert(0, f"Columns are means by script (ISO 15924). {counted}")
    return Grid(columns, _total("Mean", runs, baseline), notes=notes)


def grid_by_type(lineups: Sequence[Lineup], baseline: int | None) -> Grid:
    """Runs keep no counts by both sentence and type, so a type has no interval and no test."""
    columns, notes = [], too_few(lineups)
    for kind in sorted({kind for lineup in lineups for kind in lineup.section.types}):
        having = [lineup for lineup in lineups if kind in lineup.section.types]
        systems = zip(*(lineup.rows for lineup in having), strict=True)
        cells = [_cell([row.values_of_type(kind) for row in rows]) for rows in systems]
        if baseline is not None:
            base = cells[baseline]
            cells = [c if c is base else replace(c, difference=c.score - base.score) for c in cells]
        columns.append(GridColumn(kind, cells))
        if len(having) < len(lineups):
            notes.append(f"{kind} is in {len(having)} of the datasets, and a mean over those.")
    if baseline is not None:
        notes.append("Single types are not tested.")
    return Grid(columns, _total("All", _on_whole_train(lineups), baseline), "by type", notes)


def grid_by_share(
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


@dataclass(frozen=True)
class PaperTable:
    """A grid as the user's paper shows it, and as CSV."""

    grid: Grid
    lineups: Sequence[Lineup]
    label: Callable[[str], str]
    """Gives the user's text for a system or a column."""
    baseline: int | None
    with_sd: bool

    @property
    def systems(self) -> Sequence[str]:
        return self.lineups[0].names

    @property
    def columns(self) -> list[GridColumn]:
        return [*self.grid.columns, *filter(None, [self.grid.total])]

    @property
    def _has_intervals(self) -> bool:
        """Only the plain table by dataset has room for an interval of each system's own score."""
        return self.baseline is None and not self.with_sd and not self.grid.subject

    @property
    def _is_wide(self) -> bool:
        """A wide table has room only for its total's difference, and not its score or interval."""
        return len(self.grid.columns) > _MOST_COLUMNS_OF_A_NARROW_TABLE

    @property
    def caveats(self) -> list[str]:
        return [*self.grid.notes, *caveats(self.lineups, self.label)]

    def table(self, caption: str | None) -> Table:
        columns = [("System", [*map(self.label, self.systems)])]
        columns += [(self.label(c.name), self._figures(c, True)) for c in self.grid.columns]
        if total := self.grid.total:
            columns += [
                (self.label(total.name), self._figures(total, self._is_wide)),
                *self._tests(total),
            ]
        split = self.lineups[0].rows[0].split.capitalize()
        title = f"{split} F1 on {self.label(title_of(self.lineups))} {self.grid.subject}".strip()
        return Table.by_columns(caption or title, columns, [*self._legend(), *self.caveats])

    def _figures(self, column: GridColumn, as_differences: bool) -> list[str]:
        best = percent(max(cell.score for cell in column.cells), 1)
        marks_best = self.baseline is None and len(column.cells) > 1
        figures = []
        for cell in column.cells:
            if as_differences and cell.difference is not None:
                figures.append(_difference(cell))
                continue
            score = percent(cell.score, 1)
            spread = f" ± {percent(cell.sd, 1)}" if self.with_sd and cell.sd is not None else ""
            figures.append(
                Strong(score + spread) if marks_best and score == best else score + spread
            )
        return figures

    def _tests(self, total: GridColumn) -> Iterator[tuple[str, list[str]]]:
        def bounds(low: float | None, high: float | None, sign: str = "") -> str:
            return MISSING if low is None or high is None else interval((low, high), sign)

        def against_baseline(text: Callable[[GridCell], str]) -> list[str]:
            return ["" if cell.difference is None else text(cell) for cell in total.cells]

        if self._has_intervals:
            yield "95% CI", [bounds(cell.low, cell.high) for cell in total.cells]
        if self.baseline is None:
            return
        if not self._is_wide:
            yield "Δ", against_baseline(_difference)
            yield (
                "95% CI",
                against_baseline(lambda c: bounds(c.difference_low, c.difference_high, "+")),
            )
        yield "p", against_baseline(lambda cell: p_value(cell.p_holm))

    def _legend(self) -> Iterator[str]:
        rows = [row for lineup in self.lineups for row in lineup.rows]
        counts = {
            len(row.at(fraction))
            for row in rows
            for fraction in ([1.0] if self.grid.total else row.fractions)
            if not row.is_certain(fraction)
        }
        means = "Means ± SD" if self.with_sd else "Means"
        and_seeds = ""
        if max(counts, default=1) > 1:
            and_seeds = " and seeds" if min(counts) > 1 else " and, where there are several, seeds"
            seeds = " to ".join(map(str, sorted({min(counts), max(counts)})))
            yield f"{means} over {seeds} seeds."
        if self.baseline is not None:
            yield (
                f"Signed figures are differences from {self.label(self.systems[self.baseline])}. "
                f"* marks p < {1 - LEVEL:.2f} in a paired test over sentences{and_seeds}; "
                "p is Holm-corrected."
            )
        elif self._has_intervals:
            yield f"The confidence interval (CI) covers {rows[0].split} sentences{and_seeds}."

    def csv_rows(self) -> list[Sequence[object]]:
        """The header and the rows. Each figure has a column of its own, in percent."""
        columns: list[Sequence[object]] = [["System", *map(self.label, self.systems)]]
        for column in self.columns:
            fields = {"score": "", "sd": "SD"} if self.with_sd else {"score": ""}
            if column is self.grid.total:
                fields |= {"low": "low", "high": "high"}
            if any(cell.difference is not None for cell in column.cells):
                fields |= {"difference": "difference", "p_holm": "p (Holm)"}
            for name, suffix in fields.items():
                values = (_plain(getattr(cell, name), name != "p_holm") for cell in column.cells)
                columns.append([f"{self.label(column.name)} {suffix}".strip(), *values])
        return list(zip(*columns, strict=True))


def _difference(cell: GridCell) -> str:
    assert cell.difference is not None
    text = f"{100 * cell.difference:+z.1f}"
    return Starred(f"{text}*") if cell.p_holm is not None and cell.p_holm < 1 - LEVEL else text


def _plain(value: float | None, is_score: bool) -> float | None:
    if value is None:
        return None
    return round(100 * value, 2) if is_score else float(f"{value:.3g}")
