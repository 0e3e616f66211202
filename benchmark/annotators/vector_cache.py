"""Sentences' vectors on disk, by content. They are mapped into memory, not read into it."""

import hashlib
import json
import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from benchmark.corpus.download import cache_folder
from benchmark.problems import BenchError

LIMIT_VARIABLE = "BENCH_ENCODER_CACHE_GB"

_DEFAULT_GIGABYTES = 8
_ROWS, _INDEX = ".npy", ".json"


_mapped: WeakValueDictionary[Path, NDArray[np.float16]] = WeakValueDictionary()
"""The files of which this process holds rows, perhaps for a job that has yet to start."""


class StoredRows(np.ndarray[Any, np.dtype[np.float16]]):
    """Rows of a cached file. Another process of this machine gets their place, not a copy."""

    place: tuple[Path, int, int] | None = None
    whole: NDArray[np.float16]

    @classmethod
    def at(cls, path: Path, first: int, end: int) -> "StoredRows":
        if (whole := _mapped.get(path)) is None:
            whole = _mapped[path] = np.asarray(np.load(path, mmap_mode="r"))
        rows = whole[first:end].view(cls)
        rows.place, rows.whole = (path, first, end), whole
        return rows

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (StoredRows.at, self.place) if self.place else self.as_copy()

    def as_copy(self) -> Any:
        return np.asarray(self).__reduce__()


class Entry(NamedTuple):
    path: Path
    first: int
    unknown_words: int


def limit_in_gigabytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE) or str(_DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise BenchError(f"{LIMIT_VARIABLE} takes a number of gigabytes, not '{text}'.")


def _key(words: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:32]


class VectorCache:
    """One encoder's part of the cache: files of rows, each with an index of its sentences."""

    def __init__(self, encoder_key: str) -> None:
        self.root = cache_folder() / "vectors"
        self._folder = self.root / encoder_key
        self._entries: dict[str, Entry] = {}
        self._in_use: set[Path] = set()
        for index in sorted(self._folder.glob(f"*{_INDEX}")):
            with suppress(OSError, ValueError, EOFError):  # A damaged file is made again.
                np.load(index.with_suffix(_ROWS), mmap_mode="r")
                self._enter(index)

    def _enter(self, index: Path) -> None:
        path = index.with_suffix(_ROWS)
        for key, (first, unknown_words) in json.loads(index.read_bytes()).items():
            self._entries.setdefault(key, Entry(path, first, unknown_words))

    def find(self, words: Sequence[str]) -> Entry | None:
        entry = self._entries.get(_key(words))
        if entry and entry.path not in self._in_use:
            self._in_use.add(entry.path)
            with suppress(OSError):  # A shared cache may be read-only.
                os.utime(entry.path)
        return entry

    def add(
        self, sentences: Sequence[Sequence[str]], rows: NDArray[np.float16], unknown: Sequence[int]
    ) -> None:
        """The index is written last, so that an interrupted write is never read."""
        path = self._folder / f"{uuid.uuid4().hex}{_ROWS}"
        firsts = np.cumsum([0, *map(len, sentences)]).tolist()
        index = dict(zip(map(_key, sentences), zip(firsts, unknown, strict=False), strict=True))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            np.save(path, rows)
            path.with_suffix(_INDEX).write_text(json.dumps(index), "utf-8")
        except OSError as error:
            raise BenchError(
                f"--encoder keeps its vectors in {self.root}, which cannot be written "
                f"({error.strerror or error}). BENCH_CACHE moves it."
            ) from error
        self._enter(path.with_suffix(_INDEX))
        self._in_use.add(path)

    def trim(self) -> float:
        """Remove the files used longest ago, but none in use, and give the gigabytes left."""
        files = []
        for path in self.root.glob(f"*/*{_ROWS}"):
            with suppress(OSError):  # Another command may be trimming too.
                files.append((path.stat().st_mtime, path.stat().st_size / 1e9, path))
        total, limit = sum(size for _, size, _ in files), limit_in_gigabytes()
        for _, size, path in sorted(files):
            if total > limit and path not in self._in_use and path not in _mapped:
                with suppress(OSError):
                    path.with_suffix(_INDEX).unlink(missing_ok=True)
                    path.unlink()
                    total -= size
        self._entries = {key: e for key, e in self._entries.items() if e.path.exists()}
        return total
