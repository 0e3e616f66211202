"""Files with a token to a row: CoNLL, CoNLL-U Plus, TSV, CSV and sheets."""

import re
from collections.abc import Iterator
from functools import partial

from benchmark.corpus.formats.body import DOCSTART, Body
from benchmark.corpus.formats.breaks import Bounds, sentence_bounds
from benchmark.corpus.formats.grid import Row
from benchmark.corpus.formats.layout import CONLLU_WIDTH, Layout
from benchmark.corpus.formats.options import Layer, ReadOptions
from benchmark.corpus.formats.roles import plain_name, says_document
from benchmark.corpus.formats.sentences import check_lengths
from benchmark.corpus.formats.tagged import Column, Tagged, marked_documents, notes_at
from benchmark.corpus.formats.tags import PLACEHOLDERS, standard_tag
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.types import Note
from benchmark.problems import BenchError, unknown

_TAG_IN_MISC = re.compile(r"(?:^|\|)(?:NER?|name)=([^|]+)", re.IGNORECASE)
_DOCUMENT_NAMES = {"doc", "docid", "document", "documentid", "newdoc", "newdocid", "docstart"}


def read_columns(body: Body, layout: Layout, options: ReadOptions, layer: Layer) -> Tagged:
    _fit_rows(body, layout)
    bounds = sentence_bounds(body, layout)
    grid = body.grid
    tokens = body.column(layout.token)
    check_lengths(bounds, tokens.place)
    if grid.kind == "table":
        _refuse_runaway_quotes(tokens)
    pos = None if layout.pos is None else body.column(layout.pos)
    return Tagged(
        grid.name,
        bounds,
        [grid.lines[start] for start, _ in bounds],
        tokens,
        [_tag_column(body, layout, column) for column in layout.tags],
        pos if pos and pos.distinct() - PLACEHOLDERS else None,
        groups=_groups(body, layout, bounds, options.group),
        ids=_ids(body, layout, bounds) if layer == "predicted" else None,
        notes=body.notes + _converted_tokens(body, layout),
    )


def _tag_column(body: Body, layout: Layout, index: int) -> Column:
    column = body.column(index)
    if layout.width == CONLLU_WIDTH == index + 1:
        found = {value: _TAG_IN_MISC.search(value) for value in column.distinct()}
        if any(found.values()):
            return column.translate({v: m[1] if m else "O" for v, m in found.items()})
    return column


def _fit_rows(body: Body, layout: Layout) -> None:
    """Pad rows that end in empty cells, and refuse those whose columns have slipped."""
    width, spaced = layout.width, body.grid.kind == "spaces"
    for index, row in [item for item in body.data.items() if len(item[1]) != width]:
        if len(row) < width and not spaced:
            body.data[index] = [*row, *[""] * (width - len(row))]
        elif spaced or any(map(standard_tag, row[width:])):
            raise BenchError(
                f"{body.place(index)}: {quoted(' '.join(row))} has {len(row)} "
                f"column{'s' * (len(row) > 1)} where the other rows have {width}. "
                + _advice(row, width, spaced)
            )


def _advice(row: Row, width: int, spaced: bool) -> str:
    if len(row) < width:
        return "Is a tag or a separator missing?"
    if spaced:
        return "If a token holds a space, separate the columns with tabs."
    return "If a token holds the separator, put it in quotation marks."


def _refuse_runaway_quotes(tokens: Column) -> None:
    if swallowed := {token for token in tokens.distinct() if "\n" in token and token.strip()}:
        place, token = tokens.first(swallowed)
        raise BenchError(
            f"{place}: the token {quoted(token)} runs over several lines. "
            'In CSV, a token that is a quotation mark is """".'
        )


def _converted_tokens(body: Body, layout: Layout) -> list[Note]:
    grid = body.grid
    cells = grid.converted.get(layout.token)
    if not cells:
        return []
    kept = {grid.lines[at] for at, index in enumerate(grid.order) if index in body.data}
    lines = sorted(kept & cells.keys())
    place = partial(grid.address, column=layout.token)
    for line in lines:
        if not isinstance(cells[line], int | float):
            raise BenchError(
                f"{place(line)}: the spreadsheet turned this token into the date or time "
                f"{cells[line]}. Format the column as text and type it again."
            )
    message = "the spreadsheet holds this token as a value, so it may have been spelled otherwise"
    return notes_at("converted-cell", lines, place, message)


def _comments_before(body: Body, bounds: Bounds) -> Iterator[dict[str, str]]:
    """Each sentence's `# key = value` comments, by plain key."""
    end = 0
    for start, next_end in bounds:
        found = {}
        for position in range(end, start):
            if comment := body.comments.get(body.grid.order[position]):
                key, _, value = comment.partition("=")
                name = "docstart" if comment.startswith(DOCSTART) else plain_name(key)
                found[name] = value.strip() or body.grid.place(position)
        yield found
        end = next_end


def _ids(body: Body, layout: Layout, bounds: Bounds) -> list[str | None]:
    if body.comments:
        return [found.get("sentid") or found.get("id") for found in _comments_before(body, bounds)]
    starts = bounds if layout.breaks else []
    return [body.data[body.grid.order[start]][layout.breaks[0]] for start, _ in starts]


def _groups(
    body: Body, layout: Layout, bounds: Bounds, name: str | None
) -> list[str | None] | None:
    if layout.group is not None:
        stated = [body.data[body.grid.order[start]][layout.group].strip() for start, _ in bounds]
    elif name:
        keys = _DOCUMENT_NAMES if plain_name(name) in _DOCUMENT_NAMES else {plain_name(name)}
        comments = list(_comments_before(body, bounds))
        stated = [next((found[key] for key in found if key in keys), "") for found in comments]
        if not any(stated):
            known = {*body.header, *(key for found in comments for key in found)}
            raise unknown(f"--group column of {body.grid.name}", name, known)
    else:
        return _marked_documents(body, layout, bounds)
    # A document is often named on its first row only.
    current = None
    return [current := value or current for value in stated]


def _marked_documents(body: Body, layout: Layout, bounds: Bounds) -> list[str | None] | None:
    columns = [c for c, name in enumerate(body.header) if says_document(name) and c != layout.token]
    marks = []
    if columns:
        marks = [body.data[body.grid.order[start]][columns[0]].strip() for start, _ in bounds]
    elif any(
        comment.startswith(DOCSTART) or says_document(comment.partition("=")[0])
        for comment in body.comments.values()
    ):
        comments = _comments_before(body, bounds)
        marks = [
            next((found[key] for key in found if says_document(key)), "") for found in comments
        ]
    return marked_documents(marks, body.grid.name)
