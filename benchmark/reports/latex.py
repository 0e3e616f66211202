"""booktabs tables that compile with pdfLaTeX, XeLaTeX and LuaLaTeX, whatever their text."""

import unicodedata
from collections.abc import Iterable

from benchmark.corpus.diacritics import letters
from benchmark.reports.tables import Strong, Table, visible

_PREAMBLE = r"""% Needs \usepackage{booktabs}.
% pdfLaTeX shows a character that it has no glyph for by its code.
\providecommand{\benchchar}[2]{\ifdefined\Umathcode#2\else{[}U+#1{]}\fi}
"""
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "-": "-{}",
    "–": "--",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030c\u0323\u0329", "`'^~=.\"vdd", strict=True)
)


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


def text(plain: str) -> str:
    escaped = "".join(map(_letter, letters(visible(plain))))
    return f"\\textbf{{{escaped}}}" if isinstance(plain, Strong) else escaped


def _table(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(text, cells)) + r" \\"

    columns = "".join("r" if table.is_numeric(i) else "l" for i in range(len(table.header)))
    lines = [
        r"\begin{table}[!htbp]\centering",
        f"\\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", row(table.header), r"\midrule", *map(row, table.rows), r"\bottomrule"),
        r"\end{tabular}",
        f"\\caption{{{text(' '.join([table.title + '.', *table.notes]))}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def document(tables: Iterable[Table]) -> str:
    """A file of tables, for `\\input`."""
    return "\n".join([_PREAMBLE, *map(_table, tables)])
