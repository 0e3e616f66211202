"""The figure of F1 against training time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from benchmark.reports.drawing import legend, wrapped
from benchmark.reports.styles import Style

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Timed(NamedTuple):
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
