"""Which rows and columns of a gazetteer hold its names and their types."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from benchmark.corpus.formats.roles import plain_name
from benchmark.corpus.formats.tags import USUAL_TYPES
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

_NAME_HEADER = re.compile(
    r"(entity|place|full)?(name|text)s?|entity|entities|(word|term|token|phrase|mention)s?"
)
_TYPE_HEADER = re.compile(r"(entity|ner?)?(type|label|tag)s?|category|class|kind|ner?")
_TITLE_ROWS = 20
_SAMPLED_ROWS = 2000
_FEWEST_TYPED = 3
"""From here on, typed rows show that an odd row above them is no name."""
_FEWEST_VARIED = 20


class Row(NamedTuple):
    file: str
    line: int
    cells: list[str]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def _is_usual_type(cell: str) -> bool:
    return cell.upper() in USUAL_TYPES


def _is_type(cell: str) -> bool:
    """By its looks alone. Acronyms look the same, so only most of a column counts."""
    return _is_usual_type(cell) or bool(re.fullmatch(r"[A-Z][A-Z_.-]{2,}", cell))


def sets_types_apart(rows: Sequence[Sequence[str]], is_common: bool) -> bool:
    """Whether lines that were cut at a comma or the like are a table. Few need a usual type."""
    if is_common and any(_TYPE_HEADER.fullmatch(plain_name(x)) for row in rows[:3] for x in row):
        return True
    typed = sum(any(map(_is_type if is_common else _is_usual_type, row)) for row in rows)
    return 2 * typed > len(rows)


def names_and_types(rows: list[Row], notes: list[Note]) -> list[tuple[str, str]]:
    """The type is empty where a row has none."""
    start, columns = _by_header(rows) or (_title_end(rows), None)
    body = [row for row in rows[start:] if row.cells]
    name, kind = columns or _by_contents(body)
    left_out = [row for row in rows[:start] if row.cells]
    if not columns and _is_foreign_header([row.cell(kind) for row in body[:_SAMPLED_ROWS]]):
        left_out.append(body.pop(0))
    for row in left_out:
        shown = quoted(" ".join(row.cells).strip())
        notes.append(Note("header", row.place, f"{shown} was taken for a title or header"))
    header = left_out[-1].cells if left_out else None  # Joined files repeat it.
    return [(row.cell(name), row.cell(kind)) for row in body if row.cells != header]


def _by_header(rows: Sequence[Row]) -> tuple[int, tuple[int, int | None]] | None:
    """Where the names start, and the columns that a header gives to them and their types."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        names, kinds = (
            [column for column, cell in enumerate(row.cells) if pattern.fullmatch(plain_name(cell))]
            for pattern in (_NAME_HEADER, _TYPE_HEADER)
        )
        others = [column for column, cell in enumerate(row.cells) if cell and column not in kinds]
        below = [other for other in rows[at + 1 : at + _TITLE_ROWS] if other.cells != row.cells]
        if any(other.cell(c) == row.cells[c] for other in below for c in names + kinds):
            break  # It is a type, such as `name` or `label`.
        if kinds and len(names or others) == 1:
            return at + 1, ((names or others)[0], kinds[0])
        # Further down a plain list, such a word is a name.
        if len(names) == 1 and (at == 0 or not rows[at - 1].cells):
            return at + 1, (names[0], _types_beside(names[0], row, rows[at + 1 :]))
        if any(map(_is_usual_type, row.cells)):
            break
    return None


def _types_beside(name: int, header: Row, rows: Sequence[Row]) -> int | None:
    """The one column of types, where the header has a word for it that we do not know."""
    sample = _sample([row for row in rows if row.cells])
    others = [column for column, cell in enumerate(header.cells) if cell and column != name]
    found = [at for at in others if any(_evidence([row.cell(at) for row in sample]))]
    if found[1:]:
        raise _unclear(header, "several columns may hold the types")
    return found[0] if found else None


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: len(rows) // _SAMPLED_ROWS + 1]


def _title_end(rows: Sequence[Row]) -> int:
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


def _filled_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})


def _by_contents(rows: Sequence[Row]) -> tuple[int, int | None]:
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


def _is_foreign_header(kinds: Sequence[str]) -> bool:
    """Whether the first row's type is like no other, as in a header in another language."""
    if len(kinds) < _FEWEST_TYPED or not kinds[0] or _is_type(kinds[0]):
        return False
    first, *rest = kinds
    is_repeated = len(rest) >= _FEWEST_VARIED and min(Counter(rest).values()) > 1
    return first not in rest and (all(map(_is_type, filter(None, rest))) or is_repeated)


def _unclear(row: Row, problem: str) -> BenchError:
    return BenchError(
        f"{row.place}: {problem}, in {quoted(row.cells)}. Add a header row that calls the columns "
        "name and type, or name alone. Others are then left out."
    )
