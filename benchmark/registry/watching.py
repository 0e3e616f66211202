"""Watching which files a user's model opens, in the process that runs it."""

import os
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from benchmark.corpus.download import cache_folder
from benchmark.store.opened import content_hash

_WRITING = os.O_WRONLY | os.O_RDWR
_OURS_IN_THE_CACHE = ("answers", "helpers", "salt", "vectors")
_OUR_FOLDERS = [Path(__file__).parents[1], Path(__file__).parents[2] / "adapters"]
_LIBRARY_FOLDERS = [
    *map(Path, [sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev"]),
    *_OUR_FOLDERS,
]


def is_library(path: Path) -> bool:
    """Whether a file belongs to Python, an installed package, nerbench or the system."""
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return bool(installed) or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


class FileWatch:
    """Notes what this process reads from now on. An audit hook cannot be removed again."""

    def __init__(self) -> None:
        self._start = Path.cwd()
        made_by_us = [cache_folder().absolute() / name for name in _OURS_IN_THE_CACHE]
        self._not_inputs = [Path(tempfile.gettempdir()), *made_by_us]
        self._read: dict[Path, tuple[str, str]] = {}
        self._written: set[Path] = set()
        sys.addaudithook(self._on_event)

    def opened(self) -> dict[str, str]:
        """Each input's path and hash. What the model wrote itself is no input."""
        outputs = self._written | {path.parent for path in self._written}
        return dict(found for path, found in self._read.items() if path not in outputs)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], writing=bool(arguments[2] & _WRITING))
        elif event == "os.rename":
            self._note(arguments[1], writing=True)
        elif event == "sqlite3.connect":
            self._note(arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if "importlib" not in caller:  # Every import lists folders.
                self._note(arguments[0] or ".")

    def _note(self, given: object, writing: bool = False) -> None:
        if not isinstance(given, str | bytes | os.PathLike):
            return
        path = Path(os.path.abspath(os.fsdecode(given)))
        if is_library(path) or any(map(path.is_relative_to, self._not_inputs)):
            return
        if writing:
            self._written.add(path)
        elif path.parent.name == "__pycache__" and path.suffix == ".pyc":
            # Python then compiles the source, so the code that runs is the code that we hash.
            raise FileNotFoundError(path)
        elif path not in self._read:
            self._read[path] = "", ""  # Hashing opens the file, which brings us back here.
            is_near = path.is_relative_to(self._start) or not Path(os.fsdecode(given)).is_absolute()
            name = os.path.relpath(path, self._start) if is_near else str(path)
            self._read[path] = name, content_hash(path)
