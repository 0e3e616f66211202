"""Finding the train, dev and test files of a folder."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from benchmark.corpus.types import UNSPLIT
from benchmark.problems import BenchError

_Thing = TypeVar("_Thing")

_SPLITS = {
    "train": ("train", "training", "trn"),
    "dev": ("dev", "devel", "development", "val", "valid", "validation", "testa"),
    "test": ("test", "testing", "tst", "testb"),
}
_NOT_DATA = {".md", ".py", ".sh", ".log", ".bak", ".pdf", ".zip", ".gz", ".pkl", ".pt", ".ipynb"}


def _splits_in(name: str) -> list[str]:
    words = {re.sub(r"(set|data)$", "", word) for word in re.findall(r"[^\W\d_]+", name.lower())}
    return [split for split, names in _SPLITS.items() if words.intersection(names)]


def name_splits(things: Mapping[str, _Thing], where: object) -> dict[str, _Thing]:
    """Train, dev and test among named things. Train alone, or one thing, is `UNSPLIT`."""
    found = {split: [name for name in things if split in _splits_in(name)] for split in _SPLITS}
    for split, names in found.items():
        if len(names) > 1:
            raise BenchError(f"{where} has several {split} files: {', '.join(names)}. Keep one.")
        if names and len(_splits_in(names[0])) > 1:
            raise BenchError(f"{where}: the name {names[0]} fits more than one split. Rename it.")
    splits = {split: things[names[0]] for split, names in found.items() if names}
    if {"train", "test"} <= splits.keys():
        return splits
    if len(things) == 1 or splits.keys() == {"train"}:
        return {UNSPLIT: next(iter((splits or things).values()))}
    if "train" in splits:
        raise BenchError(
            f"{where} has {found['train'][0]} and {found['dev'][0]} but no test split. Rename "
            "the second to test, or give the first alone to have it split 80:20."
        )
    listed = ", ".join(list(things)[:10]) or "nothing"
    raise BenchError(
        f"{where} holds {listed}. Expected train and test files, such as train.txt, dev.txt and "
        "test.txt, or give the path of one file."
    )


def split_files(folder: Path) -> dict[str, Path]:
    try:
        files = {
            path.name: path
            for path in sorted(folder.iterdir())
            if path.is_file()
            and path.suffix.lower() not in _NOT_DATA
            and not path.name.lower().startswith((".", "~$", "readme", "licen"))
            and not path.name.endswith("~")
        }
    except OSError as error:
        raise BenchError(f"Cannot read {folder}: {error.strerror}.") from None
    return name_splits(files, folder)
