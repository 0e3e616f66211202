"""Learning curves for a paper: a panel at the width of a column, or several at that of the page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Literal, NamedTuple

from benchmark.problems import BenchError
from benchmark.reports.board import Row
from benchmark.reports.drawing import legend, wrapped
from benchmark.reports.lineups import Lineup, short_titles
from benchmark.reports.styles import Style

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Axis = Literal["sentences", "tokens", "share"]

# In inches, on ACL's page.
_COLUMN, _PAGE = 7.7 / 2.54, 16 / 2.54
_LETTERS_AN_INCH = 15.5
_MOST_PANELS_IN_A_ROW = 5
_FORECAST_STEPS = 10


class Point(NamedTuple):
    """A mean with the range of its seeds, or a forecast with its 95% interval."""

    x: float
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Curve:
    system: str
    measured: Sequence[Point]
    forecast: Sequence[Point] = ()


@dataclass(frozen=True)
class Panel:
    dataset: str
    curves: Sequence[Curve]
    baseline: tuple[str, float] | None
    """A system, and its score on the whole train split."""


def panels_of(
    lineups: Sequence[Lineup], levels: Sequence[Lineup], measure: str, axis: Axis, forecast: bool
) -> list[Panel]:
    """`levels` has each dataset's baseline, or is empty."""
    panels = []
    for index, (title, lineup) in enumerate(zip(short_titles(lineups), lineups, strict=True)):
        curves = []
        for name, row in lineup.named_rows:
            measured = _measured(row, measure, axis)
            # Selected sentences get worse as the pool runs out, which new data would not.
            can_tell = lineup.section.any_evaluation.enough_sentences and not row.counts_tokens
            curves.append(
                Curve(name, measured, _forecast(row, measured) if forecast and can_tell else ())
            )
        level = (levels[index].names[0], levels[index].rows[0].mean(measure)) if levels else None
        panels.append(Panel(title, curves, level))
    return panels


def _measured(row: Row, measure: str, axis: Axis) -> list[Point]:
    points = []
    for fraction in row.fractions:
        values, x = row.values(measure, fraction), 100 * fraction
        if axis != "share":
            sizes = [getattr(run, f"train_{axis}") for run in row.at(fraction)]
            if not all(sizes):
                raise BenchError(f"The runs of {row.name} keep no count of {axis}. Give --x share.")
            x = fmean(sizes)
        points.append(Point(x, fmean(values), min(values), max(values)))
    return points


def _forecast(row: Row, measured: Sequence[Point]) -> list[Point]:
    """F1 up to twice the data of the last point. Empty if the curve cannot tell."""
    from benchmark.evaluation.forecast import forecast

    means, points = [point.score for point in measured], []
    for step in range(1, _FORECAST_STEPS + 1):
        times = 1 + step / _FORECAST_STEPS
        found = forecast(row.fractions, means, at=times * row.fractions[-1])
        if found is None or found.too_noisy:
            return []
        points.append(Point(times * measured[-1].x, found.f1, *found.interval))
    return points


@dataclass(frozen=True)
class PaperPlot:
    panels: Sequence[Panel]
    styles: Sequence[Style]
    """Of a panel's curves, and then of its baseline."""
    label: Callable[[str], str]
    """Gives the user's text for a system or a dataset."""
    x_title: str
    y_title: str

    def draw(self, figure: "Figure") -> None:
        count, first = len(self.panels), self.panels[0]
        rows = math.ceil(count / _MOST_PANELS_IN_A_ROW)
        columns, width = math.ceil(count / rows), _COLUMN if count == 1 else _PAGE
        letters = int(width * _LETTERS_AN_INCH)
        systems = [*(curve.system for curve in first.curves), *(first.baseline or ())[:1]]
        names = [wrapped(self.label(str(system)), letters - 6) for system in systems]
        across = max(1, min(len(names), letters // (max(map(len, names)) + 7)))
        lines = math.ceil(len(names) / across) + "".join(names).count("\n")
        height = 2.15 if count == 1 else 0.45 + rows * min(1.9, 1.1 * width / columns)
        figure.set_size_inches(width, height + 0.18 * lines)
        for index, panel in enumerate(self.panels, 1):
            axes = figure.add_subplot(rows, columns, index)
            drawn = self._draw_panel(axes, panel, ticks=6 if columns <= 2 else 3)
            if count > 1:
                axes.set_title(wrapped(self.label(panel.dataset), letters // columns - 2), size=9)
            if index % columns == 1 % columns:
                axes.set_ylabel(self.y_title)
            if index > count - columns:
                axes.set_xlabel(self.x_title)
        legend(figure, drawn, names, across)

    def _draw_panel(self, axes: "Axes", panel: Panel, ticks: int) -> list["Artist"]:
        drawn: list[Artist] = []
        for curve, style in zip(panel.curves, self.styles, strict=False):
            colour = style.colour
            x, score, low, high = _in_percent(curve.measured)
            axes.vlines(x, low, high, color=colour, lw=0.7)
            drawn += axes.plot(x, score, markersize=4, lw=1.1, **style.line)
            if curve.forecast:
                last = curve.measured[-1]
                start = last._replace(low=last.score, high=last.score)
                x, score, low, high = _in_percent([start, *curve.forecast])
                axes.plot(x, score, color=colour, ls="--", lw=1.1)
                axes.fill_between(x, low, high, color=colour, alpha=0.18, lw=0)
        if panel.baseline:
            colour = self.styles[-1].colour
            drawn.append(axes.axhline(100 * panel.baseline[1], color=colour, ls=":", lw=1.3))
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=ticks, steps=[1, 2, 5, 10])
        axes.locator_params(axis="y", nbins=ticks + 1, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_formatter(lambda x, _: f"{x / 1000:g}k" if x >= 10_000 else f"{x:g}")
        axes.tick_params(labelsize=8, length=2.5)
        axes.grid(alpha=0.25, lw=0.5)
        return drawn


def _in_percent(points: Sequence[Point]) -> list[list[float]]:
    x, *scores = zip(*points, strict=True)
    return [list(x), *([100 * value for value in values] for values in scores)]
