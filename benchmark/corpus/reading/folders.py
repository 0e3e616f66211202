"""Finding the train, dev and test files of a folder."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypeVar

from benchmark.corpus.reading.archives import GZIP, is_archive_name, name_of, suffix_of, unpacked
from benchmark.corpus.types import UNSPLIT
from benchmark.problems import BenchError

_Thing = TypeVar("_Thing")

_SPLITS = {
    "train": ("train", "training", "trn"),
    "dev": ("dev", "devel", "development", "val", "valid", "validation", "testa"),
    "test": ("test", "testing", "tst", "testb"),
}
_NOT_DATA = {".md", ".py", ".sh", ".log", ".bak", ".pdf", ".pkl", ".pt", ".ipynb"}
_REPORT = re.compile(r"[-_.](stats|statistics)(\.\w+)?$", re.IGNORECASE)
_DEEPEST_HINT = 3


def _splits_in(name: str) -> list[str]:
    words = {re.sub(r"(set|data)$", "", word) for word in re.findall(r"[^\W\d_]+", name.lower())}
    return [split for split, names in _SPLITS.items() if words.intersection(names)]


def _by_split(names: Collection[str]) -> dict[str, list[str]]:
    """A split's word may be joined to another, as in `GWtrain`, if `GWtest` bears that out.

    Alone it shows nothing: `latest.txt` is no test file.
    """
    found = {split: [name for name in names if split in _splits_in(name)] for split in _SPLITS}
    if found["train"] and found["test"]:
        return found
    by_rest: dict[tuple[str, str], dict[str, list[str]]] = {}
    for name, (split, words) in product(names, _SPLITS.items()):
        for word in words:
            before, held, after = name.lower().partition(".")[0].rpartition(word)
            if held:
                by_rest.setdefault((before, after), {}).setdefault(split, []).append(name)
    for alike in by_rest.values():
        if "train" in alike and "test" in alike:
            for split, joined in alike.items():
                found[split] += [name for name in joined if name not in found[split]]
    return found


def name_splits(
    things: Mapping[str, _Thing],
    where: object,
    settle: Callable[[list[str]], list[str]] = list,
    hint: Callable[[], str] = str,
) -> dict[str, _Thing]:
    """Train, dev and test among named things. Train alone, or one thing, is `UNSPLIT`.

    `settle` thins out several names of one split, and `hint` may say where else to look.
    """
    named = _by_split(things)
    found = {split: settle(names) if names[1:] else names for split, names in named.items()}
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
    listed = ", ".join(list(things)[:10]) or "no data file"
    raise BenchError(
        f"{where} holds {listed}. Expected train and test files, such as train.txt, dev.txt and "
        f"test.txt, or give the path of one file.{hint()}"
    )


def _listing(folder: Path) -> list[Path]:
    try:
        return [
            path
            for path in sorted(folder.iterdir())
            if not path.name.lower().startswith((".", "~$", "__", "readme", "licen"))
            and not path.name.endswith("~")
        ]
    except OSError as error:
        raise BenchError(f"Cannot read {name_of(folder)}: {error.strerror}.") from None


def data_files(folder: Path) -> list[Path]:
    """A text with an `.ann` file is read through that."""
    files = [
        path
        for path in _listing(folder)
        if path.is_file()
        and suffix_of(path) not in _NOT_DATA
        and not is_archive_name(path.name)
        and not (path.suffix == ".txt" and path.with_suffix(".ann").exists())
    ]
    plain = [path for path in files if path.suffix.lower() != GZIP]
    # Beside plain files, a gzipped one is a copy or no corpus, unless it is a split that they lack.
    held = {split for path in plain for split in _splits_in(path.name)}
    return [p for p in files if not plain or p in plain or set(_splits_in(p.name)) - held]


@contextmanager
def unwrapped(path: Path) -> Iterator[Path]:
    """Where to read `path`. An archive, or a folder in one, that holds one thing is that thing."""
    with unpacked(path) as found:
        while found != path and found.is_dir():
            inner = [*data_files(found), *filter(Path.is_dir, _listing(found))]
            if len(inner) != 1:
                break
            found = inner[0]
        yield found


def documents(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    """The files of a format that has one for each document, unless they are named as splits."""
    every = data_files(folder)
    files = list(filter(wanted, every))
    named = {path: splits for path in every if (splits := _splits_in(path.name))}
    if not files or any("train" in named[path] for path in named.keys() - set(files)):
        return []
    own = [split for path in files for split in named.get(path, ())]
    if not {"train", "test"} <= set(own) or 2 * len(own) <= len(files):
        return files
    if len(own) > len(set(own)):
        raise BenchError(
            f"{name_of(folder)}: move each split's documents to a subfolder, such as train."
        )
    return []


def split_files(
    folder: Path, is_corpus: Callable[[Path], bool], settle: Callable[[list[Path]], list[Path]]
) -> dict[str, Path]:
    """A split is a file, or else a subfolder that `is_corpus` or that holds one file."""
    files = {path.name: path for path in data_files(folder)}
    inner = [path for path in _listing(folder) if path.is_dir() and _splits_in(path.name)]
    named = {split for path in inner for split in _splits_in(path.name)}
    if {"train", "test"} <= named and not any(map(_splits_in, files)):
        files = {}
        for path in inner:
            found = [path] if is_corpus(path) else data_files(path)
            if len(found) != 1:
                raise BenchError(
                    f"{name_of(path)} holds {len(found)} data files. A split is one file."
                )
            files[path.name] = found[0]

    def settled(names: list[str]) -> list[str]:
        names = [name for name in names if not _REPORT.search(name)] or names
        kept = [files[name] for name in names]
        kept = settle(kept) if kept[1:] else kept
        return [name for name in names if files[name] in kept]

    return name_splits(files, name_of(folder), settled, partial(_point_further, folder))


def _point_further(folder: Path) -> str:
    level = [folder]
    for _ in range(_DEEPEST_HINT):
        level = [inner for outer in level[:100] for inner in _listing(outer) if inner.is_dir()]
        if filled := [name_of(inner) for inner in level[:100] if data_files(inner)]:
            return f" If the data lies in a subfolder, give that: {', '.join(filled[:10])}"
    return ""
