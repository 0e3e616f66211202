"""Telling a grid's data from its title, header, comments and document marks."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from benchmark.corpus import limits
from benchmark.corpus.formats.grid import Grid, Row
from benchmark.corpus.formats.roles import roles_by_name, roles_from_header
from benchmark.corpus.formats.tagged import Column
from benchmark.corpus.formats.tags import standard_tag
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

DOCSTART = "-DOCSTART-"
_COLUMNS_COMMENT = "# global.columns"
_TITLE_ROWS = 20


@dataclass
class Body:
    grid: Grid
    data: dict[int, Row]
    """The rows that hold a token or a sentence, by their index in the grid."""
    width: int
    header: Row = ()
    comments: dict[int, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    @property
    def sample(self) -> list[Row]:
        """Enough rows from all over the file to tell what a column holds."""
        return list(islice(self.data.values(), 0, None, len(self.data) // 3000 + 1))

    def sampled(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.sample]

    def column(self, column: int) -> Column:
        values: list[str | None] = [None] * len(self.grid.rows)
        for index, row in self.data.items():
            values[index] = row[column]
        return Column(values, self.grid.order, partial(self.grid.place, column=column))

    def place(self, index: int, column: int | None = None) -> str:
        return self.grid.place(self.grid.order.index(index), column)


def _is_comment(row: Row, width: int, last_cells: set[str]) -> bool:
    """`#` also begins real tokens, so a comment is a line that cannot be a token's."""
    if row[0] == "#" and row[2:3] == ["="]:
        return True
    if len(row) == width > 1 and (
        row[-1] in last_cells or row[-1].isupper() or any(map(standard_tag, row[1:]))
    ):
        return False
    return bool(re.match(r"#+( |$)|#.*=", row[0])) or (
        len(row) > width and not standard_tag(row[-1])
    )


def find_body(grid: Grid, columns: str | None) -> Body:
    data = {index: row for index, row in enumerate(grid.rows) if row}
    marked = {index: row for index, row in data.items() if row[0].startswith(("#", DOCSTART))}
    plain = [row for index, row in data.items() if index not in marked] if marked else data.values()
    widths = Counter(map(len, plain)) or Counter(map(len, list(marked.values())[-1:]))
    if grid.kind != "spaces" and len(widths) > 1:
        widths.pop(1, None)  # Tokens whose tag was left blank.
    width = widths.most_common(1)[0][0] if widths else 0
    body = Body(grid, data, width)
    if widths and max(widths) > limits.COLUMNS:
        widest = max(data, key=lambda index: len(data[index]))
        raise BenchError(
            f"{body.place(widest)}: this row passes the limit of {limits.COLUMNS:,} columns. "
            "The file may lack line and sentence breaks."
        )
    last_cells = {row[-1] for row in plain} if marked else set()
    for index, row in marked.items():
        full_cells = grid.kind == "table" and len(row) == width
        if row[0] == DOCSTART or (
            row[0][0] == "#" and not full_cells and _is_comment(row, width, last_cells)
        ):
            body.comments[index] = " ".join(data.pop(index))
    for comment in body.comments.values():
        if comment.startswith(_COLUMNS_COMMENT):
            body.header = comment.partition("=")[2].split()
    if not body.header:
        _take_header(body, columns)
    if not body.header and grid.kind == "tabs" and len(widths) > 1:
        _drop_alignment_tabs(body)
    return body


def _holds_tag(row: Row) -> bool:
    return any(standard_tag(cell) for cell in row) or any(
        standard_tag(word) for word in re.split(r"[\s,'\"]+", row[-1])[:2] if len(row) > 1
    )


def _take_header(body: Body, columns: str | None) -> None:
    top: list[int] = []
    for index in islice(body.grid.order, _TITLE_ROWS):
        row = body.grid.rows[index]
        if not row or (index in body.comments and body.grid.kind != "table"):
            continue
        if any(map(standard_tag, row)):
            break
        top.append(index)
        if _names_columns(body, index, columns):
            _set_header(body, top)
            return
        if _holds_tag(row):
            break
    full = next((index for index in top if len(body.grid.rows[index]) >= body.width), None)
    if full is not None and body.grid.kind != "spaces" and _is_foreign_header(body, full):
        body.notes.append(Note("header", body.place(full), "taken as the header: it holds no tag"))
        _set_header(body, top[: top.index(full) + 1])


def _names_columns(body: Body, index: int, columns: str | None) -> bool:
    row = body.grid.rows[index]
    if columns and len(row) > 1 and roles_from_header(columns, row) is not None:
        return True
    roles = roles_by_name(row)
    has_tags = "tag" in roles or "pred" in roles
    if "token" in roles and has_tags:
        return True
    return (has_tags or len(roles) > 1) and _stands_apart(body, index)


def _is_foreign_header(body: Body, index: int) -> bool:
    """Names in a language that we do not know, as opposed to a mistyped first tag."""
    last = body.grid.rows[index][-1]
    others = [row for row in body.sample if row[-1] != last and len(row) >= body.width]
    types = {tag[2:].casefold() for row in others if (tag := standard_tag(row[-1]))}
    return (
        not last.isupper()
        and types.isdisjoint(re.findall(r"\w+", last.casefold()))
        and all(_holds_tag(row) or row[-1].isupper() for row in others)
        and _stands_apart(body, index)
    )


def _stands_apart(body: Body, index: int) -> bool:
    """Whether a row has no tag, above rows that have and that share no last cell with it."""
    row = body.grid.rows[index]
    others = [other for other in body.sample if other is not row and len(other) >= len(row)]
    return (
        len(row) >= max(body.width, 2)
        and not _holds_tag(row)
        and any(map(_holds_tag, others))
        and not any(other[-1] == row[-1] for other in others)
    )


def _set_header(body: Body, indexes: list[int]) -> None:
    """The last of `indexes` is the header, and the others are its title."""
    body.header = body.grid.rows[indexes[-1]]
    order = body.grid.order
    end = order.index(indexes[-1])
    # A title is blanked where it stands: the same row further down is data.
    order[:end] = [len(body.grid.rows) if index in indexes else index for index in order[:end]]
    body.grid.rows.append(())
    for index in indexes:
        if index == indexes[-1] or index not in order:
            body.data.pop(index, None)
            body.comments.pop(index, None)
    body.width = max(len(body.header), body.width if body.data else 0)


def _drop_alignment_tabs(body: Body) -> None:
    """Some files line their tags up with as many tabs as it takes."""
    filled: dict[int, Row] = {
        index: [cell for cell in row if cell] for index, row in body.data.items()
    }
    widths = set(map(len, filled.values()))
    if len(widths) == 1:
        body.data, body.width = filled, widths.pop()
