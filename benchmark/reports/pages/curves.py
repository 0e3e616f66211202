"""Learning curves: their points, forecasts, tables and figures, and what annotation they save."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from math import sqrt
from pathlib import Path
from statistics import fmean, variance
from typing import TYPE_CHECKING, Literal

from benchmark.problems import BenchError
from benchmark.reports.render.figures import Curve, Point, legend, wrapped, write_figure
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.styles import styles_of
from benchmark.reports.render.tables import MEASURES, MISSING, Table, interval, mean_and_sd, percent
from benchmark.reports.rows.board import Row, Section
from benchmark.reports.rows.lineups import TOO_FEW_NOTE, Lineup, overlap_notes, uses_notes
from benchmark.store.files import OwnedFiles
from benchmark.store.records import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from benchmark.evaluation.forecast import Forecast


Axis = Literal["sentences", "tokens", "share"]

_FORECAST_STEPS = 10
_AGE_NOTES = {
    "newer": "{} has no run on the whole train split, so an earlier recipe keeps the ranked row.",
    "earlier": "{} was replaced by a later recipe, and is in no export.",
}

CURVES_DESCRIPTION = "Precision, recall and F1 by share of train"

Stars = Sequence[Mapping[str, float]]
"""For each curve, someone else's figures at 100%, by measure."""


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


def _forecast_note(row: Row) -> str:
    if (found := forecast_of(row, times=2)) is None:
        return f"{row.name}: a forecast needs at least four fractions above 0, whose F1 differs."
    if found.too_noisy:
        return f"{row.name}: the curve is too noisy to tell what twice the data would bring."
    if not found.rises:
        return f"{row.name}: the curve does not rise, so it shows no gain from more data."
    # Rounded first, so that the three figures add up as they are printed.
    start, end = (float(percent(f1, 1)) for f1 in (row.mean("f1", row.fractions[-1]), found.f1))
    return (
        f"{row.name}: twice the data would bring {end - start:+.1f} F1, "
        f"from {start:.1f} to {end:.1f} {interval(found.interval)}."
    )


def _share_for(row: Row, f1: float) -> float | None:
    """The least fraction at which the line through a row's points reaches `f1`."""
    if row.mean("f1", row.fractions[0]) >= f1:
        return row.fractions[0]
    for before, after in pairwise(row.fractions):
        low, high = row.mean("f1", before), row.mean("f1", after)
        if high >= f1:
            return after - (after - before) * (high - f1) / (high - low)
    return None


def _alike_but_for(option: str, row: Row, others: Sequence[Row]) -> Row | None:
    """The other row with the same model, data and settings, that differs in this option alone."""

    def rest(one: Row) -> object:
        options = {name: value for name, value in one.spec.options.items() if name != option}
        spec = one.spec
        return spec.model, spec.features, spec.settings, spec.data_hash, options

    return next((other for other in others if rest(other) == rest(row)), None)


def _transfer_notes(section: Section, stored_rows: Callable[[], Sequence[Row]]) -> Iterator[str]:
    """How much annotation transfer saves, against the same system without it."""
    rows = [row for row in section.current_curves if "transfer_from" in row.spec.options]
    every = [*section.ranked, *stored_rows()] if rows else []
    plain = [row for row in every if row.runs and "transfer_from" not in row.spec.options]
    for row in (row for row in rows if "select" not in row.spec.options):
        if (base := _alike_but_for("transfer_from", row, plain)) is None:
            yield f"Run {row.spec.model} without transfer too, to see what transfer saves."
        elif (share := _share_for(row, base.mean("f1"))) is None:
            yield f"{row.name} does not reach {base.name}: transfer saves no annotation."
        elif share == 0:
            yield f"{row.name} matches {base.name} without labels: transfer saves all annotation."
        else:
            bound = "at least" if share == row.fractions[0] else "about"
            yield (
                f"{row.name} matches {base.name} at {share:.0%} of the data: "
                f"transfer saves {bound} {1 - share:.0%} of the annotation."
            )


def _choice_notes(section: Section, stored_rows: Callable[[], Sequence[Row]]) -> Iterator[str]:
    """How much annotation choosing saves, against the random point nearest to half of train."""
    rows = [row for row in section.current_curves if _way(row) == "uncertain"]
    every = [*section.current_curves, *stored_rows()] if rows else []
    at_random = [row for row in every if _way(row) == "random" and row.fractions != [1.0]]
    for row in rows:
        if (base := _alike_but_for("select", row, at_random)) is None:
            yield "Run with --select random,uncertain, to see what choosing saves."
            continue
        point = min(base.fractions, key=lambda fraction: abs(fraction - 0.5))
        goal = f"the {percent(base.mean('f1', point), 1)} F1 of {point:.0%} of the tokens at random"
        if (share := _share_for(row, base.mean("f1", point))) is None or share >= point:
            yield f"{row.name} does not reach {goal} any sooner: choosing saves no annotation."
        else:
            bound = "at least" if share == row.fractions[0] else "about"
            yield (
                f"{row.name} needs {share:.0%} for {goal}: "
                f"choosing saves {bound} {1 - share / point:.0%} of the annotation."
            )


def _way(row: Row) -> str | None:
    return row.spec.options.get("select")


def _whole(row: Row) -> str:
    return "train's tokens" if row.counts_tokens else "train"


def _size(runs: Sequence[Record], counts_tokens: bool) -> str:
    if counts_tokens:  # Whole sentences never meet a share exactly.
        return str(round(fmean(run.train_tokens or 0 for run in runs)))
    # Recipes may have had different train splits.
    sizes = dict.fromkeys(run.train_sentences for run in runs)
    return ", ".join(str(size) for size in sizes if size is not None) or MISSING


def _table(section: Section, rows: Sequence[Row], verdicts: Iterable[str]) -> Table:
    counts_tokens = rows[0].counts_tokens
    lines = []
    for fraction in sorted({fraction for row in rows for fraction in row.fractions}):
        size = _size([run for row in rows for run in row.at(fraction)], counts_tokens)
        cells = (mean_and_sd(row.values("f1", fraction)) for row in rows)
        lines.append([f"{100 * fraction:.3g}%", size, *cells])
    header = ["Train", "Tokens" if counts_tokens else "Sentences", *(row.name for row in rows)]
    ages = [_AGE_NOTES[row.age].format(row.name) for row in rows if row.age]
    # The ranking says this of the other rows.
    unranked = [Lineup.of(section, [row for row in rows if row not in section.ranked])]
    caveats = [*overlap_notes(unranked), *uses_notes(unranked)]
    notes = verdicts if section.any_evaluation.enough_sentences else [TOO_FEW_NOTE]
    return Table(
        f"{section.title}, F1 by share of {_whole(rows[0])}",
        header,
        lines,
        [*ages, *notes, *caveats],
    )


def curve_tables(
    section: Section, stored_rows: Callable[[], Sequence[Row]] = tuple
) -> Iterator[Table]:
    """One for shares of the sentences, and one for shares of the tokens.

    `stored_rows` gives more rows of this test set to compare with, if some are needed.
    """
    if rows := [row for row in section.curves if not row.counts_tokens]:
        forecasts = (_forecast_note(row) for row in section.current_curves if row in rows)
        yield _table(section, rows, chain(forecasts, _transfer_notes(section, stored_rows)))
    if rows := [row for row in section.curves if row.counts_tokens]:
        yield _table(section, rows, _choice_notes(section, stored_rows))


def write_section_curves(
    files: OwnedFiles, folder: str, kind: str, section: Section, rows: Sequence[Row]
) -> Iterator[Path]:
    """Shares of sentences and of tokens get a figure each. A suite has one for all its datasets."""
    if section.suite:
        return
    title = f"{section.title}. {section.remark}" if section.remark else section.title
    for start, counts_tokens in [("curve", False), ("chosen", True)]:
        if alike := [row for row in rows if row.counts_tokens == counts_tokens]:
            name = f"{folder}{start}-{file_stem(section.title)}.{kind}"
            yield write_curves(files, name, title, alike)


def write_curves(
    files: OwnedFiles, name: str, title: str, rows: Sequence[Row], stars: Stars = ()
) -> Path:
    panels = {
        measure.capitalize(): [Curve(r.name, measured_points(r, measure, "share")) for r in rows]
        for measure in MEASURES
    }
    axes = f"Share of {_whole(rows[0])} (%)", "Mean and range over seeds"
    return write_panels(files, name, title, panels, axes, [[s[m] for s in stars] for m in MEASURES])


def write_panels(
    files: OwnedFiles,
    name: str,
    title: str,
    panels: Mapping[str, Sequence[Curve]],
    axis_titles: tuple[str, str],
    stars: Sequence[Sequence[float]] = (),
) -> Path:
    """Panels of the same systems, side by side. `stars` are by panel, and then by system."""
    systems = [curve.system for curve in next(iter(panels.values()))]
    styles = styles_of(files.root, systems)

    def draw(figure: "Figure") -> None:
        columns = max(1, min(len(systems), 5, 110 // (max(map(len, systems)) + 8)))
        names = [wrapped(system, 70) for system in systems]
        legend_lines = -(-len(names) // columns) + "".join(names).count("\n")
        figure.set_size_inches(11, 3.8 + 0.25 * legend_lines)
        (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
        for axes, (heading, curves) in zip(row, panels.items(), strict=True):
            lines = [curve.draw(axes, style) for curve, style in zip(curves, styles, strict=True)]
            axes.update_datalim([(0, 0)], updatey=False)  # A lone point needs a scale too.
            axes.set(title=heading, xlabel=axis_titles[0])
            axes.grid(alpha=0.25)
        for axes, scores in zip(row, stars, strict=False):
            for score, style in zip(scores, styles, strict=False):
                axes.plot([103], [100 * score], "*", color=style.colour, markersize=11)
        row[0].set_ylabel(axis_titles[1])
        figure.suptitle(wrapped(title, 115), size=11)
        legend(figure, lines, names, columns)

    return write_figure(files, name, [title, repr(panels), axis_titles, styles, stars], draw)
