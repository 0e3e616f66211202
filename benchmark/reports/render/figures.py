"""What all figures share. matplotlib loads only when one has to be drawn."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmark.corpus.types import digest
from benchmark.reports.render.files import code_hash
from benchmark.reports.render.styles import Style
from benchmark.reports.render.tables import visible
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_FALLBACK_FONTS = re.compile(r"Yi\b|Nuosu|CJK SC|Ethiopic|Nyala|Kefa|YaHei$|PingFang SC|WenQuanYi")
_NO_DATES: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(draw: Callable[["Figure"], None], kind: str, for_print: bool = False) -> bytes:
    """A figure as png, svg or pdf. `for_print` gives it the type of a paper set in Times."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    fonts = ["DejaVu Sans", *sorted(filter(_FALLBACK_FONTS.search, font_manager.get_font_names()))]
    style: Any = {
        "font.family": ["STIXGeneral", *fonts] if for_print else fonts,
        "font.size": 9 if for_print else 10,
        "text.parse_math": False,
        "text.usetex": False,
        "pdf.fonttype": 42,
        "svg.hashsalt": "nerbench",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    content = io.BytesIO()
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(figure := Figure(layout="constrained"))
        figure.savefig(
            content, format=kind, dpi=300 if for_print else 110, metadata=_NO_DATES[kind]
        )
    return content.getvalue()


def wrapped(text: str, width: int) -> str:
    """Text on at most three lines. A longer one keeps both ends, with a hash between them."""
    lines = textwrap.wrap(visible(text), width)
    if len(lines) > 3:
        lines = [lines[0], f"… {digest(text)[:6]} …", visible(text)[-width:]]
    return "\n".join(lines)


def legend(figure: "Figure", lines: Sequence["Artist"], names: Sequence[str], columns: int) -> None:
    """A legend below the panels."""
    # The names go in afterwards, since matplotlib may drop one that starts with an underscore.
    blank = [" "] * len(names)
    drawn = figure.legend(
        lines, blank, loc="outside lower center", ncols=columns, frameon=False, columnspacing=1.2
    )
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(name)


class Point(NamedTuple):
    """A mean with the range of its seeds, or a forecast with its 95% interval."""

    x: float
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Curve:
    """One system's line in a figure."""

    system: str
    measured: Sequence[Point]
    forecast: Sequence[Point] = ()

    def draw(self, axes: "Axes", style: Style) -> "Artist":
        """Means with bars over the seeds, and the forecast dashed in its band. Returns the line."""
        x, score, low, high = _in_percent(self.measured)
        axes.vlines(x, low, high, color=style.colour, lw=0.7)
        (line,) = axes.plot(x, score, markersize=4, lw=1.1, **style.line)
        if self.forecast:
            x, score, low, high = _in_percent(self.forecast)
            axes.plot(x, score, color=style.colour, ls="--", lw=1.1)
            axes.fill_between(x, low, high, color=style.colour, alpha=0.18, lw=0)
        return line


def _in_percent(points: Sequence[Point]) -> list[list[float]]:
    x, *scores = zip(*points, strict=True)
    return [list(x), *([100 * value for value in values] for values in scores)]


def write_figure(files: OwnedFiles, name: str, data: Any, draw: Callable[["Figure"], None]) -> Path:
    """Draw a figure, unless its file was drawn from the same data by the same code."""
    made_from = digest([data, code_hash()])
    if path := files.keep_if_current(name, made_from):
        return path
    return files.write(name, render(draw, Path(name).suffix[1:]), made_from)
