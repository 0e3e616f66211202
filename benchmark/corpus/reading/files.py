"""Bytes to text, a piece at a time, so that a limit stops a huge file early."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property, partial
from io import BufferedReader, IncrementalNewlineDecoder
from itertools import chain
from pathlib import Path
from typing import cast

import webencodings

from benchmark.corpus import limits
from benchmark.corpus.reading.archives import GZIP, gunzipped, name_of, suffix_of
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

PIECE_BYTES = 1 << 18
_BATCH_CHARACTERS = 1 << 13
_JOINT = re.compile("\ufeff[^ \t,;]")
STDIN = "<stdin>"


class NoCorpus(BenchError):
    """A file that is no labelled text to us, as opposed to one that is broken."""


def read_pieces(path: Path | None, encoding: str | None) -> Iterator[str]:
    """The text of a file, be it gzipped, or of standard input, with every line ending as `\\n`."""
    name = name_of(path) if path else STDIN
    newlines = IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as stream:
            if path and path.suffix.lower() == GZIP:
                blocks = gunzipped(stream, name, PIECE_BYTES)
            else:
                blocks = iter(partial(cast(BufferedReader, stream).read1, PIECE_BYTES), b"")
            for decoded in webencodings.iter_decode(blocks, encoding or "utf-8", "strict")[0]:
                piece = newlines.decode(decoded)
                if "\0" in piece:
                    raise _undecodable(name, line + piece.count("\n", 0, piece.find("\0")))
                line += piece.count("\n")
                if piece:
                    yield piece
            yield newlines.decode("", final=True)
    except UnicodeDecodeError as error:
        raise _undecodable(name, line + error.object.count(b"\n", 0, error.start)) from None
    except LookupError:
        raise BenchError(
            f"Unknown --encoding '{encoding}'. Use a name such as utf-8, utf-16le, "
            "windows-1252 or gb18030."
        ) from None
    except OSError as error:
        raise BenchError(f"Cannot read {name}: {error.strerror}.") from None


def _undecodable(name: object, line: int) -> BenchError:
    return BenchError(
        f"{name}:{line}: these bytes are not text in the expected encoding. Save the file as "
        "UTF-8, or name its encoding with --encoding (gb18030, windows-1252, utf-16le, ...)."
    )


class InputFile:
    """A file or folder that is offered to the formats. It is read once, as a pipe must be."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options = path, options
        self.name, self.suffix = name_of(path), "" if path.is_dir() else suffix_of(path)
        self._rest = read_pieces(path, options.encoding)
        self.notes: list[Note] = []
        """What its format met and left out or kept."""

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart."""
        return "" if self.path.is_dir() else next(self._rest)

    def pieces(self) -> Iterator[str]:
        size = 0
        for piece in chain([self.head], self._rest):
            size += len(piece)
            if size > limits.FILE_CHARACTERS:
                raise limits.passed(self.name, "the file", limits.FILE_CHARACTERS, "characters")
            yield piece

    def batches(self) -> Iterator[list[str]]:
        """Lines, without the byte order marks that joining files leaves at their starts."""
        first, has_marks = 1, False

        def short_pieces() -> Iterator[str]:
            """Few enough lines at a time to stay in the processor's cache."""
            nonlocal has_marks
            for piece in self.pieces():
                has_marks = has_marks or "\ufeff" in piece
                start = 0
                while end := piece.find("\n", start + _BATCH_CHARACTERS) + 1:
                    yield piece[start:end]
                    start = end
                yield piece[start:]

        for lines in line_batches(short_pieces(), self.name):
            if has_marks and "\ufeff" in "".join(lines):
                for at in [at for at, line in enumerate(lines) if _JOINT.match(line)]:
                    lines[at] = lines[at][1:]
                    message = "a byte order mark was dropped; if a file starts here, so must a "
                    message += "sentence"
                    self.notes.append(Note("joined-files", f"{self.name}:{first + at}", message))
            first += len(lines)
            yield lines

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())


def line_batches(pieces: Iterable[str], name: object) -> Iterator[list[str]]:
    """Whole lines. Only `\\n` ends one: U+2028 and U+0085 occur inside tokens."""
    unfinished = ""
    count = 0
    for piece in pieces:
        lines = piece.split("\n")
        lines[0] = unfinished + lines[0]
        if len(lines[0]) > limits.RECORD_CHARACTERS:
            raise limits.long_record(f"{name}:{count + 1}")
        unfinished = lines.pop()
        count += len(lines)
        yield lines
    if unfinished:
        yield [unfinished]


def quoted(value: object) -> str:
    """A value for a message: short, and with invisible characters spelled out."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."
