"""Gazetteers: a table with a name on each row, with or without a type."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.formats import delimited, unread, workbooks
from benchmark.corpus.formats.cells import Cells, trimmed
from benchmark.corpus.formats.name_columns import Row, names_and_types, sets_types_apart
from benchmark.corpus.formats.schema import ReadOptions
from benchmark.corpus.formats.sentences import gc_paused
from benchmark.corpus.formats.tags import USUAL_TYPES
from benchmark.corpus.formats.text import InputFile, quoted
from benchmark.corpus.tokenize import nfc, tokenize
from benchmark.corpus.type_names import respelling_notes, usual_spellings
from benchmark.corpus.types import Note, Unit
from benchmark.problems import BenchError, printable

_COMMENT = re.compile("#( |$)|```")
_JSON = re.compile(r'\s*(\[\s*[\[{"]|\{\s*")')


class Names(NamedTuple):
    names: list[tuple[tuple[str, ...], str]]
    """Each name's tokens, and its type."""
    notes: list[Note]


@gc_paused()
def read_names(path: Path, unit: Unit, encoding: str | None) -> Names:
    """A name without a type takes the file's name as its type."""
    file = InputFile(path, ReadOptions(encoding=encoding))
    cells = _table(file)
    distinct = [[cell.strip() for cell in row] for row in cells.rows]
    comments = {at for at, row in enumerate(distinct) if len(row) == 1 and _COMMENT.match(row[0])}
    rows = []
    for line, index in zip(cells.lines, cells.order, strict=False):
        if index in comments:
            file.notes.append(Note("comment", f"{file.name}:{line}", "a comment was left out"))
        else:
            rows.append(Row(file.name, line, distinct[index]))
    stem = printable(path.stem)
    names = [
        (tokens, nfc(kind) or stem)
        for name, kind in names_and_types(rows, file.notes)
        if (tokens := tokenize(name, unit).tokens)
    ]
    if not names:
        raise BenchError(f"{file.name} holds no names.")
    strays = usual_spellings(Counter(kind for _, kind in names))
    if strays:
        names = [(tokens, strays.get(kind, kind)) for tokens, kind in names]
    return Names(names, file.notes + respelling_notes(strays))


def _table(file: InputFile) -> Cells:
    if workbooks.claims(file):
        cells = workbooks.read(file, "Hide or delete all but the list of names.")
    elif unread.claims(file):
        unread.read(file)
    elif _JSON.match(file.head):
        raise BenchError(f"{file.name} is JSON. Write a name, a tab and its type on each line.")
    else:
        cells = delimited.read_table(file, _separator(file), _split)
    return cells.read_on() if cells.read_on else cells


def _separator(file: InputFile) -> str:
    """Names hold commas and spaces too, so these separate only where they set types apart."""
    lines = delimited.first_lines(file)
    delimiter = max(",;|", key=lambda mark: sum(mark in line for line in lines))
    parted = [line.split(delimiter) for line in lines if delimiter in line]
    if 2 * sum("\t" in line.strip() for line in lines) > len(parted):
        return "\t"
    if file.suffix == ".csv":
        return delimiter
    is_common = 2 * len(parted) > len(lines)
    if sets_types_apart([[cell.strip(' "') for cell in row] for row in parted], is_common):
        return delimiter
    if is_common:
        raise BenchError(
            f"{file.name}: in lines such as {quoted(delimiter.join(parted[-1]))}, '{delimiter}' "
            "may part a name from its type, or be part of the name. For the first, rename the file "
            "to .csv. For the second, put a tab and a type after each name."
        )
    return " " if 2 * sum(len(_split(line, " ")) > 1 for line in lines) > len(lines) else "\t"


def _split(line: str, separator: str) -> Sequence[str]:
    """A space parts only a type in capitals from its name: `Ilé Ifẹ̀ LOC` or `LOC Ilé Ifẹ̀`."""
    if separator == "\t":
        return trimmed(line.split("\t"))
    first, _, rest = line.strip().partition(" ")
    name, _, last = line.strip().rpartition(" ")
    if name and last in USUAL_TYPES:
        return [name, last]
    return [rest, first] if rest and first in USUAL_TYPES else trimmed([line])
