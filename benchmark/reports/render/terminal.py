"""Reports and tagged text in the terminal."""

import io
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from benchmark.reports.render.tables import Block, Strong, Table, visible

_COLOURS = ("cyan", "green", "magenta", "yellow", "blue", "red")
_USUAL_TYPES = ("PER", "LOC", "ORG", "MISC", "DATE")
_UNLIMITED = 10_000
_BETWEEN_COLUMNS = 3
_LONGEST_WORD = 20


def _text(cell: str, style: str = "") -> Text:
    return Text(visible(cell), style="bold" if isinstance(cell, Strong) else style)


def show(blocks: Sequence[Block]) -> None:
    console = Console()
    is_prose = all(isinstance(block, Table) and block.is_prose for block in blocks)
    if not console.is_terminal and not (is_prose and "COLUMNS" in os.environ):
        console.width = _UNLIMITED
    _print(blocks, console)


def as_text(blocks: Iterable[Block]) -> str:
    written = io.StringIO()
    plain = Console(file=written, width=_UNLIMITED, color_system=None, force_jupyter=False)
    _print(blocks, plain)
    return written.getvalue().rstrip()


def _print(blocks: Iterable[Block], console: Console) -> None:
    for block in blocks:
        if isinstance(block, str):
            console.print(_text(block), soft_wrap=True)
            continue
        console.print(_text(block.title, "bold"))
        console.print(_table(block, console.width))
        for note in block.notes:
            console.print(_text(note, "dim"))
        console.print()


def _widths(table: Table, room: int) -> list[int]:
    """The widest columns give way first, and words break only if nothing else helps."""
    columns = [list(map(visible, cells)) for cells in zip(table.header, *table.rows, strict=True)]
    widths = [max(1, *map(cell_len, cells)) for cells in columns]
    words = [max(map(cell_len, " ".join(cells).split()), default=1) for cells in columns]
    numbers = [width if table.is_numeric(index) else 1 for index, width in enumerate(widths)]
    whole = [
        max(number, min(word, _LONGEST_WORD)) for number, word in zip(numbers, words, strict=True)
    ]
    for least in (whole, [1] * len(widths)):
        while sum(widths) + _BETWEEN_COLUMNS * len(widths) > room and widths != least:
            spare = (index for index, width in enumerate(widths) if width > least[index])
            widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _table(table: Table, room: int) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False)
    for index, width in enumerate(_widths(table, room)):
        justify: Any = "right" if table.is_numeric(index) else "left"
        shown.add_column(_text(table.header[index]), justify=justify, overflow="fold", width=width)
    for row in table.rows:
        shown.add_row(*map(_text, row))
    return shown


def show_tagged(lines: Iterable[Mapping[str, Any]]) -> None:
    """Each entity as `[text TYPE confidence]`, in its type's colour."""
    console = Console()
    coloured = console.color_system is not None
    for line in lines:
        pieces, end = [], 0
        for entity in line["entities"]:
            kind, confidence = entity["type"], entity["confidence"]
            label = kind if confidence is None else f"{kind} {confidence:.2f}"
            usual = kind in _USUAL_TYPES
            number = _USUAL_TYPES.index(kind) if usual else zlib.crc32(kind.encode())
            pieces.append((line["text"][end : entity["start"]], ""))
            pieces.append((f"[{entity['text']} {label}]", _COLOURS[number % len(_COLOURS)]))
            end = entity["end"]
        pieces.append((line["text"][end:], ""))
        if coloured:
            console.print(Text.assemble(*(_text(*piece) for piece in pieces)), soft_wrap=True)
        else:
            print(visible("".join(words for words, _ in pieces)))
