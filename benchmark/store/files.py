"""Writing files whole or not at all, and never over a file that someone else wrote."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from benchmark.corpus.download import file_sha256, files_of
from benchmark.problems import BenchError, log

Files = Mapping[str, bytes]
"""Contents by relative path."""

_MANIFEST = ".bench-files.json"
_LOCK = ".bench.lock"
_DRAFT = ".bench-{}.tmp"


def read_files(path: Path) -> dict[str, bytes]:
    """A file, or a folder's files, by paths that start with its own name."""
    path = path.absolute()
    return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in files_of(path)}


def write_atomically(path: Path, content: bytes) -> None:
    temporary = path.with_name(_DRAFT.format(os.urandom(8).hex()))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise BenchError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_writable(folder: Path) -> None:
    """Fail now, not after the training."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise BenchError(f"Cannot write to {folder}: {existing} is not a writable folder.")


class OwnedFiles:
    """The files that we wrote in a folder, known by their hashes. An edited one is the user's."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._entries: dict[str, dict[str, Any]] = {}
        self._kept: set[str] = set()
        with suppress(OSError, ValueError, TypeError):
            self._entries = dict(json.loads((root / _MANIFEST).read_bytes()))

    def is_foreign(self, name: str) -> bool:
        path = self.root / name
        if not path.is_file() or path.is_symlink():
            return path.exists() or path.is_symlink()
        return file_sha256(path) not in self._entries.get(name, {}).get("sha256", ())

    def names(self, prefix: str) -> list[str]:
        ours = (name for name in self._entries if name.startswith(prefix))
        return [name for name in ours if (self.root / name).exists() and not self.is_foreign(name)]

    def _free_name(self, name: str) -> str:
        path = Path(name)
        others = (path.with_stem(f"{path.stem}-{n}").as_posix() for n in count(1))
        return next(o for o in others if not self.is_foreign(o)) if self.is_foreign(name) else name

    def keep_if_current(self, name: str, made_from: str) -> Path | None:
        """The file, if we wrote it from the same input."""
        name = self._free_name(name)
        entry = self._entries.get(name, {})
        if entry.get("made_from") != made_from or not (self.root / name).exists():
            return None
        self._kept.add(name)
        return self.root / name

    def write(self, name: str, content: bytes | str, made_from: str = "") -> Path:
        """Write beside a foreign file of that name, not over it. Returns the path used."""
        content = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        used = self._free_name(name)
        if used != name:
            log.warning("%s is not ours, or was edited, so we wrote %s.", self.root / name, used)
        self._kept.add(used)
        path, sha256 = self.root / used, hashlib.sha256(content).hexdigest()
        old = [file_sha256(path)] if path.exists() else []
        if old != [sha256]:
            # Until the rename, the old and the new content must both count as ours.
            self._note(used, {"sha256": [*old, sha256]})
            write_atomically(path, content)
        self._note(used, {"sha256": [sha256], "made_from": made_from})
        return path

    def remove_others(self, *prefixes: str) -> None:
        """Delete what we wrote earlier under these prefixes, and have not just written or kept."""
        self.remove(lambda name: name.startswith(prefixes) and name not in self._kept)

    def remove(self, is_unwanted: Callable[[str], bool]) -> None:
        for name in sorted(filter(is_unwanted, self._entries)):
            if ".." not in Path(name).parts:
                if not self.is_foreign(name):
                    (self.root / name).unlink(missing_ok=True)
                    with suppress(OSError):
                        os.removedirs((self.root / name).parent)
                self._note(name, None)

    def remove_drafts(self, prefix: str) -> None:
        """Delete what a killed `write` left here, and in our folders with this prefix."""
        folders = {(self.root / name).parent for name in self._entries if name.startswith(prefix)}
        for folder in {self.root, *folders}:
            for draft in folder.glob(_DRAFT.format("?" * 16)):
                draft.unlink()

    def _note(self, name: str, entry: dict[str, Any] | None) -> None:
        if self._entries.get(name) != entry:
            self._entries = {k: v for k, v in {**self._entries, name: entry}.items() if v}
            text = json.dumps(self._entries, indent=1, sort_keys=True)
            write_atomically(self.root / _MANIFEST, text.encode())


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold a folder's lock, which one thread may do several times over."""
    from filelock import FileLock

    check_writable(root)
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root.resolve() / _LOCK, is_singleton=True):
        yield


@contextmanager
def owned_files(root: Path) -> Iterator[OwnedFiles]:
    """One process at a time has a folder's files."""
    with locked(root):
        yield OwnedFiles(root)
