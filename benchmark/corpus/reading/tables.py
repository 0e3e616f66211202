"""A table with a token to a row, read by its schema: CoNLL, CoNLL-U, TSV, CSV and sheets.

CoNLL-U adds tags in MISC, ranges of words and empty nodes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse, groupby, pairwise
from unicodedata import normalize

from benchmark.corpus import limits
from benchmark.corpus.reading.cells import DOCSTART, Cells, WordRange, comment_key
from benchmark.corpus.reading.columns import (
    ParsedFile,
    TokenColumn,
    first_of_many,
    marked_documents,
    notes_at,
    picked,
    shortened,
)
from benchmark.corpus.reading.files import quoted
from benchmark.corpus.reading.pre_labels import checked_only
from benchmark.corpus.reading.roles import plain_name
from benchmark.corpus.reading.schema import Field, Schema
from benchmark.corpus.reading.tags import PLACEHOLDERS, standard_tag
from benchmark.corpus.schemes import OUTSIDE, parse_tag
from benchmark.corpus.types import Note
from benchmark.problems import BenchError, unknown

_Bounds = list[tuple[int, int]]

_BREAK, _TOKEN, _COMMENT = b" tc"
_BREAKING_COMMENTS = (DOCSTART, "# sent_id", "# newdoc")
_DOCUMENT_NAMES = {"doc", "docid", "document", "documentid", "newdoc", "newdocid", "docstart"}
CONLLU_WIDTH = 10
CONLLU_UPOS, CONLLU_HEAD = 3, 6
_NOT_A_WORD = re.compile(r"(\d{1,9})([-.])(\d{1,9})")
_ITEM = re.compile(r"([^|= ]+)=(.+?)(?=\||$| [^|= ]+=)")
_ENTITY_KEYS = {"ne", "ner", "name"}


def read_token_rows(cells: Cells, schema: Schema) -> ParsedFile:
    cells, shape = _without_stray_rows(_fitted(cells, len(schema.fields)), schema)
    bounds, notes = _sentence_bounds(cells, shape, schema), list(cells.notes)
    if not schema.pred:
        bounds = checked_only(cells, bounds, notes)
    token = schema.token.index if schema.token else 0
    tokens = cells.column(token)
    for start, end in bounds:
        if end - start > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(tokens.place(start))
    if cells.separator == "table":
        swallowed = {token for token in tokens.distinct if "\n" in token and token.strip()}
        advice = 'In CSV, a token that is a quotation mark is """".'
        tokens.refuse(swallowed, f"the token {{}} runs over several lines. {advice}")
    return ParsedFile(
        cells.name,
        bounds,
        [cells.lines[start] for start, _ in bounds],
        tokens,
        [_tag_column(cells, layer.index, len(schema.fields)) for layer in schema.layers],
        cells.column(schema.pos.index) if schema.pos else None,
        _groups(cells, schema, bounds),
        _ids(cells, schema, bounds) if schema.pred else [],
        [*shortened(notes), *_converted_tokens(cells, token)],
    )


def _without_stray_rows(cells: Cells, schema: Schema) -> tuple[Cells, bytes]:
    """The table without the rows that are neither a token nor a break, and its `_shape`."""
    # Where a column numbers the sentences, an empty row inside one does not end it.
    if schema.sentence and len(set(schema.sentence.sample) - {""}) > 1 and not all(cells.rows):
        cells = cells.only([bool(cells.rows[index]) for index in cells.order])
    shape = _shape(cells)
    # Line ends translated twice leave an empty line after every line.
    if b"tt" not in shape and b"t t t" in shape and b"t   t" in shape:
        rows = enumerate(shape, shape.index(b"t"))
        cells = cells.only([at % 2 == 0 or kind != _BREAK for at, kind in rows])
        shape = _shape(cells)
    is_numbered = schema.id and schema.id.index == 0 and len(schema.breaks) == 1
    if is_numbered and (words := _without_multiword_rows(cells)) is not cells:
        return words, _shape(words)
    return cells, shape


def _sentence_bounds(cells: Cells, shape: bytes, schema: Schema) -> _Bounds:
    """Each sentence's range of positions."""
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
        wide = filterfalse(str.isascii, numbers.distinct)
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


def _changes(numbers: TokenColumn, values: Sequence[str], start: int, end: int) -> Iterator[int]:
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


def _fitted(cells: Cells, width: int) -> Cells:
    """Pad rows that end in empty cells, and refuse those whose columns have slipped."""
    if set(map(len, cells.data.values())) == {width}:
        return cells
    spaced = cells.separator == "spaces"
    data, slipped = dict(cells.data), {}
    for index, row in [item for item in cells.data.items() if len(item[1]) != width]:
        if len(row) < width and not spaced:
            data[index] = [*row, *[""] * (width - len(row))]
        elif spaced or any(map(standard_tag, row[width:])):
            slipped[index] = row
    if not slipped:
        return replace(cells, data=data)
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


def _comments_before(cells: Cells, bounds: _Bounds) -> Iterator[dict[str, str]]:
    """Each sentence's `# key = value` comments, by plain key."""
    end = 0
    for start, next_end in bounds:
        found = {}
        for position in range(end, start):
            if comment := cells.comments.get(cells.order[position]):
                value = comment.partition("=")[2].strip()
                found[comment_key(comment)] = value or str(cells.place(position))
        yield found
        end = next_end


def _first_cells(cells: Cells, column: Field, bounds: _Bounds) -> list[str]:
    return [cells.data[cells.order[start]][column.index].strip() for start, _ in bounds]


def _ids(cells: Cells, schema: Schema, bounds: _Bounds) -> Sequence[str | None]:
    if cells.comments:
        return [found.get("sentid") or found.get("id") for found in _comments_before(cells, bounds)]
    return _first_cells(cells, next(iter(schema.breaks)), bounds) if schema.breaks else []


def _groups(cells: Cells, schema: Schema, bounds: _Bounds) -> list[str | None] | None:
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


def _without_multiword_rows(cells: Cells) -> Cells:
    """Ranges (`1-2`) and empty nodes (`1.1`) stand beside the words themselves."""
    dropped = {at: m for at, row in cells.data.items() if (m := _NOT_A_WORD.fullmatch(row[0]))}
    if not dropped or len(dropped) == len(cells.data):
        return cells
    ranges, position = [], 0
    for index in cells.order:
        if (found := dropped.get(index)) is None:
            position += 1
        elif found[2] == "-":
            words = range(position, position + int(found[3]) - int(found[1]) + 1)
            ranges.append(WordRange(words, cells.data[index]))
    kept = cells.only([index not in dropped for index in cells.order])
    data = {index: row for index, row in cells.data.items() if index not in dropped}
    return replace(kept, data=data, ranges=ranges)


def _tag_column(cells: Cells, index: int, width: int) -> TokenColumn:
    """The tags of the words, be they in a column of their own, in MISC or on a range's row."""
    column = cells.column(index)
    of_ranges = [found.row[index] for found in cells.ranges]
    is_misc = width == CONLLU_WIDTH == index + 1
    if is_misc and (tags := _tags_in_misc({*column.distinct, *of_ranges}, cells.name)):
        column, of_ranges = column.translate(tags), [tags[cell] for cell in of_ranges]
    changes: dict[int, str] = {}
    for (words, _), cell in zip(cells.ranges, of_ranges, strict=True):
        own = [column.values[at] for at in column.order[words.start : words.stop]]
        if own and cell not in PLACEHOLDERS and set(own) <= {OUTSIDE, *PLACEHOLDERS}:
            changes.update(zip(words, _spread(cell, len(own)), strict=False))
    return column.changed(changes) if changes else column


def _spread(cell: str, count: int) -> list[str]:
    """One tag as the tags of several words."""
    role, kind = parse_tag(standard_tag(cell) or OUTSIDE)
    if not kind or count == 1:
        return [cell] * count
    first, last = "B" if role in "BS" else "I", "E" if role in "ES" else "I"
    return [f"{prefix}-{kind}" for prefix in first + "I" * (count - 2) + last]


def _tags_in_misc(values: Iterable[str], name: str) -> dict[str, str] | None:
    """Each cell's tag, under the one key that has a name such as `NE` or holds only tags."""
    items = {value: {k.casefold(): x for k, x in _ITEM.findall(value)} for value in values}
    held = defaultdict(set)
    for found in items.values():
        for key, item in found.items():
            held[key].add(standard_tag(item))
    tagged = {key for key, tags in held.items() if None not in tags and tags != {OUTSIDE}}
    named = _ENTITY_KEYS & held.keys()
    keys = named & tagged or named or tagged
    if len(keys) > 1:
        raise BenchError(f"{name}: MISC holds tags under {' and '.join(sorted(keys))}. Keep one.")
    if not keys:
        return None
    [key] = keys
    return {value: found.get(key, OUTSIDE) for value, found in items.items()}
