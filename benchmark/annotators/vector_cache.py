"""Sentences' vectors on disk, by content. They are mapped into memory, not read into it."""

import hashlib
import json
import os
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout
from numpy.typing import NDArray

from benchmark.corpus.download import cache_folder
from benchmark.problems import BenchError

LIMIT_VARIABLE = "BENCH_ENCODER_CACHE_GB"

_DEFAULT_GIGABYTES = 8
_ROWS, _INDEX = ".npy", ".json"


_mapped: WeakValueDictionary[Path, NDArray[np.float16]] = WeakValueDictionary()
"""The files of which this process holds rows, perhaps for a job that has yet to start."""
_claims: dict[Path, BaseFileLock] = {}
"""By encoder's folder, the lock with which this process keeps others from trimming it."""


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


class CachedSentence(NamedTuple):
    """Where a sentence's rows begin."""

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


def _checksum(rows: NDArray[np.float16]) -> str:
    return f"{zlib.crc32(np.ascontiguousarray(rows).data):08x}"


def _is_intact(path: Path) -> bool:
    """A file's name starts with its checksum. A power cut can leave pages of zeros in it."""
    try:
        return path.name.startswith(f"{_checksum(np.load(path, mmap_mode='r'))}-")
    except (OSError, ValueError, EOFError):
        return False


def _remove(path: Path) -> None:
    path.with_suffix(_INDEX).unlink(missing_ok=True)
    path.unlink()


def _claim(folder: Path) -> None:
    """Hold the folder's first free lock until this process ends."""
    for number in count():
        if folder in _claims:
            return
        with suppress(Timeout):
            lock = FileLock(folder / f"{number}.lock", thread_local=False)
            lock.acquire(blocking=False)
            _claims[folder] = lock


def _is_claimed_by_another(folder: Path) -> bool:
    own = Path(_claims[folder].lock_file) if folder in _claims else None
    try:
        for path in set(folder.glob("*.lock")) - {own}:
            with FileLock(str(path), blocking=False):
                pass
    except OSError:  # Timeout is one.
        return True
    return False


class VectorCache:
    """One encoder's part of the cache: files of rows, each with an index of its sentences."""

    def __init__(self, encoder_key: str) -> None:
        self.root = cache_folder() / "vectors"
        self._folder = self.root / encoder_key
        self._entries: dict[str, CachedSentence] = {}
        self._in_use: set[Path] = set()
        with suppress(OSError), self._turn():  # A shared cache may be read-only.
            _claim(self._folder)
        for index in sorted(self._folder.glob(f"*{_INDEX}")):
            with suppress(OSError, ValueError):  # A damaged file is made again.
                self._enter(index)

    def _turn(self) -> BaseFileLock:
        """No folder is claimed while another command is trimming."""
        return FileLock(self.root / "trimming.lock")

    def _enter(self, index: Path) -> None:
        path = index.with_suffix(_ROWS)
        for key, (first, unknown_words) in json.loads(index.read_bytes()).items():
            self._entries.setdefault(key, CachedSentence(path, first, unknown_words))

    def find(self, words: Sequence[str]) -> CachedSentence | None:
        """A file is checked once, when the first of its sentences is asked for."""
        entry = self._entries.get(_key(words))
        if entry is None or entry.path in self._in_use:
            return entry
        if not _is_intact(entry.path):
            self._entries = {key: e for key, e in self._entries.items() if e.path != entry.path}
            with suppress(OSError):
                _remove(entry.path)
            return None
        self._in_use.add(entry.path)
        with suppress(OSError):
            os.utime(entry.path)
        return entry

    def add(
        self, sentences: Sequence[Sequence[str]], rows: NDArray[np.float16], unknown: Sequence[int]
    ) -> None:
        """The index is written last, so that an interrupted write is never read."""
        path = self._folder / f"{_checksum(rows)}-{uuid.uuid4().hex}{_ROWS}"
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
        with self._turn():
            files = []
            for path in self.root.glob(f"*/*{_ROWS}"):
                with suppress(OSError):  # Another command may have found it damaged.
                    files.append((path.stat().st_mtime, path.stat().st_size / 1e9, path))
            total, limit = sum(size for _, size, _ in files), limit_in_gigabytes()
            for _, size, path in sorted(files):
                is_ours = path in self._in_use or path in _mapped
                if total > limit and not is_ours and not _is_claimed_by_another(path.parent):
                    with suppress(OSError):
                        _remove(path)
                        total -= size
        self._entries = {key: e for key, e in self._entries.items() if e.path.exists()}
        return total
