"""Telling a table's data from its title, header, comments and document marks."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress, takewhile
from operator import itemgetter

from benchmark.corpus import limits
from benchmark.corpus.reading.cells import DOCSTART, Cells
from benchmark.corpus.reading.roles import plain_name, roles_by_name, roles_from_header
from benchmark.corpus.reading.tags import standard_tag
from benchmark.corpus.types import Note

_COLUMNS_COMMENT = "# global.columns"
TITLE_ROWS = 20


def _is_comment(row: Sequence[str], width: int, last_cells: set[str]) -> bool:
    """`#` also begins real tokens, so a comment is a line that cannot be a token's."""
    if row[0] == "#" and "=" in row[2:4]:  # `# text = ...` or `# newdoc id = ...`
        return True
    if len(row) == width > 1 and (
        row[-1] in last_cells or row[-1].isupper() or any(map(standard_tag, row[1:]))
    ):
        return False
    return bool(re.match(r"#+( |$)|#.*=", row[0])) or (
        len(row) > width and not standard_tag(row[-1])
    )


def with_body(cells: Cells, columns: str | None) -> Cells:
    """The table with its rows sorted into data, header and comments."""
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
    if widths and max(widths) > limits.COLUMNS:
        widest = max(data, key=lambda index: len(data[index]))
        raise limits.unbroken(cells.place_of_row(widest), "this row", limits.COLUMNS, "columns")
    last_cells = set(map(itemgetter(-1), plain)) if marked else set()
    comments = {}
    header: Sequence[str] = ()
    for index, row in marked.items():
        full_cells = cells.separator == "table" and len(row) == width
        if row[0] == DOCSTART or (
            row[0][0] == "#" and not full_cells and _is_comment(row, width, last_cells)
        ):
            comments[index] = " ".join(data.pop(index))
    for comment in comments.values():
        if comment.startswith(_COLUMNS_COMMENT):
            header = comment.partition("=")[2].split()
    cells = replace(cells, data=data, width=width, header=header, comments=comments)
    if not header:
        cells = _with_found_header(cells, columns)
    if not cells.header and cells.separator == "tabs" and len(widths) > 1:
        cells = _without_alignment_tabs(cells)
    return replace(cells, width=max(cells.width, len(cells.header)))


def _holds_tag(row: Sequence[str]) -> bool:
    listed = re.split(r"[\s,'\"]+", row[-1])[:2] if len(row) > 1 else []
    return any(map(standard_tag, [*row, *listed]))


def top_rows(
    rows: Iterable[int],
    is_data: Callable[[int], bool],
    is_header: Callable[[int], bool],
    may_be_data: Callable[[int], bool],
) -> tuple[list[int], bool]:
    """The rows that may be a table's title and header, and whether the last is its header.

    The search ends above a row that `is_data`, and at one that `may_be_data` and is no header.
    """
    top = []
    for row in takewhile(lambda row: not is_data(row), rows):
        top.append(row)
        if is_header(row):
            return top, True
        if may_be_data(row):
            break
    return top, False


def _with_found_header(cells: Cells, columns: str | None) -> Cells:
    comments = () if cells.separator == "table" else cells.comments
    top, has_header = top_rows(
        (
            index
            for index in cells.order[:TITLE_ROWS]
            if cells.rows[index] and index not in comments
        ),
        is_data=lambda index: any(map(standard_tag, cells.rows[index])),
        is_header=lambda index: _names_columns(cells, index, columns),
        may_be_data=lambda index: _holds_tag(cells.rows[index]),
    )
    if has_header:
        return _with_header(cells, top)
    full = next((index for index in top if len(cells.rows[index]) >= cells.width), None)
    if full is None or cells.separator == "spaces" or not _is_foreign_header(cells, full):
        return cells
    note = Note.at("header", cells.place_of_row(full), "taken as the header: it holds no tag")
    return _with_header(replace(cells, notes=[*cells.notes, note]), top[: top.index(full) + 1])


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


def _with_header(cells: Cells, indexes: list[int]) -> Cells:
    """The last of `indexes` is the header, and the others are its title."""
    end = cells.order.index(indexes[-1])
    # A title is blanked where it stands: the same row further down is data.
    top = [len(cells.rows) if index in indexes else index for index in cells.order[:end]]
    order = (*top, *cells.order[end:])
    data, comments = dict(cells.data), dict(cells.comments)
    for index in indexes:
        if index == indexes[-1] or index not in order:
            data.pop(index, None)
            comments.pop(index, None)
    rows, header = [*cells.rows, ()], cells.rows[indexes[-1]]
    return replace(cells, rows=rows, order=order, data=data, header=header, comments=comments)


def _without_alignment_tabs(cells: Cells) -> Cells:
    """Some files line their tags up with as many tabs as it takes."""
    filled = {index: [cell for cell in row if cell] for index, row in cells.data.items()}
    widths = set(map(len, filled.values()))
    return replace(cells, data=dict(filled), width=widths.pop()) if len(widths) == 1 else cells
