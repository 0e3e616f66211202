"""Where sentences start and end in a file with a token to a row."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from benchmark.corpus.formats.body import DOCSTART, Body
from benchmark.corpus.formats.layout import Layout
from benchmark.corpus.formats.text import quoted
from benchmark.problems import BenchError

Bounds = list[tuple[int, int]]

_BREAK, _TOKEN, _COMMENT = b" tc"
_BREAKING_COMMENTS = (DOCSTART, "# sent_id", "# newdoc")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")


def sentence_bounds(body: Body, layout: Layout) -> Bounds:
    """Ranges of positions. Rows that are neither a token nor a break leave the grid."""
    if layout.numbering == [0]:
        _drop_multiword_rows(body)
    if layout.sentence is not None:
        _drop_stray_blanks(body, layout.sentence)
    shape = _shape(body)
    # Line ends translated twice leave an empty line after every line.
    if b"tt" not in shape and b"t t t" in shape and b"t   t" in shape:
        rows = enumerate(shape, shape.index(b"t"))
        body.grid.keep([at % 2 == 0 or kind != _BREAK for at, kind in rows])
        shape = _shape(body)
    if body.comments and (inside := re.search(b"tc+t", shape)):
        position = inside.start() + 1
        raise BenchError(
            f"{body.grid.place(position)}: {quoted(body.comments[body.grid.order[position]])} is "
            "a comment inside a sentence, or a token without its tag."
        )
    bounds = [match.span() for match in re.finditer(b"t+", shape)]
    for column in layout.breaks:
        values = body.column(column).expand()
        cut = _restarts if column != layout.sentence and _counts_up(values, bounds) else _changes
        bounds = [piece for bound in bounds for piece in pairwise([*cut(values, *bound), bound[1]])]
    return bounds


def _shape(body: Body) -> bytes:
    """A letter for each position, so that regular expressions can find the runs."""
    kinds = [_BREAK] * len(body.grid.rows)
    for index in body.data:
        kinds[index] = _TOKEN
    for index, comment in body.comments.items():
        kinds[index] = _BREAK if comment.startswith(_BREAKING_COMMENTS) else _COMMENT
    return bytes(map(kinds.__getitem__, body.grid.order))


def _drop_multiword_rows(body: Body) -> None:
    """CoNLL-U gives ranges (`1-2`) and empty nodes (`1.1`) beside the words themselves."""
    dropped = {index for index, row in body.data.items() if _NOT_A_WORD.fullmatch(row[0])}
    if dropped and len(dropped) < len(body.data):
        body.grid.keep([index not in dropped for index in body.grid.order])
        body.data = {index: row for index, row in body.data.items() if index not in dropped}


def _drop_stray_blanks(body: Body, column: int) -> None:
    """Where a column numbers the sentences, an empty row inside one does not end it."""
    grid = body.grid
    if not all(grid.rows) and len(body.column(column).distinct() - {""}) > 1:
        grid.keep([bool(grid.rows[index]) for index in grid.order])


def _counts_up(values: Sequence[str], bounds: Bounds) -> bool:
    """Whether a column numbers tokens or rows, and not sentences."""
    steps = [
        (values[position - 1], values[position])
        for start, end in bounds[:200]
        for position in range(start + 1, min(end, start + 2000))
    ]
    # Token numbers repeat only where a sentence has one token.
    if any(after in (before, "") and before not in ("0", "1") for before, after in steps):
        return False
    changes = sum(after not in (before, "") for before, after in steps)
    return 2 * changes > len(steps)


def _restarts(values: Sequence[str], start: int, end: int) -> Iterator[int]:
    yield start
    yield from (at for at in range(start + 1, end) if values[at] == values[start] in ("0", "1"))


def _changes(values: Sequence[str], start: int, end: int) -> Iterator[int]:
    yield start
    current = values[start]
    for position in range(start + 1, end):
        if values[position] != current and values[position].strip():
            current = values[position]
            yield position
