"""Text to be tagged, a sentence at a time and in constant memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from benchmark.corpus import limits
from benchmark.corpus.diacritics import letters
from benchmark.corpus.formats.body import DOCSTART
from benchmark.corpus.formats.delimited import split_line
from benchmark.corpus.formats.text import STDIN, line_batches, read_pieces
from benchmark.corpus.tokenize import Offsets, join_tokens, sentence_at, token_offsets
from benchmark.corpus.types import Sentence, Unit

Input = Literal["text", "tokens", "conll"]
Untagged = tuple[str, Sentence]
"""A sentence, after the text that its offsets count in."""

_TOKEN = re.compile(r"[^ \t]+")
_COMMENT = re.compile(r"# +(?:[\w. ]+=|newdoc|newpar)")


def stream_untagged(
    path: Path | None, unit: Unit, kind: Input = "text", encoding: str | None = None
) -> Iterator[list[Untagged]]:
    """A batch for each read, so that a pipe is answered at once. No path is standard input."""
    name = path or STDIN
    pending: list[str] = []
    first = 1
    for lines in chain(line_batches(read_pieces(path, encoding), name), [[""]]):
        pending += lines
        whole = len(pending)
        if kind == "conll":  # The last sentence may go on in the next read.
            whole = next((n for n in range(whole, 0, -1) if not pending[n - 1].strip(" \t")), 0)
            if len(pending) - whole > 2 * limits.SENTENCE_TOKENS:
                raise limits.long_sentence(f"{name}:{first + whole}")
        yield list(split_texts(pending[:whole], unit, kind, name, first))
        del pending[:whole]
        first += whole


def split_texts(
    texts: Iterable[str], unit: Unit, kind: Input, name: object, first: int = 1
) -> Iterator[Untagged]:
    """Lines or strings that are already in memory. Blank ones yield nothing."""
    lines = enumerate(texts, first)
    if kind == "conll":
        found = _first_column(lines, unit)
    else:
        found = ((line, text, _cut(text, unit, kind)) for line, text in lines if text.strip())
    for line, text, offsets in found:
        if len(offsets) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(f"{name}:{line}")
        yield text, sentence_at(text, offsets, line)


def _cut(text: str, unit: Unit, kind: Input) -> Offsets:
    if kind == "tokens" and unit == "token":
        return tuple(map(re.Match.span, _TOKEN.finditer(text)))
    return token_offsets(text, unit)


def _first_column(
    lines: Iterable[tuple[int, str]], unit: Unit
) -> Iterator[tuple[int, str, Offsets]]:
    tokens: list[str] = []
    start = 0
    for line, text in chain(lines, [(0, "")]):
        row = split_line(text, "\t")
        if row and row[0] != DOCSTART:
            if tokens or not _COMMENT.match(text):
                start = start if tokens else line
                tokens.append(row[0])
        elif tokens:
            if unit == "character":
                tokens = [letter for token in tokens for letter in letters(token) or [token]]
            yield start, *join_tokens(tokens, unit)
            tokens = []
