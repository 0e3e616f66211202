"""The SHA-256 and size of every outside file that the built-in adapters use."""

from dataclasses import replace
from pathlib import Path

from benchmark.corpus.download import PinnedFile

DATA = Path(__file__).parent / "data"

_ROWS = (DATA / "pins.tsv").read_text("utf-8").splitlines()[1:]
_PINS = {path: PinnedFile(path, sha256, int(size)) for sha256, size, path in map(str.split, _ROWS)}


def pin(path: str, inside: str = "") -> PinnedFile:
    """One file, or the file `inside` an archive."""
    return replace(_PINS[path], inside=inside)


def pinned(pattern: str, dev: str = "dev") -> dict[str, PinnedFile]:
    """A corpus's three files, from a path with `{}` in place of the split."""
    names = {"train": "train", "dev": dev, "test": "test"}
    return {split: _PINS[pattern.format(name)] for split, name in names.items()}


def starting_with(prefix: str) -> tuple[PinnedFile, ...]:
    return tuple(pin for path, pin in _PINS.items() if path.startswith(prefix))
