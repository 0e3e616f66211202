"""A row as a learning curve: what was measured, and what more data would bring."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, variance
from typing import TYPE_CHECKING, Literal

from benchmark.problems import BenchError
from benchmark.reports.render.figures import Point
from benchmark.reports.rows.board import Row

if TYPE_CHECKING:
    from benchmark.evaluation.forecast import Forecast

Axis = Literal["sentences", "tokens", "share"]

_FORECAST_STEPS = 10


def measured_points(row: Row, measure: str, axis: Axis) -> list[Point]:
    points = []
    for fraction in row.fractions:
        values, x = row.values(measure, fraction), 100 * fraction
        if axis != "share":
            sizes = [getattr(run, f"train_{axis}") for run in row.at(fraction)]
            if None in sizes:
                raise BenchError(f"The runs of {row.name} keep no count of {axis}. Give --x share.")
            x = fmean(sizes)
        points.append(Point(x, fmean(values), min(values), max(values)))
    return points


def mean_points(curves: Sequence[Sequence[Point]]) -> list[Point]:
    """The mean of curves that have the same points. It has no bars."""
    means = [[*map(fmean, zip(*points, strict=True))] for points in zip(*curves, strict=True)]
    return [Point(x, score, score, score) for x, score, *_ in means]


def forecast_of(row: Row, times: float) -> "Forecast | None":
    """F1 with so many times the data of the last point. A power law has no point at 0."""
    from benchmark.evaluation.forecast import forecast

    fractions = [fraction for fraction in row.fractions if fraction]
    by_seed = [row.values("f1", fraction) for fraction in fractions]
    variances = [variance(f1) / len(f1) for f1 in by_seed if len(f1) > 1]
    noise = sqrt(fmean(variances)) if variances else 0.0
    return forecast(fractions, [*map(fmean, by_seed)], times * row.fractions[-1], noise)


def forecast_points(row: Row, last_x: float) -> list[Point]:
    """F1 from the last point up to twice its data. Empty if the curve cannot tell."""
    points = []
    for step in range(_FORECAST_STEPS + 1):
        times = 1 + step / _FORECAST_STEPS
        found = forecast_of(row, times)
        if found is None or found.too_noisy or not found.rises:
            return []
        points.append(Point(times * last_x, found.f1, *found.interval))
    return points
