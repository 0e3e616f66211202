"""What all figures share. matplotlib loads only when one has to be drawn."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmark.corpus.types import digest
from benchmark.problems import log
from benchmark.reports.render.files import code_hash
from benchmark.reports.render.styles import Style
from benchmark.reports.render.tables import script_name, visible
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# The ends of the names of Noto's fonts, where they are not the script's own.
_NOTO_FONTS = {**dict.fromkeys(["Hani", "Hira", "Kana", "Hang", "Bopo"], "CJK"), "Zyyy": "Symbols"}
_NO_DATES: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(draw: Callable[["Figure"], None], kind: str, for_print: bool = False) -> bytes:
    """A figure as png, svg or pdf. `for_print` gives it the type of a paper set in Times."""
    fonts = ["STIXGeneral", "DejaVu Sans"] if for_print else ["DejaVu Sans"]
    content, lacking = _rendered(draw, kind, for_print, fonts)
    if lacking and (others := _fonts_with(lacking)):
        content, lacking = _rendered(draw, kind, for_print, [*fonts, *others])
    if lacking:
        from fontTools.unicodedata import script  # type: ignore[import-untyped]

        _warn_of_boxes(frozenset(map(script, lacking)))
    return content


def _fonts_with(characters: set[str]) -> list[str]:
    """Installed fonts that have some of these characters, with no more of them than are needed."""
    from matplotlib import font_manager

    names, wanted = [], set(map(ord, characters))
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        if font.name.startswith("Last Resort"):  # It has a box for every character.
            continue
        with suppress(OSError, RuntimeError):  # The list outlives a font that was removed.
            if found := wanted & font_manager.get_font(font.fname).get_charmap().keys():
                names.append(font.name)
                wanted -= found
        if not wanted:
            break
    return names


@cache  # Once for all the figures of a command.
def _warn_of_boxes(scripts: frozenset[str]) -> None:
    from matplotlib import get_cachedir

    names = sorted(map(script_name, scripts))
    fonts = sorted({_NOTO_FONTS.get(code, script_name(code)) for code in scripts})
    log.warning(
        f"No installed font has the {', '.join(names)} characters of a figure, so it shows boxes. "
        f"Install {', '.join(f'Noto Sans {font}' for font in fonts)}, and delete the figure and "
        f"matplotlib's list of fonts, fontlist-*.json in {get_cachedir()}."
    )


def _rendered(
    draw: Callable[["Figure"], None], kind: str, for_print: bool, fonts: Sequence[str]
) -> tuple[bytes, set[str]]:
    """The figure, and the characters of its text that these fonts lack."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.text import Text

    style: Any = {
        "font.family": fonts,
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
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw(figure := Figure(layout="constrained"))
        figure.savefig(
            content, format=kind, dpi=300 if for_print else 110, metadata=_NO_DATES[kind]
        )
    texts = (text.get_text() for text in figure.findobj(Text))
    lacking = {c for text in texts for c in text if c.isprintable() and not c.isascii()}
    for name in fonts:
        known = font_manager.get_font(
            font_manager.findfont(FontProperties(family=name))
        ).get_charmap()
        lacking = {character for character in lacking if ord(character) not in known}
    return content.getvalue(), lacking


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
        (line,) = axes.plot(x, score, markersize=4, lw=1.1, clip_on=False, **style.line)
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
