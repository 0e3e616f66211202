"""Text that compiles with pdfLaTeX, XeLaTeX and LuaLaTeX, whatever it holds, and its width."""

import math
import re
import unicodedata
from functools import cache

from benchmark.corpus.diacritics import letters
from benchmark.reports.tables import Starred, Strong, visible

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
