"""Reports and tagged text in the terminal."""

import io
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from benchmark.reports.tables import Block, Strong, Table, visible

_COLOURS = ("cyan", "green", "magenta", "yellow", "blue", "red")
_USUAL_TYPES = ("PER", "LOC", "ORG", "MISC", "DATE")
_UNLIMITED = 10_000
_LONGEST_UNWRAPPED = 16
_ROOM_FOR_A_COLUMN = 14


def _text(cell: str, style: str = "") -> Text:
    return Text(visible(cell), style="bold" if isinstance(cell, Strong) else style)


def show(blocks: Iterable[Block]) -> None:
    console = Console()
    if not console.is_terminal:  # A file or a pipe has no width to wrap at.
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


def _table(table: Table, width: int) -> RichTable:
    fits = len(table.header) * _ROOM_FOR_A_COLUMN <= width
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False)
    for index, name in enumerate(table.header):
        numeric = table.is_numeric(index)
        # Numbers and short names stay whole; prose makes the room.
        whole = numeric or all(len(row[index]) <= _LONGEST_UNWRAPPED for row in table.rows)
        justify: Any = "right" if numeric else "left"
        shown.add_column(_text(name), justify=justify, overflow="fold", no_wrap=whole and fits)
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
