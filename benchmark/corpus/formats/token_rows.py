"""Files with a token to a row: CoNLL, CoNLL-U Plus, TSV, CSV and sheets."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse, groupby, pairwise
from unicodedata import normalize

from benchmark.corpus import limits
from benchmark.corpus.formats.body import DOCSTART, comment_key
from benchmark.corpus.formats.cells import Cells
from benchmark.corpus.formats.conllu import drop_multiword_rows, tag_column
from benchmark.corpus.formats.parsed import (
    Column,
    Parsed,
    first_of_many,
    marked_documents,
    notes_at,
    picked,
    shortened,
)
from benchmark.corpus.formats.pre_labels import checked_only
from benchmark.corpus.formats.roles import plain_name
from benchmark.corpus.formats.schema import Field, Schema
from benchmark.corpus.formats.tags import standard_tag
from benchmark.corpus.formats.text import quoted
from benchmark.corpus.types import Note
from benchmark.problems import BenchError, unknown

Bounds = list[tuple[int, int]]

_BREAK, _TOKEN, _COMMENT = b" tc"
_BREAKING_COMMENTS = (DOCSTART, "# sent_id", "# newdoc")
_DOCUMENT_NAMES = {"doc", "docid", "document", "documentid", "newdoc", "newdocid", "docstart"}


def read_token_rows(cells: Cells, schema: Schema) -> Parsed:
    _fit_rows(cells, len(schema.fields))
    bounds = _sentence_bounds(cells, schema)
    if not schema.pred:
        bounds = checked_only(cells, bounds)
    token = schema.token.index if schema.token else 0
    tokens = cells.column(token)
    for start, end in bounds:
        if end - start > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(tokens.place(start))
    if cells.separator == "table":
        swallowed = {token for token in tokens.distinct() if "\n" in token and token.strip()}
        advice = 'In CSV, a token that is a quotation mark is """".'
        tokens.refuse(swallowed, f"the token {{}} runs over several lines. {advice}")
    return Parsed(
        cells.name,
        bounds,
        [cells.lines[start] for start, _ in bounds],
        tokens,
        [tag_column(cells, layer.index, len(schema.fields)) for layer in schema.layers],
        cells.column(schema.pos.index) if schema.pos else None,
        _groups(cells, schema, bounds),
        _ids(cells, schema, bounds) if schema.pred else [],
        [*shortened(cells.notes), *_converted_tokens(cells, token)],
    )


def _sentence_bounds(cells: Cells, schema: Schema) -> Bounds:
    """Ranges of positions. Rows that are neither a token nor a break leave the table."""
    # Where a column numbers the sentences, an empty row inside one does not end it.
    if schema.sentence and len(set(schema.sentence.sample) - {""}) > 1 and not all(cells.rows):
        cells.keep([bool(cells.rows[index]) for index in cells.order])
    shape = _shape(cells)
    # Line ends translated twice leave an empty line after every line.
    if b"tt" not in shape and b"t t t" in shape and b"t   t" in shape:
        rows = enumerate(shape, shape.index(b"t"))
        cells.keep([at % 2 == 0 or kind != _BREAK for at, kind in rows])
        shape = _shape(cells)
    is_numbered = schema.id and schema.id.index == 0 and len(schema.breaks) == 1
    if is_numbered and drop_multiword_rows(cells):
        shape = _shape(cells)
    if cells.comments and (inside := re.search(b"tc+t", shape)):
        position = inside.start() + 1
        raise BenchError(
            f"{cells.place(position)}: {quoted(cells.comments[cells.order[position]])} is "
            "a comment inside a sentence, or a token without its tag."
        )
    bounds = [match.span() for match in re.finditer(b"t+", shape)]
    for column, sign in schema.breaks.items():
        numbers = cells.column(column.index)
        # An input method for Chinese or Yi may have typed a number in full-width digits.
        wide = filterfalse(str.isascii, numbers.distinct())
        values = numbers.translate({text: normalize("NFKC", text) for text in wide}).expand()
        cut = _restarts if sign == "restart" else partial(_changes, numbers)
        bounds = [piece for bound in bounds for piece in pairwise([*cut(values, *bound), bound[1]])]
    return bounds


def _shape(cells: Cells) -> bytes:
    """A letter for each position, so that regular expressions can find the runs."""
    kinds = [_BREAK] * len(cells.rows)
    for index in cells.data:
        kinds[index] = _TOKEN
    for index, comment in cells.comments.items():
        kinds[index] = _BREAK if comment.startswith(_BREAKING_COMMENTS) else _COMMENT
    return bytes(picked(kinds, cells.order))


def _restarts(values: Sequence[str], start: int, end: int) -> Iterator[int]:
    yield start
    yield from (at for at in range(start + 1, end) if values[at] == values[start] in ("0", "1"))


def _changes(numbers: Column, values: Sequence[str], start: int, end: int) -> Iterator[int]:
    """A sentence's number stands on its first row alone, or on each."""
    starts, gaps = [], []
    current, at, numbered, blanks = None, start, 0, 0
    for value, run in groupby(values[start:end]):
        size = len(list(run))
        if not value.strip():
            blanks += size
        else:
            if value != current:
                starts.append(at)
                if blanks > (current is None):  # The first row alone may go without.
                    gaps.append(at - blanks)
            current, blanks, numbered = value, 0, numbered + size
        at += size
    if 2 * numbered > end - start and numbered > len(starts):
        if gaps:
            problem = "this row has no sentence number, and may belong to either side. Fill it in."
            raise first_of_many(f"{numbers.place(gaps[0])}: {problem}", len(gaps) - 1)
        starts = starts[1:]
    yield start
    yield from (at for at in starts if at > start)


def _fit_rows(cells: Cells, width: int) -> None:
    """Pad rows that end in empty cells, and refuse those whose columns have slipped."""
    if set(map(len, cells.data.values())) == {width}:
        return
    spaced = cells.separator == "spaces"
    slipped = {}
    for index, row in [item for item in cells.data.items() if len(item[1]) != width]:
        if len(row) < width and not spaced:
            cells.data[index] = [*row, *[""] * (width - len(row))]
        elif spaced or any(map(standard_tag, row[width:])):
            slipped[index] = row
    if not slipped:
        return
    index, row = next(iter(slipped.items()))
    advice = "If a token holds the separator, put it in quotation marks."
    if len(row) < width:
        advice = "Is a tag or a separator missing?"
    elif all(map(standard_tag, row[width - 1 :])):
        advice = "A second tag marks a nested entity, which is not read. Keep one tag a token."
    elif spaced:
        advice = "If a token or a type holds a space, separate the columns with tabs."
    count = "1 column" if len(row) == 1 else f"{len(row)} columns"
    raise first_of_many(
        f"{cells.place_of_row(index)}: {quoted(' '.join(row))} has {count} where the "
        f"other rows have {width}. {advice}",
        sum(map(slipped.__contains__, cells.order)) - 1,
    )


def _converted_tokens(cells: Cells, column: int) -> list[Note]:
    values = cells.converted.get(column)
    if not values:
        return []
    kept = {cells.lines[at] for at, index in enumerate(cells.order) if index in cells.data}
    lines = sorted(kept & values.keys())
    place = partial(cells.address, column=column)
    for line in lines:
        if not isinstance(values[line], int | float):
            raise BenchError(
                f"{place(line)}: the spreadsheet turned this token into the date or time "
                f"{values[line]}. Format the column as text and type it again."
            )
    message = "the spreadsheet holds this token as a value, so it may have been spelled otherwise"
    return notes_at("converted-cell", lines, place, message)


def _comments_before(cells: Cells, bounds: Bounds) -> Iterator[dict[str, str]]:
    """Each sentence's `# key = value` comments, by plain key."""
    end = 0
    for start, next_end in bounds:
        found = {}
        for position in range(end, start):
            if comment := cells.comments.get(cells.order[position]):
                value = comment.partition("=")[2].strip()
                found[comment_key(comment)] = value or cells.place(position)
        yield found
        end = next_end


def _first_cells(cells: Cells, column: Field, bounds: Bounds) -> list[str]:
    return [cells.data[cells.order[start]][column.index].strip() for start, _ in bounds]


def _ids(cells: Cells, schema: Schema, bounds: Bounds) -> Sequence[str | None]:
    if cells.comments:
        return [found.get("sentid") or found.get("id") for found in _comments_before(cells, bounds)]
    return _first_cells(cells, next(iter(schema.breaks)), bounds) if schema.breaks else []


def _groups(cells: Cells, schema: Schema, bounds: Bounds) -> list[str | None] | None:
    if isinstance(schema.group, Field):
        marks = _first_cells(cells, schema.group, bounds)
    elif schema.group:
        comments = list(_comments_before(cells, bounds))
        keys = {plain_name(schema.group)}
        if keys <= _DOCUMENT_NAMES:
            keys = _DOCUMENT_NAMES
        marks = [next((found[key] for key in found if key in keys), "") for found in comments]
        if schema.group_asked and not any(marks):
            known = {*cells.header, *(key for found in comments for key in found)}
            raise unknown(f"--group column of {cells.name}", schema.group, known)
    else:
        return None
    if not schema.group_asked:
        return marked_documents(marks, cells.name)
    # A document is often named on its first row only.
    current = None
    return [current := mark or current for mark in marks]
