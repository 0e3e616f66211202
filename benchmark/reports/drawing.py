"""What all figures share. matplotlib loads only when one has to be drawn."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from benchmark.corpus.types import digest
from benchmark.reports.tables import visible

if TYPE_CHECKING:
    from matplotlib.artist import Artist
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
