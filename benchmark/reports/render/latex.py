"""Text and booktabs tables for LaTeX, which fit ACL's two-column page and need no other package.

Any text compiles with pdfLaTeX, XeLaTeX and LuaLaTeX. A table takes one column if it fits, and else
both. If that is still too narrow its names wrap, and after that its columns are dealt into blocks,
one below the other. Type is never scaled down.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from benchmark.corpus.text.marks import letters
from benchmark.reports.render.tables import Starred, Strong, Table, visible

UNKNOWN_CHARACTER = r"\benchchar"
DEFINITION = r"""% pdfLaTeX shows a character that it has no glyph for by its code.
\providecommand{\benchchar}[2]{\ifdefined\Umathcode#2\else{[}U+#1{]}\fi}"""

_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "—": "{---}",
    "−": "$-$",
    "×": r"$\times$",
    "→": r"$\rightarrow$",
    "Δ": r"$\Delta$",
    "–": "{--}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030c\u0323\u0329", "`'^~=.\"vdd", strict=True)
)

# In ems, rounded up, for Computer Modern. Times, which ACL's style sets, is narrower.
_WIDTHS = {
    character: width
    for characters, width in {
        ".,:;!'`[]il|‘’": 0.28,
        " -jfI": 0.37,
        "()rst": 0.4,
        "cez†": 0.45,
        "0123456789ago*/$–\\^~{}": 0.5,
        "bdhknpquvxyJS?": 0.56,
        "ABCDEFGHKLNOPQRTUVXYZw+=<>@&±−×_": 0.79,
        "m%#Δ": 0.84,
    }.items()
    for character in characters
}
_WIDEST_CHARACTER = 1.03
_WIDTH_OF_A_CODE = 5.1
_BOLD = 1.18

# Lengths are in points. A4 with margins of 2.5 cm, and 0.6 cm between the columns.
_STAR = 3
_ROOM = {"table": 219 - _STAR, "table*": 455 - _STAR}
# In an 11 pt document. The smaller type is a little wider for its size.
_EM = {"small": 10, "footnotesize": 9.25}
_WIDEST_GAP, _NARROWEST_GAP = 12, 5
_MOST_LINES = 42
_MOST_LINES_OF_A_NAME = 4
# In ems.
_WIDEST_HEADING = 7
_WIDEST_TEXT = 20
_NARROWEST_NAMES = 5
_NAMES_IN_BLOCKS = 15
_LONGEST_WORD_IN_A_CAPTION = 9


@cache
def _letter(letter: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not base.isascii() or not all(mark in _ACCENTS for mark in marks):
        return "".join(
            _SYMBOLS.get(c) or (c if c.isascii() else f"\\benchchar{{{ord(c):04X}}}{{{c}}}")
            for c in letter
        )
    written = _SYMBOLS.get(base, base)
    # An accent above must sit on the bare letter, so the dot below goes on last.
    for mark in reversed(marks):
        written = f"\\{_ACCENTS[mark]}{{{written}}}"
    return written


def text(plain: str, longest: float = math.inf) -> str:
    """A line may end inside a word that is wider than `longest` ems, such as a system's name."""
    if isinstance(plain, Starred):
        return text(plain[:-1]) + r"\rlap{$^*$}"
    words = (_pieces(word, longest) for word in visible(plain).split(" "))
    escaped = " ".join(r"\hspace{0pt}".join(map(_escaped, pieces)) for pieces in words)
    return f"\\textbf{{{escaped}}}" if isinstance(plain, Strong) else escaped


def _escaped(word: str) -> str:
    # Two hyphens or two quotes would join into another character.
    runs = re.split(r"(?<=-)(?=-)|(?<=')(?=')", word)
    return "{}".join("".join(map(_letter, letters(run))) for run in runs)


def _pieces(word: str, longest: float) -> list[str]:
    """A long word is cut after its punctuation, and what is still too long between its letters."""
    if width(word) <= longest:
        return [word]
    parts = filter(None, re.split(r"(?<=[-:=,/+_])", word))
    return [p for part in parts for p in ([part] if width(part) <= longest else letters(part))]


def width(plain: str) -> float:
    """The most that a text takes under pdfLaTeX, in ems."""
    shown = plain[:-1] if isinstance(plain, Starred) else plain
    ems = sum(map(_letter_width, letters(visible(shown))))
    return ems * _BOLD if isinstance(plain, Strong) else ems


@cache
def _letter_width(letter: str) -> float:
    if codes := _letter(letter).count(UNKNOWN_CHARACTER):
        return codes * _WIDTH_OF_A_CODE + _WIDEST_CHARACTER
    return _WIDTHS.get(unicodedata.normalize("NFD", letter)[0], _WIDEST_CHARACTER)


@dataclass(frozen=True)
class _Layout:
    environment: str
    size: str
    widths: Sequence[float]
    """Of each column, in ems. What is wider wraps."""
    blocks: Sequence[Sequence[int]]
    """The columns of each block. All start with the first."""

    @property
    def gap(self) -> float:
        """The most points that there is room for between columns."""
        room, em = _ROOM[self.environment], _EM[self.size]
        gaps = (
            (room - em * sum(self.widths[column] for column in block)) / max(1, len(block) - 1)
            for block in self.blocks
        )
        return min(_WIDEST_GAP, *gaps)


def _layouts(table: Table) -> Iterator[_Layout]:
    """Ways to set the table, from the best down. The last always fits."""
    widths = []
    for column, heading in enumerate(table.header):
        cells = max((width(row[column]) for row in table.rows), default=0)
        cells = min(cells, _WIDEST_TEXT) if column else cells
        widths.append(max(cells, min(width(heading), _WIDEST_HEADING)))
    names, *others = widths
    whole = [range(len(widths))]
    for environment in _ROOM:
        for size in _EM:
            yield _Layout(environment, size, widths, whole)
    left = (_ROOM["table*"] - _NARROWEST_GAP * len(others)) / _EM["footnotesize"] - sum(others)
    if left > max(_NARROWEST_NAMES, names / _MOST_LINES_OF_A_NAME):
        yield _Layout("table*", "footnotesize", [left - 0.01, *others], whole)
    widths = [min(names, _NAMES_IN_BLOCKS), *others]
    for count in range(2, len(others) + 1):
        each = math.ceil(len(others) / count)
        blocks = [[0, *whole[0][start : start + each]] for start in range(1, len(widths), each)]
        yield _Layout("table*", "small", widths, blocks)


def _row(table: Table, layout: _Layout, block: Sequence[int], cells: Sequence[str]) -> str:
    written = []
    for column in block:
        cell, room = cells[column], layout.widths[column]
        if width(cell) > room:
            place = "b" if cells is table.header else "t"
            side = "raggedleft" if column else "raggedright"
            inner = rf"\{side}\strut{{}}{text(cell, room)}\strut"
            written.append(rf"\parbox[{place}]{{{room:.2f}em}}{{{inner}}}")
        else:
            written.append(text(cell))
    return " & ".join(written) + r" \\"


def _tabular(table: Table, layout: _Layout, block: Sequence[int], sides: str) -> list[str]:
    # A star hangs into the gap, so the last column needs room after it.
    has_star = any(isinstance(row[block[-1]], Starred) for row in table.rows)
    end = rf"@{{\hspace{{{_STAR}pt}}}}" if has_star else "@{}"
    return [
        rf"\begin{{tabular}}{{@{{}}{''.join(sides[column] for column in block)}{end}}}",
        r"\toprule",
        _row(table, layout, block, table.header),
        r"\midrule",
        *(_row(table, layout, block, cells) for cells in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _lines(cells: Sequence[str], layout: _Layout) -> int:
    """About how many lines a row takes. A ragged line is a quarter empty."""
    shares = (width(cell) / room for cell, room in zip(cells, layout.widths, strict=True))
    return max(1 if share <= 1 else math.ceil(share / 0.75) for share in shares)


def _pages(table: Table, layout: _Layout, sides: str) -> list[list[str]]:
    """The tabulars that each float holds. A float cannot be higher than the page."""
    heading = _lines(table.header, layout) + 2
    chunks: list[list[Sequence[str]]] = [[]]
    heights = [heading]
    for cells in table.rows:
        if chunks[-1] and heights[-1] + _lines(cells, layout) > _MOST_LINES:
            chunks.append([])
            heights.append(heading)
        chunks[-1].append(cells)
        heights[-1] += _lines(cells, layout)
    pages: list[list[str]] = []
    filled = math.inf
    for rows, height in zip(chunks, heights, strict=True):
        for block in layout.blocks:
            if filled + height > _MOST_LINES:
                pages.append([])
                filled = 0
            else:
                pages[-1].append(r"\par\medskip")
            pages[-1] += _tabular(replace(table, rows=rows), layout, block, sides)
            filled += height
    return pages


def _with_minus(cell: str, side: str) -> str:
    return type(cell)(cell.replace("-", "−")) if side == "r" else cell


def floats(table: Table, label: str | None = None, place: str = "tp") -> list[str]:
    """The lines of a table's float, or of several if it is higher than a page."""
    sides = "".join("r" if table.is_numeric(i) else "l" for i in range(len(table.header)))
    table = replace(table, rows=[[*map(_with_minus, cells, sides)] for cells in table.rows])
    layout = next(layout for layout in _layouts(table) if layout.gap >= _NARROWEST_GAP)
    title = table.title if table.title.endswith((".", "?", "!")) else f"{table.title}."
    caption = text(" ".join([title, *table.notes]), _LONGEST_WORD_IN_A_CAPTION)
    ending = [rf"\caption{{{caption}}}", *([rf"\label{{{label}}}"] if label else [])]
    lines = []
    for page in _pages(table, layout, sides):
        lines += [
            rf"\begin{{{layout.environment}}}[{place}]",
            rf"\centering\{layout.size}\sloppy",
            rf"\setlength{{\tabcolsep}}{{{math.floor(5 * layout.gap) / 10}pt}}",
            *page,
            *ending,
            rf"\end{{{layout.environment}}}",
        ]
        ending = [r"\caption{The table before, continued.}"]
    return lines


def with_preamble(lines: Sequence[str]) -> str:
    """A file for `\\input`."""
    head = [r"% Needs \usepackage{booktabs}."]
    if any(UNKNOWN_CHARACTER in line for line in lines):
        head.append(DEFINITION)
    return "\n".join([*head, *lines]) + "\n"


def document(tables: Iterable[Table]) -> str:
    return with_preamble([line for table in tables for line in ["", *floats(table, place="!htbp")]])
