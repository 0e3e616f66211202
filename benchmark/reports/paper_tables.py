"""A grid of figures as a paper shows it, and as CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from benchmark.evaluation.significance import LEVEL
from benchmark.reports.grids import Cell, Column, Grid
from benchmark.reports.lineups import Lineup, caveats, title_of
from benchmark.reports.tables import MISSING, Starred, Strong, Table, interval, p_value, percent

_MOST_COLUMNS_OF_A_NARROW_TABLE = 3


@dataclass(frozen=True)
class PaperTable:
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
    def columns(self) -> list[Column]:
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

    def uses(self) -> Iterator[str]:
        """What each system used beyond its train split, on any of the datasets."""
        for index, name in enumerate(self.systems):
            used = (item for one in self.lineups for item in one.rows[index].spec.resources)
            if text := "; ".join(dict.fromkeys(used)):
                yield f"{name}: {text}"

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

    def _figures(self, column: Column, as_differences: bool) -> list[str]:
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

    def _tests(self, total: Column) -> Iterator[tuple[str, list[str]]]:
        def bounds(low: float | None, high: float | None, sign: str = "") -> str:
            return MISSING if low is None or high is None else interval((low, high), sign)

        def against_baseline(text: Callable[[Cell], str]) -> list[str]:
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
            if not (row.spec.deterministic and fraction == 1)
        }
        means = "Means ± SD" if self.with_sd else "Means"
        if max(counts, default=1) > 1:
            seeds = " to ".join(map(str, sorted({min(counts), max(counts)})))
            yield f"{means} over {seeds} seeds."
        if self.baseline is not None:
            yield (
                f"Signed figures are differences from {self.label(self.systems[self.baseline])}. "
                f"* marks p < {1 - LEVEL:.2f} in a paired test over sentences and seeds; "
                "p is Holm-corrected."
            )
        elif self._has_intervals:
            yield "The confidence interval (CI) covers test sentences and seeds."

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


def _difference(cell: Cell) -> str:
    assert cell.difference is not None
    text = f"{100 * cell.difference:+z.1f}"
    return Starred(f"{text}*") if cell.p_holm is not None and cell.p_holm < 1 - LEVEL else text


def _plain(value: float | None, is_score: bool) -> float | None:
    if value is None:
        return None
    return round(100 * value, 2) if is_score else float(f"{value:.3g}")
