"""The board's learning curves and heat maps, which are drawn again only when they change."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.types import digest
from benchmark.reports.board import Row, Section
from benchmark.reports.drawing import legend, render, wrapped
from benchmark.reports.styles import Style, styles_of
from benchmark.reports.tables import MEASURES, percent
from benchmark.reports.zero_shot import Matrix
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES_DESCRIPTION = "Precision, recall and F1 by share of train"

Stars = Sequence[Mapping[str, float]]
"""For each curve, someone else's figures at 100%, by measure."""


def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", strip_marks(title).lower()).strip("-")[:60]


def file_stem(title: str) -> str:
    """A file name that is safe on every file system, and differs for different titles."""
    plain = slug(title)
    return plain if plain == title else f"{plain}-{digest(title)[:6]}".lstrip("-")


def write_section_curves(
    files: OwnedFiles, folder: str, kind: str, section: Section, rows: Sequence[Row]
) -> Iterator[Path]:
    """Shares of sentences and shares of tokens get a figure each."""
    title = f"{section.title}. {section.remark}" if section.remark else section.title
    for start, counts_tokens in [("curve", False), ("chosen", True)]:
        if alike := [row for row in rows if row.counts_tokens == counts_tokens]:
            name = f"{folder}{start}-{file_stem(section.title)}.{kind}"
            yield write_curves(files, name, title, alike)


def write_curves(
    files: OwnedFiles, name: str, title: str, rows: Sequence[Row], stars: Stars = ()
) -> Path:
    points = [(r.name, f, r.values(m, f)) for r in rows for f in r.fractions for m in MEASURES]
    styles = styles_of(files.root, [row.name for row in rows])
    draw = partial(_draw_curves, title=title, rows=rows, styles=styles, stars=stars)
    return write_figure(files, name, [title, points, styles, stars], draw)


def write_heat_map(files: OwnedFiles, folder: str, kind: str, matrix: Matrix) -> Path:
    name = f"{folder}zero-shot-{file_stem(matrix.system)}.{kind}"
    return write_figure(files, name, asdict(matrix), partial(_draw_heat_map, matrix=matrix))


def write_figure(files: OwnedFiles, name: str, data: Any, draw: Callable[["Figure"], None]) -> Path:
    """Draw a figure, unless its file was drawn from the same data by the same code."""
    made_from = digest([data, _drawing_code()])
    if path := files.keep_if_current(name, made_from):
        return path
    return files.write(name, render(draw, Path(name).suffix[1:]), made_from)


@cache
def _drawing_code() -> str:
    modules = ("plots.py", "drawing.py", "styles.py", "time_plot.py")
    return digest([Path(__file__).with_name(name).read_text("utf-8") for name in modules])


def _draw_curves(
    figure: "Figure", title: str, rows: Sequence[Row], styles: Sequence[Style], stars: Stars
) -> None:
    columns = max(1, min(len(rows), 5, 110 // (max(len(row.name) for row in rows) + 8)))
    names = [wrapped(row.name, 70) for row in rows]
    legend_lines = -(-len(rows) // columns) + "".join(names).count("\n")
    figure.set_size_inches(11, 3.8 + 0.25 * legend_lines)
    whole = "train's tokens" if rows[0].counts_tokens else "train"
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for axes, measure in zip(panels, MEASURES, strict=True):
        handles = []
        for index, (row, style) in enumerate(zip(rows, styles, strict=True)):
            colour = style.colour
            x = [100 * fraction for fraction in row.fractions]
            seeds = [[100 * value for value in row.values(measure, f)] for f in row.fractions]
            means = [sum(values) / len(values) for values in seeds]
            handles += axes.plot(x, means, markersize=4, **style.line)
            axes.fill_between(
                x, [*map(min, seeds)], [*map(max, seeds)], color=colour, alpha=0.15, lw=0
            )
            if stars:
                axes.plot([103], [100 * stars[index][measure]], "*", color=colour, markersize=11)
        axes.set_title(measure.capitalize())
        axes.set_xlabel(f"Share of {whole} (%)")
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("Mean and range over seeds")
    figure.suptitle(wrapped(title, 115), size=11)
    legend(figure, handles, names, columns)


def _draw_heat_map(figure: "Figure", matrix: Matrix) -> None:
    rows, columns = len(matrix.sources), len(matrix.targets)
    sources = [wrapped(name, 30) for name in matrix.sources]
    targets = [wrapped(name, 30) for name in matrix.targets]
    title = wrapped(f"Zero-shot F1 of {matrix.system}", 30 + 5 * columns)
    # Every name that wraps needs more room.
    wraps = "".join([title, *sources, *targets]).count("\n")
    figure.set_size_inches(4.2 + 0.55 * columns + 0.3 * wraps, 2.6 + 0.42 * rows + 0.3 * wraps)
    axes = figure.subplots()
    cells = [[float("nan") if f1 is None else 100 * f1 for f1 in row] for row in matrix.f1]
    figure.colorbar(axes.imshow(cells, vmin=0, vmax=100, cmap="Blues", aspect="auto"), label="F1")
    for y, row in enumerate(matrix.f1):
        for x, f1 in enumerate(row):
            colour = "white" if (f1 or 0) > 0.6 else "black"
            axes.text(x, y, percent(f1, 1), ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(columns), targets, rotation=40, ha="right")
    axes.set_yticks(range(rows), sources)
    axes.set(xlabel="Tested on", ylabel="Trained on")
    figure.suptitle(title)
