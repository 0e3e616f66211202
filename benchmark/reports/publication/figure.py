"""Learning curves for a paper: a panel at the width of a column, or several at that of the page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from benchmark.reports.pages.curves import Axis, forecast_points, mean_points, measured_points
from benchmark.reports.render.figures import Curve, legend, wrapped
from benchmark.reports.render.styles import Style
from benchmark.reports.rows.lineups import Group, Lineup, short_titles

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# In inches, on ACL's page.
_COLUMN, _PAGE = 7.7 / 2.54, 16 / 2.54
_LETTERS_AN_INCH = 15.5
_MOST_PANELS_IN_A_ROW = 5


@dataclass(frozen=True)
class Panel:
    """The curves of one dataset, or their means over several."""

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
            measured = measured_points(row, measure, axis)
            # Selected sentences get worse as the pool runs out, which new data would not.
            can_tell = lineup.section.any_evaluation.enough_sentences and not row.counts_tokens
            ahead = forecast_points(row, measured[-1].x) if forecast and can_tell else ()
            curves.append(Curve(name, measured, ahead))
        level = (levels[index].names[0], levels[index].rows[0].mean(measure)) if levels else None
        panels.append(Panel(title, curves, level))
    return panels


def mean_panels(panels: Sequence[Panel], groups: Sequence[Group]) -> list[Panel]:
    """In place of a panel for each dataset of a suite, one for the mean of each group."""
    means = []
    for group in groups:
        members = group.among(panels)
        curves = [_mean_curve(same) for same in zip(*(one.curves for one in members), strict=True)]
        levels = [one.baseline for one in members if one.baseline]
        level = (levels[0][0], fmean(score for _, score in levels)) if levels else None
        means.append(Panel(group.title, curves, level))
    return means


def _mean_curve(curves: Sequence[Curve]) -> Curve:
    return Curve(curves[0].system, mean_points([curve.measured for curve in curves]))


@dataclass(frozen=True)
class PaperPlot:
    """A figure for the user's paper, ready to be drawn."""

    panels: Sequence[Panel]
    styles: Sequence[Style]
    """Of a panel's curves, and then of its baseline."""
    label: Callable[[str], str]
    """Gives the user's text for a system or a dataset."""
    x_title: str
    y_title: str
    has_one_scale: bool
    """Whether all panels share their y-axis."""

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
            shared = figure.axes[0] if self.has_one_scale and figure.axes else None
            axes = figure.add_subplot(rows, columns, index, sharey=shared)
            drawn = self._draw_panel(
                axes, panel, ticks=6 if columns <= 2 or self.has_one_scale else 3
            )
            if count > 1:
                axes.set_title(wrapped(self.label(panel.dataset), letters // columns - 2), size=9)
            if index % columns == 1 % columns:
                axes.set_ylabel(self.y_title)
            if index > count - columns:
                axes.set_xlabel(self.x_title)
        legend(figure, drawn, names, across)

    def _draw_panel(self, axes: "Axes", panel: Panel, ticks: int) -> list["Artist"]:
        pairs = zip(panel.curves, self.styles, strict=False)
        drawn = [curve.draw(axes, style) for curve, style in pairs]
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
