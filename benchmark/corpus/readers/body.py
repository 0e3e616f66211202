"""Telling a grid's data from its title, header, comments and document marks."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from benchmark.corpus.readers.grid import Grid, Row
from benchmark.corpus.readers.roles import roles_by_name, roles_from_header
from benchmark.corpus.readers.tags import standard_tag
from benchmark.corpus.types import Note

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

    @cached_property
    def sample(self) -> list[Row]:
        """Enough rows from all over the file to tell what a column holds."""
        return list(islice(self.data.values(), 0, None, len(self.data) // 3000 + 1))

    def sampled(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.sample]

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
    top = [index for index in islice(body.grid.order, _TITLE_ROWS) if body.grid.rows[index]]
    for at, index in enumerate(top):
        row = body.grid.rows[index]
        if index in body.comments and body.grid.kind != "table":
            continue
        if any(map(standard_tag, row)):
            break
        roles = roles_by_name(row)
        named = "token" in roles and len(roles) > 1 and len(row) >= body.width
        if (
            (columns and len(row) > 1 and roles_from_header(columns, row) is not None)
            or {"token", "tag"} <= roles.keys()
            or {"token", "pred"} <= roles.keys()
            or ((named or roles.keys() & {"tag", "pred"}) and _stands_apart(body, index))
        ):
            return _set_header(body, top[: at + 1])
        if index in body.data and _holds_tag(row):
            break
    full = [index for index in top if len(body.data.get(index, ())) >= max(body.width, 2)]
    if full and body.grid.kind != "spaces" and _stands_apart(body, full[0]):
        above = top[: top.index(full[0]) + 1]
        if not body.grid.rows[full[0]][-1].isupper() and all(
            index not in body.data or not _holds_tag(body.data[index]) for index in above
        ):
            message = "taken as the header, because it holds no tag"
            body.notes.append(Note("header", body.place(full[0]), message))
            _set_header(body, above)
    return None


def _stands_apart(body: Body, index: int) -> bool:
    """Whether a row has no tag, above rows that have and that share no last cell with it."""
    row = body.grid.rows[index]
    others = [other for other in body.sample if other is not row and len(other) >= len(row)]
    return (
        len(row) >= max(body.width, 2)
        and not _holds_tag(row)
        and any(map(_holds_tag, others))
        and not any(other[-1] == row[-1] for other in others)
        and (bool(roles_by_name(row)) or all(_holds_tag(o) or o[-1].isupper() for o in others))
    )


def _set_header(body: Body, indexes: list[int]) -> None:
    """The last of `indexes` is the header, and the others are its title."""
    body.header = body.grid.rows[indexes[-1]]
    order = body.grid.order
    end = order.index(indexes[-1])
    # A title is blanked where it stands: the same row further down is data.
    order[:end] = [len(body.grid.rows)] * end
    body.grid.rows.append(())
    for index in indexes:
        if index == indexes[-1] or index not in order:
            body.data.pop(index, None)
            body.comments.pop(index, None)
    body.__dict__.pop("sample", None)
    body.width = max(len(body.header), body.width if body.data else 0)


def _drop_alignment_tabs(body: Body) -> None:
    """Some files line their tags up with as many tabs as it takes."""
    filled: dict[int, Row] = {
        index: [cell for cell in row if cell] for index, row in body.data.items()
    }
    widths = set(map(len, filled.values()))
    if len(widths) == 1:
        body.data, body.width = filled, widths.pop()
        body.__dict__.pop("sample", None)
