"""Bytes to text, a piece at a time, so that a limit stops a huge file early."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from io import BufferedReader, IncrementalNewlineDecoder
from pathlib import Path
from typing import cast

import webencodings

from benchmark.corpus import limits
from benchmark.problems import BenchError

_PIECE_BYTES = 1 << 18
STDIN = "<stdin>"


def file_name(path: Path | str) -> str:
    """A path as text that can be printed and stored, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def read_pieces(path: Path | None, encoding: str | None) -> Iterator[str]:
    """The text of a file or of standard input, with every line ending as `\\n`."""
    name = path or STDIN
    newlines = IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as stream:
            blocks = iter(partial(cast(BufferedReader, stream).read1, _PIECE_BYTES), b"")
            for decoded in webencodings.iter_decode(blocks, encoding or "utf-8", "strict")[0]:
                piece = newlines.decode(decoded)
                if "\0" in piece:
                    raise _undecodable(name, line + piece.count("\n", 0, piece.find("\0")))
                line += piece.count("\n")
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


def within_file_limit(pieces: Iterable[str], path: Path) -> Iterator[str]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > limits.FILE_CHARACTERS:
            raise limits.large_file(path, limits.FILE_CHARACTERS, "characters")
        yield piece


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
