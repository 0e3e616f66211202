"""Learning curves and heat maps. matplotlib loads only when a plot has to be drawn."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.types import digest
from benchmark.reports.board import Row, Section
from benchmark.reports.tables import MEASURES, percent, visible
from benchmark.reports.zero_shot import Matrix
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES_DESCRIPTION = "Precision, recall and F1 by share of train"

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"
_FALLBACK_FONTS = re.compile(r"Yi\b|Nuosu|CJK SC|Ethiopic|Nyala|Kefa|YaHei$|PingFang SC|WenQuanYi")
_NO_DATES = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

Stars = Sequence[Mapping[str, float]]
"""For each curve, someone else's figures at 100%, by measure."""


def file_stem(title: str) -> str:
    """A file name that is safe on every file system, and differs for different titles."""
    plain = re.sub(r"[^a-z0-9]+", "-", strip_marks(title).lower()).strip("-")[:60]
    return plain if plain == title else f"{plain}-{digest(title)[:6]}".lstrip("-")


def write_section_curves(
    files: OwnedFiles, folder: str, kind: str, section: Section, rows: Sequence[Row]
) -> Path:
    name = f"{folder}curve-{file_stem(section.title)}.{kind}"
    title = f"{section.title}. {section.remark}" if section.remark else section.title
    return write_curves(files, name, title, rows)


def write_curves(
    files: OwnedFiles, name: str, title: str, rows: Sequence[Row], stars: Stars = ()
) -> Path:
    points = [(r.name, f, r.values(m, f)) for r in rows for f in r.fractions for m in MEASURES]
    data = [title, points, stars]
    return _write(files, name, data, lambda figure: _draw_curves(figure, title, rows, stars))


def write_heat_map(files: OwnedFiles, folder: str, kind: str, matrix: Matrix) -> Path:
    name = f"{folder}zero-shot-{file_stem(matrix.system)}.{kind}"
    return _write(files, name, asdict(matrix), lambda figure: _draw_heat_map(figure, matrix))


def _write(files: OwnedFiles, name: str, data: Any, draw: Callable[["Figure"], None]) -> Path:
    made_from = digest([data, digest(Path(__file__).read_text("utf-8"))])
    if path := files.keep_if_current(name, made_from):
        return path

    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    fonts = sorted(filter(_FALLBACK_FONTS.search, font_manager.get_font_names()))
    style = {
        "font.family": ["DejaVu Sans", *fonts],
        "text.parse_math": False,
        "text.usetex": False,
        "pdf.fonttype": 42,
        "svg.hashsalt": "nerbench",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    content, kind = io.BytesIO(), Path(name).suffix[1:]
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(figure := Figure(layout="constrained"))
        figure.savefig(content, format=kind, dpi=110, metadata=_NO_DATES[kind])
    return files.write(name, content.getvalue(), made_from)


def _label(text: str, width: int) -> str:
    """Text on at most three lines. A longer one keeps both ends, with a hash between them."""
    lines = textwrap.wrap(visible(text), width)
    if len(lines) > 3:
        lines = [lines[0], f"… {digest(text)[:6]} …", visible(text)[-width:]]
    return "\n".join(lines)


def _draw_curves(figure: "Figure", title: str, rows: Sequence[Row], stars: Stars) -> None:
    columns = max(1, min(len(rows), 5, 110 // (max(len(row.name) for row in rows) + 8)))
    names = [_label(row.name, 70) for row in rows]
    legend_lines = -(-len(rows) // columns) + "".join(names).count("\n")
    figure.set_size_inches(11, 3.8 + 0.25 * legend_lines)
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for axes, measure in zip(panels, MEASURES, strict=True):
        handles = []
        for index, row in enumerate(rows):
            colour = _COLOURS[index % len(_COLOURS)]
            x = [100 * fraction for fraction in row.fractions]
            seeds = [[100 * value for value in row.values(measure, f)] for f in row.fractions]
            means = [sum(values) / len(values) for values in seeds]
            marker = _MARKERS[index % len(_MARKERS)]
            handles += axes.plot(x, means, color=colour, marker=marker, markersize=4)
            axes.fill_between(
                x, [*map(min, seeds)], [*map(max, seeds)], color=colour, alpha=0.15, lw=0
            )
            if stars:
                axes.plot([103], [100 * stars[index][measure]], "*", color=colour, markersize=11)
        axes.set_title(measure.capitalize())
        axes.set_xlabel("Share of train (%)")
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("Mean and range over seeds")
    figure.suptitle(_label(title, 115), size=11)
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)


def _draw_heat_map(figure: "Figure", matrix: Matrix) -> None:
    rows, columns = len(matrix.sources), len(matrix.targets)
    sources = [_label(name, 30) for name in matrix.sources]
    targets = [_label(name, 30) for name in matrix.targets]
    title = _label(f"Zero-shot F1 of {matrix.system}", 30 + 5 * columns)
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
