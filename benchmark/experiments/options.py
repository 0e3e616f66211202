"""The options of a run, as the API takes them and as a command line repeats them."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args

from benchmark.corpus.diacritics import Diacritics
from benchmark.corpus.formats import ReadOptions
from benchmark.corpus.splitting import BY_SENTENCE
from benchmark.corpus.types import Unit
from benchmark.problems import BenchError, unknown

Pos = Literal["file", "predict", "none"]
Names = str | Path | Iterable[str | Path]


class ReadArguments(TypedDict, total=False):
    """How files are read."""

    columns: str | None
    encoding: str | None
    sheet: str | None
    labels: str | None
    unit: Unit | None
    map: str | Iterable[str] | Mapping[str, str] | None


class DataArguments(ReadArguments, total=False):
    """Which sentences a dataset has, and how they are split."""

    data_dir: str | Path | None
    group: str | None
    folds: int | None


class Arguments(DataArguments, total=False):
    """Everything about a run but its model."""

    language: str | None
    pos: Pos | None
    diacritics: Diacritics | None
    test_diacritics: Diacritics | None
    transfer_from: Names | None
    gazetteer: Names | None
    train_on: Names | None
    strict: bool | None


_CHOICES = {"unit": Unit, "pos": Pos, "diacritics": Diacritics, "test_diacritics": Diacritics}
_LISTS = ("transfer_from", "gazetteer", "train_on")

TEST_SET_OPTIONS = ("columns", "sheet", "unit", "map", "group", "folds")
"""These make another table."""
SYSTEM_OPTIONS = ("pos", "diacritics", "test_diacritics", *_LISTS)
"""These make another row."""


@dataclass(frozen=True)
class Options(ReadOptions):
    data_dir: str | None = None
    map: tuple[str, ...] = ()
    folds: int | None = None
    language: str | None = None
    pos: Pos | None = None
    diacritics: Diacritics = "keep"
    test_diacritics: Diacritics | None = None
    transfer_from: tuple[str, ...] = ()
    gazetteer: tuple[str, ...] = ()
    train_on: tuple[str, ...] = ()
    strict: bool = False

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Options":
        """Check a caller's arguments, and give each one spelling."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for name, value in given.items():
            if name not in cls.__dataclass_fields__:
                raise unknown("option", name, cls.__dataclass_fields__)
            if name in _CHOICES and value not in get_args(_CHOICES[name]):
                raise unknown(f"value of {flag(name)}", str(value), get_args(_CHOICES[name]))
        for name in set(_LISTS) & set(given):
            given[name] = tuple(split_names(given[name]))
        if "map" in given:
            given["map"] = tuple(sorted(f"{a}={b}" for a, b in _pairs(given["map"]).items()))
        if "data_dir" in given:
            given["data_dir"] = str(Path(given["data_dir"]))
        if given.get("test_diacritics") == given.get("diacritics", "keep"):
            del given["test_diacritics"]
        options = cls(**given)
        if options.folds is not None:
            check_count("--folds", options.folds, least=2)
        if options.train_on and (options.transfer_from or options.folds):
            raise BenchError("--train-on cannot be combined with --transfer-from or --folds.")
        return options

    @property
    def reading(self) -> ReadOptions:
        reading = ReadOptions(**{f.name: getattr(self, f.name) for f in fields(ReadOptions)})
        return replace(reading, group=None) if self.group == BY_SENTENCE else reading

    @property
    def type_map(self) -> dict[str, str]:
        return _pairs(self.map)

    def changed(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The options that are off their defaults, as JSON values."""
        values = {name: getattr(self, name) for name in names or self.__dataclass_fields__}
        return {
            name: ",".join(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if value != self.__dataclass_fields__[name].default
        }

    def label(self, names: Iterable[str]) -> list[str]:
        return [f"{flag(name)[2:]}={value}" for name, value in self.changed(names).items()]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def command_line(words: Iterable[str], options: Mapping[str, Any]) -> str:
    """A list repeats its option; None and False leave it out."""
    words = ["bench", *words]
    for name, value in options.items():
        for one in value if isinstance(value, list) else [value]:
            if one is True:
                words.append(flag(name))
            elif one is not None and one is not False:
                words += [flag(name), str(one)]
    return shlex.join(words)


def split_names(names: Names) -> list[str]:
    """Comma-separated names, without repeats. A file may have a comma in its name."""
    pieces = []
    for name in map(str, [names] if isinstance(names, str | Path) else names):
        pieces += [name] if "," in name and _exists(name) else name.split(",")
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))


def _exists(name: str) -> bool:
    try:
        return Path(name).exists()
    except OSError:  # A long list is no valid file name.
        return False


def check_count(option: str, value: object, least: int = 1, most: int = 1000) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise BenchError(f"{option} takes a whole number from {least} to {most}, not {value!r}.")


def _pairs(given: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    pairs = {}
    for pair in split_names(given):
        old, _, new = (piece.strip() for piece in pair.partition("="))
        if not old or not new:
            raise BenchError(f"--map takes OLD=NEW, such as DATE=MISC or DATE=O, not '{pair}'.")
        pairs[old] = new
    return pairs
