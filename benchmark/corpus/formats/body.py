"""Telling a table's data from its title, header, comments and document marks."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, islice
from operator import itemgetter

from benchmark.corpus import limits
from benchmark.corpus.formats.cells import Cells
from benchmark.corpus.formats.roles import plain_name, roles_by_name, roles_from_header
from benchmark.corpus.formats.tags import standard_tag
from benchmark.corpus.types import Note

DOCSTART = "-DOCSTART-"
_COLUMNS_COMMENT = "# global.columns"
_TITLE_ROWS = 20


def comment_key(comment: str) -> str:
    """The plain name of the key in `# key = value`."""
    return "docstart" if comment.startswith(DOCSTART) else plain_name(comment.partition("=")[0])


def _is_comment(row: Sequence[str], width: int, last_cells: set[str]) -> bool:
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


def find_body(cells: Cells, columns: str | None) -> None:
    """Sort the rows into data, header and comments."""
    data = dict(compress(enumerate(cells.rows), cells.rows))
    # Both marks sort before the full stop, and few tokens do.
    early = [index for index, row in data.items() if row[0] < "."]
    marked = {index: data[index] for index in early if data[index][0].startswith(("#", DOCSTART))}
    unmarked = dict(data)
    for index in marked:
        del unmarked[index]
    plain = unmarked.values()
    widths = Counter(map(len, plain)) or Counter(map(len, list(marked.values())[-1:]))
    if cells.separator != "spaces" and len(widths) > 1:
        widths.pop(1, None)  # Tokens whose tag was left blank.
    width = widths.most_common(1)[0][0] if widths else 0
    cells.data, cells.width, cells.comments = data, width, {}
    if widths and max(widths) > limits.COLUMNS:
        widest = max(data, key=lambda index: len(data[index]))
        raise limits.unbroken(cells.place_of_row(widest), "this row", limits.COLUMNS, "columns")
    last_cells = set(map(itemgetter(-1), plain)) if marked else set()
    for index, row in marked.items():
        full_cells = cells.separator == "table" and len(row) == width
        if row[0] == DOCSTART or (
            row[0][0] == "#" and not full_cells and _is_comment(row, width, last_cells)
        ):
            cells.comments[index] = " ".join(data.pop(index))
    for comment in cells.comments.values():
        if comment.startswith(_COLUMNS_COMMENT):
            cells.header = comment.partition("=")[2].split()
    if not cells.header:
        _take_header(cells, columns)
    if not cells.header and cells.separator == "tabs" and len(widths) > 1:
        _drop_alignment_tabs(cells)
    cells.width = max(cells.width, len(cells.header))


def _holds_tag(row: Sequence[str]) -> bool:
    listed = re.split(r"[\s,'\"]+", row[-1])[:2] if len(row) > 1 else []
    return any(map(standard_tag, [*row, *listed]))


def _take_header(cells: Cells, columns: str | None) -> None:
    top: list[int] = []
    for index in islice(cells.order, _TITLE_ROWS):
        row = cells.rows[index]
        if not row or (index in cells.comments and cells.separator != "table"):
            continue
        if any(map(standard_tag, row)):
            break
        top.append(index)
        if _names_columns(cells, index, columns):
            _set_header(cells, top)
            return
        if _holds_tag(row):
            break
    full = next((index for index in top if len(cells.rows[index]) >= cells.width), None)
    if full is not None and cells.separator != "spaces" and _is_foreign_header(cells, full):
        note = Note("header", cells.place_of_row(full), "taken as the header: it holds no tag")
        cells.notes = [*cells.notes, note]
        _set_header(cells, top[: top.index(full) + 1])


def _names_columns(cells: Cells, index: int, columns: str | None) -> bool:
    row = cells.rows[index]
    if columns and len(row) > 1 and roles_from_header(columns, row) is not None:
        return True
    roles = roles_by_name(row)
    has_tags = "tag" in roles or "pred" in roles
    is_label_studios = "annotationid" in map(plain_name, row)
    if ("token" in roles and has_tags) or is_label_studios:
        return True
    return (has_tags or len(roles) > 1) and _stands_apart(cells, index)


def _is_foreign_header(cells: Cells, index: int) -> bool:
    """Names in a language that we do not know, as opposed to a mistyped first tag."""
    last = cells.rows[index][-1]
    others = [row for row in cells.sample if row[-1] != last and len(row) >= cells.width]
    types = {tag[2:].casefold() for row in others if (tag := standard_tag(row[-1]))}
    return (
        not last.isupper()
        and types.isdisjoint(re.findall(r"\w+", last.casefold()))
        and all(_holds_tag(row) or row[-1].isupper() for row in others)
        and _stands_apart(cells, index)
    )


def _stands_apart(cells: Cells, index: int) -> bool:
    """Whether a row has no tag, above rows that have and that share no last cell with it."""
    row = cells.rows[index]
    others = [other for other in cells.sample if other is not row and len(other) >= len(row)]
    return (
        len(row) >= max(cells.width, 2)
        and not _holds_tag(row)
        and any(map(_holds_tag, others))
        and not any(other[-1] == row[-1] for other in others)
    )


def _set_header(cells: Cells, indexes: list[int]) -> None:
    """The last of `indexes` is the header, and the others are its title."""
    cells.header = cells.rows[indexes[-1]]
    end = cells.order.index(indexes[-1])
    # A title is blanked where it stands: the same row further down is data.
    top = [len(cells.rows) if index in indexes else index for index in cells.order[:end]]
    cells.order = (*top, *cells.order[end:])
    cells.rows.append(())
    for index in indexes:
        if index == indexes[-1] or index not in cells.order:
            cells.data.pop(index, None)
            cells.comments.pop(index, None)


def _drop_alignment_tabs(cells: Cells) -> None:
    """Some files line their tags up with as many tabs as it takes."""
    filled = {index: [cell for cell in row if cell] for index, row in cells.data.items()}
    widths = set(map(len, filled.values()))
    if len(widths) == 1:
        cells.data, cells.width = dict(filled), widths.pop()
