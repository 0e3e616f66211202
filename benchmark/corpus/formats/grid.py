"""Text files and sheets as rows of cells, each distinct row kept once."""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import Literal, TypeVar

from benchmark.corpus import limits
from benchmark.corpus.formats.text import file_name, line_batches
from benchmark.problems import BenchError

Row = Sequence[str]
Kind = Literal["spaces", "tabs", "table"]
_Line = TypeVar("_Line", bound=Hashable)

_SPACES = re.compile(r"[ \t]+")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_BATCH_ROWS = 20_000


@dataclass
class Grid:
    name: str
    kind: Kind
    rows: list[Row]
    """Distinct rows without their trailing empty cells, so a blank row has none."""
    order: list[int]
    lines: Sequence[int]
    sheet: str | None = None
    converted: dict[int, dict[int, object]] = field(default_factory=dict)
    """Cells that a spreadsheet does not hold as text, by column and then by line."""

    def keep(self, kept: Sequence[bool]) -> None:
        """Take the other positions out, so that their neighbours meet."""
        self.order, self.lines = list(compress(self.order, kept)), list(compress(self.lines, kept))

    def place(self, position: int, column: int | None = None) -> str:
        return self.address(self.lines[position], column)

    def address(self, line: int, column: int | None) -> str:
        if self.kind != "table" or column is None:
            return f"{self.name}:{line}"
        letters = ""
        column += 1
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        sheet = f" of sheet '{self.sheet}'" if self.sheet else ""
        return f"{self.name}:{line} (cell {letters}{line}{sheet})"


Probe = Callable[[Grid], object]
"""Shown the start of a file that runs on without a blank row, and raises if it has no breaks."""


def gather(
    name: str,
    batches: Iterable[Sequence[_Line]],
    make: Callable[[list[_Line], list[int]], Grid],
    is_blank: Callable[[_Line], bool],
    probe: Probe,
) -> Grid:
    index: defaultdict[_Line, int] = defaultdict(count().__next__)
    order: list[int] = []
    unbroken = 0
    probed = False
    for batch in batches:
        order += map(index.__getitem__, batch)
        unbroken = 0 if any(map(is_blank, batch)) else unbroken + len(batch)
        if unbroken > limits.SENTENCE_TOKENS and not probed:
            probe(make(list(index), list(order)))
            probed = True
        if len(order) > limits.FILE_ROWS:
            raise limits.large_file(name, limits.FILE_ROWS, "rows")
    return make(list(index), order)


def trimmed(cells: Row) -> Row:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def table_grid(name: str, rows: Iterable[Row], lines: Sequence[int], probe: Probe) -> Grid:
    # Rows with a sentence number are all distinct, but their cells are not.
    remaining = (tuple(map(sys.intern, row)) for row in rows)
    return gather(
        name,
        iter(lambda: list(islice(remaining, _BATCH_ROWS)), []),
        lambda distinct, order: Grid(name, "table", list(map(trimmed, distinct)), order, lines),
        lambda row: not any(row),
        probe,
    )


def find_separator(head: str, path: Path) -> str:
    """A tab, a space, or the delimiter of a CSV file."""
    lines = [line for line in head.split("\n", 200)[:200] if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines

    def share(separator: str) -> float:
        return sum(separator in line.rstrip(" \t") for line in lines) / max(len(lines), 1)

    delimiter = max(";,|", key=share)
    is_csv = path.suffix.lower() == ".csv"
    if share("\t") >= 0.5:
        return "\t"
    if share(delimiter) >= 0.5 if is_csv else share(delimiter) > max(0.8, share(" ")):
        return delimiter
    # Where O is left blank, few lines have a tab.
    return "\t" if share("\t") and share(" ") < 0.5 else " "


def split_line(line: str, separator: str) -> Row:
    if separator == "\t" and "\t" in line:
        cells = line.split("\t")
        if " " in line:
            cells = [cell.strip(" ") or cell for cell in cells]
        return cells if cells[-1].strip() else trimmed(cells)
    cells = line.split(" ")
    if "" not in cells and "\t" not in line and not line.isspace():
        return cells
    if not line.strip():
        return []
    cells = _SPACES.split(line.strip(" \t"))
    if len(cells) == 1 and line[0] in " \t":
        # A lone tag: one space before it follows an empty token, and two a token that is a space.
        return [" " if line.startswith("  ") else "", *cells]
    return cells


def text_grid(path: Path, head: str, pieces: Iterable[str], probe: Probe) -> Grid:
    name = file_name(path)
    separator = find_separator(head, path)
    batches = line_batches(pieces, name)
    if separator not in " \t":
        lines: list[int] = []
        return table_grid(name, _csv_rows(name, batches, separator, lines), lines, probe)

    def make(distinct: list[str], order: list[int]) -> Grid:
        rows = [split_line(line, separator) for line in distinct]
        if separator == " ":
            return Grid(name, "spaces", rows, order, range(1, len(order) + 1))
        quoting = [row for row, line in zip(rows, distinct, strict=True) if '"' in line]
        if _quoted_by_spreadsheet(quoting):
            rows = [trimmed(list(map(_unquote, row))) for row in rows]
        return Grid(name, "tabs", rows, order, range(1, len(order) + 1))

    return gather(name, batches, make, lambda line: not line.strip(), probe)


def _quoted_by_spreadsheet(rows: Sequence[Row]) -> bool:
    """In most tab-separated corpora a quotation mark is only a token, or part of one."""
    cells = [cell for row in rows for cell in row if '"' in cell]
    if not all(map(_QUOTED_CELL.fullmatch, cells)):
        return False
    return any(row[-1][0] == '"' for row in rows if row) or any(
        '"' in cell[1:-1] or "," in cell for cell in cells
    )


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def _csv_rows(
    name: str, batches: Iterable[list[str]], delimiter: str, lines: list[int]
) -> Iterator[Row]:
    """Rows, while `lines` is filled with the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    source = (line + "\n" for line in chain.from_iterable(batches))
    reader = csv.reader(source, delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            lines.append(line)
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BenchError(
            f'{name}:{line}: not valid CSV ({error}). A token that is a quotation mark is """".'
        ) from None
