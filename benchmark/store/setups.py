"""How a run was asked for, as values. Its row's name and its command are printed from them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from benchmark.corpus.types import digest
from benchmark.options import DECLARED, InputOptions, command_line
from benchmark.parameters import flag, parameters_of

ROW_OPTIONS = [name for name, found in DECLARED.items() if found.option.changes == "row"]
FILE_OPTIONS = [name for name in ROW_OPTIONS if DECLARED[name].option.placeholder == "FILE"]
"""These name text in the corpus's own language, so one system may have a file for each dataset."""

_LONGEST_NAME = 56
_HASH_LENGTH = 6
_NO_POINTS = {"fractions": None, "sizes": None}
_FIRST_IN_A_COMMAND = ["dataset", "model", "features", "set", *parameters_of(InputOptions)]
_FIRST_IN_A_COMMAND += ["select", "split", "name"]


@dataclass(frozen=True)
class SystemSpec:
    """A system as a value: its model, code, settings and options, apart from any dataset."""

    model: str
    """The model's name on the board."""
    reference: str = ""
    """What `--model` takes, or the class of a Python object. Empty for imported predictions."""
    is_object: bool = False
    version: str = ""
    features: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    changed: Sequence[str] = ()
    """The settings that are off their defaults."""
    searched: Mapping[str, str] = field(default_factory=dict)
    """The values that were tried on dev, by setting. Each dataset has a winner of its own."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those that change the row, as they were asked for."""
    given_name: str | None = None
    contents: Mapping[str, str] | None = None
    """A hash or version of its code and files, by what a message calls them. None if unknown."""
    opened: Mapping[str, str] = field(default_factory=dict)
    """A hash of each file that its model read by itself, which is known only after its runs."""
    has_users_files: bool = False
    """Whether a user's own code or files are part of it."""
    stops_on_dev: bool = False
    fixed_vocabulary: bool = False
    """It loses a token that its vocabulary lacks. Other systems still see the spelling."""

    @property
    def needs_plan(self) -> bool:
        """Only a plan can search among texts."""
        return any(isinstance(self.settings[key], str) for key in self.searched)

    @property
    def asked_settings(self) -> list[str]:
        """Those off their defaults, with all the values of a search, whichever of them won."""
        fixed = {key: self.settings[key] for key in self.changed if key not in self.searched}
        return [f"{key}={value}" for key, value in {**fixed, **self.searched}.items()]

    def _labels(self, apart: bool) -> list[str]:
        names = (name for name in self.options if DECLARED[name].option.row_for_each == apart)
        return [f"{flag(name)[2:]}={self.options[name]}" for name in names]

    @property
    def own_name(self) -> str:
        """The part of its name that `--name` replaces."""
        pieces = [self.model, self.features, *self.asked_settings, *self._labels(apart=False)]
        return self.given_name or short_name([*filter(None, pieces)])

    @property
    def ending(self) -> str:
        """The part that stays."""
        return "".join(f":{label}" for label in self._labels(apart=True))

    @property
    def name(self) -> str:
        return self.own_name + self.ending

    def without(self, option: str) -> "SystemSpec":
        return replace(self, options={k: v for k, v in self.options.items() if k != option})

    @cached_property
    def _traits(self) -> dict[str, object]:
        """What is the same on every dataset, by what a message calls it."""
        settings = {**self.settings, **self.searched}
        options = {k: k in FILE_OPTIONS or value for k, value in self.options.items()}
        return {
            "the model": self.reference and self.model,
            "the model's version": self.version,
            "--features": self.features,
            **{f"the setting {key}": value for key, value in settings.items()},
            **{flag(name): value for name, value in options.items()},
        }

    @cached_property
    def _hashes(self) -> dict[str, str]:
        """A system need not read the same files on every dataset, but one file has one content."""
        opened = {f"the content of {path}, as read": found for path, found in self.opened.items()}
        return {**(self.contents or {}), **opened}

    def differs_from(self, other: "SystemSpec") -> str | None:
        """The first thing that makes two systems of these, or None if they are one."""
        for name in {**self._traits, **other._traits}:
            if self._traits.get(name) != other._traits.get(name):
                return name
        ours, theirs = self._hashes, other._hashes
        return next((name for name in ours if theirs.get(name, ours[name]) != ours[name]), None)


@dataclass(frozen=True)
class Setup:
    """A run's system, with the rest of the command that repeats the run."""

    system: SystemSpec
    dataset: str
    """What `--dataset` takes to find this run's dataset, or the name of a Python object."""
    arguments: Mapping[str, Any]
    """The command's options that are not the system's, such as `folds` and `seeds`."""
    in_python: bool = False
    """Whether its data was a Python object, so that it has a call instead of a command."""
    predictions: Sequence[str] = ()
    """The files of an import."""

    def command(self, **changes: Any) -> str:
        """The command, with some options in place of its own. None takes one out."""
        if changes.keys() & _NO_POINTS.keys():
            changes = _NO_POINTS | changes
        system, arguments = self.system, {**self.arguments, **changes}
        if not system.reference:
            return self._import_command(arguments)
        winner = [f"{key}={system.settings[key]}" for key in system.changed]
        arguments = {
            "model": system.reference,
            "features": system.features,
            "set": winner if system.needs_plan else system.asked_settings,
            **system.options,
            "name": system.own_name if system.needs_plan else system.given_name,
            **arguments,
        }
        arguments = {name: arguments.get(name) for name in [*_FIRST_IN_A_COMMAND, *arguments]}
        verb = "curve" if _has_points(arguments) else "run"
        if self.in_python or system.is_object:
            return self._call(verb, arguments)
        return command_line([verb], arguments)

    def command_elsewhere(self, **changes: Any) -> str:
        """The command that adds runs of the system on another dataset, split or amount of train."""
        if self.system.reference:
            return self.command(**changes)
        share = "SHARE" if _has_points(changes) else None
        changes |= {**_NO_POINTS, "name": self.system.name, "fraction": share}
        return command_line(["import", "FILE"], changes)

    def _call(self, verb: str, arguments: dict[str, Any]) -> str:
        dataset, model = arguments.pop("dataset"), arguments.pop("model")
        arguments["settings"] = arguments.pop("set")
        words = [repr(dataset), f"model={model if self.system.is_object else repr(model)}"]
        words += [f"{name}={value!r}" for name, value in arguments.items() if value]
        return f"benchmark.{verb}({', '.join(words)})"

    def _import_command(self, arguments: Mapping[str, Any]) -> str:
        if self.in_python:
            return f"benchmark.import_predictions(..., name={self.system.name!r})"
        name = None if arguments.get("published") else self.system.name
        return command_line(["import", *self.predictions], {**arguments, "name": name})

    def as_json(self) -> dict[str, Any]:
        system = {name: getattr(self.system, name) for name in SystemSpec.__dataclass_fields__}
        return {**vars(self), "system": system}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Setup":
        return cls(**{**values, "system": SystemSpec(**values["system"])})


def point_options(fractions: Sequence[float]) -> Iterator[dict[str, str]]:
    """The options of each command that these points need. Only `--sizes` takes 0."""
    if 0 in fractions:
        yield {"sizes": "0"}
    if shares := [f"{100 * fraction:g}%" for fraction in fractions if fraction]:
        yield {"fractions": ",".join(shares)}


def _has_points(arguments: Mapping[str, Any]) -> bool:
    return bool(arguments.get("fractions") or arguments.get("sizes"))


def short_name(pieces: Sequence[str]) -> str:
    """The pieces, joined. A name that is too long loses detail, and gains a hash of the whole."""
    whole = ":".join(pieces)
    if len(whole) <= _LONGEST_NAME:
        return whole
    room = _LONGEST_NAME - _HASH_LENGTH - 1
    kept = [re.sub(r"=[^,]*/(?=[^,/]+$)", "=", piece) for piece in pieces]  # Folders go first.
    for index in sorted(range(len(kept)), key=lambda index: -len(kept[index])):
        if len(":".join(kept)) > room:
            kept[index] = kept[index].partition("=")[0]
    return ":".join(kept)[:room] + mark_of(whole)


def mark_of(whole_name: str) -> str:
    """What ends the short form of a name."""
    return f"~{digest(whole_name)[:_HASH_LENGTH]}"
