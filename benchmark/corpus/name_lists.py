"""Gazetteers: a table with a name on each row, with or without a type."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.detection.header import TITLE_ROWS, top_rows
from benchmark.corpus.formats import delimited, unread, workbooks
from benchmark.corpus.reading.cells import Cells, trimmed
from benchmark.corpus.reading.files import InputFile, quoted
from benchmark.corpus.reading.roles import plain_name
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.reading.sentences import gc_paused
from benchmark.corpus.reading.tags import USUAL_TYPES
from benchmark.corpus.text.tokens import Tokenizer, nfc
from benchmark.corpus.type_names import respelling_notes, usual_spellings
from benchmark.corpus.types import Note, Unit
from benchmark.problems import BenchError, printable

_COMMENT = re.compile("#( |$)|```")
_JSON = re.compile(r'\s*(\[\s*[\[{"]|\{\s*")')
_NAME_HEADER = re.compile(
    r"(entity|place|full)?(name|text)s?|entity|entities|(word|term|token|phrase|mention)s?"
)
_TYPE_HEADER = re.compile(r"(entity|ner?)?(type|label|tag)s?|category|class|kind|ner?")
_SAMPLED_ROWS = 2000
_FEWEST_TYPED = 3
"""From here on, typed rows show that an odd row above them is no name."""
_FEWEST_VARIED = 20


class ListedNames(NamedTuple):
    names: list[tuple[tuple[str, ...], str]]
    """Each name's tokens, and its type."""
    notes: list[Note]


class _NameRow(NamedTuple):
    file: str
    line: int
    cells: list[str]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def matching(self, header: re.Pattern[str]) -> list[int]:
        """The columns whose cell is such a header."""
        return [at for at, cell in enumerate(self.cells) if header.fullmatch(plain_name(cell))]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@gc_paused()
def read_names(
    path: Path, unit: Unit, encoding: str | None, tokenizer: Tokenizer | None = None
) -> ListedNames:
    """Names cut by `tokenizer`, or by the fixed rules. One without a type takes the file's name."""
    file = InputFile(path, ReadOptions(encoding=encoding))
    cells = _table(file)
    distinct = [[cell.strip() for cell in row] for row in cells.rows]
    comments = {at for at, row in enumerate(distinct) if len(row) == 1 and _COMMENT.match(row[0])}
    rows = []
    for line, index in zip(cells.lines, cells.order, strict=False):
        if index in comments:
            file.notes.append(Note("comment", f"{file.name}:{line}", "a comment was left out"))
        else:
            rows.append(_NameRow(file.name, line, distinct[index]))
    stem, tokenizer = printable(path.stem), tokenizer or Tokenizer(unit)
    typed = _names_and_types(rows, file.notes)
    offsets = tokenizer.offsets([name for name, _ in typed])
    names = [
        (tokenizer.sentence(name, cut).tokens, nfc(kind) or stem)
        for (name, kind), cut in zip(typed, offsets, strict=True)
        if cut
    ]
    if not names:
        raise BenchError(f"{file.name} holds no names.")
    strays = usual_spellings(Counter(kind for _, kind in names))
    if strays:
        names = [(tokens, strays.get(kind, kind)) for tokens, kind in names]
    return ListedNames(names, file.notes + respelling_notes(strays))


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
    if _sets_types_apart([[cell.strip(' "') for cell in row] for row in parted], is_common):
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


def _is_usual_type(cell: str) -> bool:
    return cell.upper() in USUAL_TYPES


def _is_type(cell: str) -> bool:
    """By its looks alone. Acronyms look the same, so only most of a column counts."""
    return _is_usual_type(cell) or bool(re.fullmatch(r"[A-Z][A-Z_.-]{2,}", cell))


def _sets_types_apart(rows: Sequence[Sequence[str]], is_common: bool) -> bool:
    """Whether lines that were cut at a comma or the like are a table. Few need a usual type."""
    if is_common and any(_TYPE_HEADER.fullmatch(plain_name(x)) for row in rows[:3] for x in row):
        return True
    typed = sum(any(map(_is_type if is_common else _is_usual_type, row)) for row in rows)
    return 2 * typed > len(rows)


def _names_and_types(rows: list[_NameRow], notes: list[Note]) -> list[tuple[str, str]]:
    """The type is empty where a row has none."""
    start, columns = _by_header(rows) or (_title_end(rows), None)
    body = [row for row in rows[start:] if row.cells]
    name, kind = columns or _by_contents(body)
    left_out = [row for row in rows[:start] if row.cells]
    if not columns and _first_type_is_odd([row.cell(kind) for row in body[:_SAMPLED_ROWS]]):
        left_out.append(body.pop(0))
    for row in left_out:
        shown = quoted(" ".join(row.cells).strip())
        notes.append(Note("header", row.place, f"{shown} was taken for a title or header"))
    header = left_out[-1].cells if left_out else None  # Joined files repeat it.
    return [(row.cell(name), row.cell(kind)) for row in body if row.cells != header]


def _by_header(rows: Sequence[_NameRow]) -> tuple[int, tuple[int, int | None]] | None:
    """Where the names start, and the columns that a header gives to them and their types."""

    def is_repeated_below(at: int) -> bool:
        """Then a word such as `name` or `label` is a type."""
        row = rows[at]
        below = [other for other in rows[at + 1 : at + TITLE_ROWS] if other.cells != row.cells]
        named = row.matching(_NAME_HEADER) + row.matching(_TYPE_HEADER)
        return any(other.cell(column) == row.cells[column] for other in below for column in named)

    top, has_header = top_rows(
        range(min(len(rows), TITLE_ROWS)),
        is_data=is_repeated_below,
        is_header=lambda at: _header_columns(rows, at) is not None,
        may_be_data=lambda at: any(map(_is_usual_type, rows[at].cells)),
    )
    columns = _header_columns(rows, top[-1]) if has_header else None
    return (len(top), columns) if columns else None


def _header_columns(rows: Sequence[_NameRow], at: int) -> tuple[int, int | None] | None:
    """The columns of the names and of their types, if this row is a header."""
    row = rows[at]
    names, kinds = row.matching(_NAME_HEADER), row.matching(_TYPE_HEADER)
    others = [column for column, cell in enumerate(row.cells) if cell and column not in kinds]
    if kinds and len(names or others) == 1:
        return (names or others)[0], kinds[0]
    # Further down a plain list, such a word is a name.
    if len(names) == 1 and (at == 0 or not rows[at - 1].cells):
        return names[0], _types_beside(names[0], row, rows[at + 1 :])
    return None


def _types_beside(name: int, header: _NameRow, rows: Sequence[_NameRow]) -> int | None:
    """The one column of types, where the header has a word for it that we do not know."""
    sample = _sample([row for row in rows if row.cells])
    others = [column for column, cell in enumerate(header.cells) if cell and column != name]
    found = [at for at in others if any(_evidence([row.cell(at) for row in sample]))]
    if found[1:]:
        raise _unclear(header, "several columns may hold the types")
    return found[0] if found else None


def _sample(rows: list[_NameRow]) -> list[_NameRow]:
    return rows[:: len(rows) // _SAMPLED_ROWS + 1]


def _title_end(rows: Sequence[_NameRow]) -> int:
    """Single cells above a table of typed names, or one line set off above a plain list."""
    filled = [at for at, row in enumerate(rows) if row.cells]
    wide = [at for at in filled if len(rows[at].cells) - rows[at].cells.count("") > 1]
    if not wide:
        is_set_off = len(filled) > 2 and filled[1] - filled[0] > 1 == filled[2] - filled[1]
        return filled[1] if is_set_off else 0
    above = filled.index(wide[0])
    is_set_off = above > 0 and not rows[wide[0] - 1].cells
    is_clear = is_set_off or len(wide) >= max(_FEWEST_TYPED, above + 1)
    return wide[0] if is_clear and above + len(wide) == len(filled) and above <= 3 else 0


def _filled_columns(rows: Sequence[_NameRow]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})


def _by_contents(rows: Sequence[_NameRow]) -> tuple[int, int | None]:
    columns = _filled_columns(rows)
    if columns[1:] and all(row.cell(columns[0]).isdecimal() for row in rows[1:] or rows):
        columns.pop(0)  # It numbers the rows.
    if len(columns) < 2:
        return (columns or [0])[0], None
    first, second, *more = columns
    if more:
        row = next(row for row in rows if any(row.cells[more[0] :]))
        raise _unclear(row, "expected a name, or a name and its type")
    pairs = _sample([row for row in rows if row.cell(second) and row.cells[first]])
    if not pairs:
        raise _unclear(rows[0], "expected the names in one column")
    ours, theirs = ([row.cell(column) for row in pairs] for column in (first, second))
    if _evidence(ours) > _evidence(theirs):
        if not any(_evidence(ours)[:2]):
            raise _unclear(pairs[0], "either column may hold the types")
        return second, first
    if not any(_evidence(theirs)) and len(pairs) >= _FEWEST_VARIED:
        raise _unclear(pairs[0], "the second column is too varied to hold types")
    return first, second


def _evidence(cells: Sequence[str]) -> tuple[bool, bool, bool]:
    """That a column holds types, the strongest first: usual ones, repeated ones, capitals."""
    usual = sum(map(_is_usual_type, cells))
    capitals = sum(map(_is_type, cells))
    return 2 * usual >= len(cells), 3 * len(set(cells)) <= 2 * len(cells), 2 * capitals > len(cells)


def _first_type_is_odd(kinds: Sequence[str]) -> bool:
    """Whether the first row's type is like no other, as in a header in another language."""
    if len(kinds) < _FEWEST_TYPED or not kinds[0] or _is_type(kinds[0]):
        return False
    first, *rest = kinds
    is_repeated = len(rest) >= _FEWEST_VARIED and min(Counter(rest).values()) > 1
    return first not in rest and (all(map(_is_type, filter(None, rest))) or is_repeated)


def _unclear(row: _NameRow, problem: str) -> BenchError:
    return BenchError(
        f"{row.place}: {problem}, in {quoted(row.cells)}. Add a header row that calls the columns "
        "name and type, or name alone. Others are then left out."
    )
