"""Text files and sheets as rows of cells, each distinct row kept once."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, islice
from typing import Literal, NamedTuple, TypeVar

from benchmark.corpus import limits
from benchmark.corpus.reading.columns import Distinct, TokenColumn
from benchmark.corpus.reading.roles import plain_name
from benchmark.corpus.types import Note, Place

_Line = TypeVar("_Line", bound=Hashable)
_BATCH_ROWS = 20_000
DOCSTART = "-DOCSTART-"


class WordRange(NamedTuple):
    """A row of CoNLL-U that stands for several words."""

    words: range
    """Their positions."""
    row: Sequence[str]


@dataclass(frozen=True)
class Cells:
    """A table, whose row at each position is `rows[order[position]]`."""

    name: str
    separator: Literal["spaces", "tabs", "table"]
    rows: list[Sequence[str]]
    """Distinct rows without their trailing empty cells, so a blank row has none."""
    order: Sequence[int]
    lines: Sequence[int]
    sheet: str | None = None
    converted: dict[int, dict[int, object]] = field(default_factory=dict)
    """Cells that a spreadsheet does not hold as text, by column and then by line."""
    notes: list[Note] = field(default_factory=list)
    read_on: Callable[[], "Cells"] | None = None
    """Set if this is only the start, which runs on without a blank row. It gives the whole."""

    data: dict[int, Sequence[str]] = field(default_factory=dict)
    """The rows that hold a token or a sentence, by index. `with_body` gives this and the rest."""
    width: int = 0
    header: Sequence[str] = ()
    comments: dict[int, str] = field(default_factory=dict)
    ranges: Sequence[WordRange] = ()

    @property
    def sample(self) -> list[Sequence[str]]:
        """Enough rows from all over the file to tell what a column holds."""
        return list(islice(self.data.values(), 0, None, len(self.data) // 3000 + 1))

    def sampled_columns(self, width: int) -> list[list[str]]:
        rows = self.sample
        return [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]

    def top(self, column: int, count: int) -> list[str | None]:
        """A column's first cells in the file's order, with None for a row that has none."""
        rows = (self.data.get(index, ()) for index in self.order[:count])
        return [row[column] if column < len(row) else None for row in rows]

    def column(self, column: int) -> TokenColumn:
        values: list[str | None] = [None] * len(self.rows)
        for index, row in self.data.items():
            values[index] = row[column]
        # Sentences keep their places, which must not keep all rows in memory.
        bare = Cells(self.name, self.separator, [], [], self.lines, self.sheet)
        return TokenColumn(values, self.order, partial(bare.place, column=column))

    def only(self, kept: Sequence[bool]) -> "Cells":
        """The table without the other positions, whose neighbours then meet."""
        order, lines = tuple(compress(self.order, kept)), list(compress(self.lines, kept))
        return replace(self, order=order, lines=lines)

    def place(self, position: int, column: int | None = None) -> Place:
        return self.address(self.lines[position], column)

    def place_of_row(self, index: int) -> Place:
        return self.place(self.order.index(index))

    def address(self, line: int, column: int | None) -> Place:
        if self.separator != "table" or column is None:
            return Place(self.name, line)
        letters = ""
        column += 1
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        sheet = f" of sheet '{self.sheet}'" if self.sheet else ""
        return Place(self.name, line, f"cell {letters}{line}{sheet}")


def gather(
    name: str,
    batches: Iterator[Sequence[_Line]],
    make: Callable[[list[_Line], Sequence[int]], Cells],
    is_blank: Callable[[_Line], bool],
) -> Cells:
    """`make` gets the distinct lines and their order."""
    seen: Distinct[_Line] = Distinct()

    def read(*, may_stop: bool) -> Cells:
        unbroken = 0
        for batch in batches:
            seen.add(batch)
            if len(seen.order) > limits.FILE_ROWS:
                raise limits.passed(name, "the file", limits.FILE_ROWS, "rows")
            unbroken = 0 if any(map(is_blank, batch)) else unbroken + len(batch)
            if may_stop and unbroken > limits.SENTENCE_TOKENS:
                start = make(list(seen.index), tuple(seen.order))
                return replace(start, read_on=lambda: read(may_stop=False))
        return make(list(seen.index), tuple(seen.order))

    return read(may_stop=True)


def trimmed(cells: Sequence[str]) -> Sequence[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def table_cells(rows: Iterable[Sequence[str]], empty: Cells) -> Cells:
    """`empty` with these rows in it."""
    # Rows with a sentence number are all distinct, but their cells are not.
    remaining = (tuple(map(sys.intern, row)) for row in rows)
    return gather(
        empty.name,
        iter(lambda: list(islice(remaining, _BATCH_ROWS)), []),
        lambda distinct, order: replace(empty, rows=list(map(trimmed, distinct)), order=order),
        lambda row: not any(row),
    )


def comment_key(comment: str) -> str:
    """The plain name of the key in `# key = value`."""
    return "docstart" if comment.startswith(DOCSTART) else plain_name(comment.partition("=")[0])
