"""A model as the registry hands it out: its code, its description, and what it was trained on."""

import inspect
import pickle
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, cast

from benchmark.corpus.types import Corpus, Sentence
from benchmark.models.protocol import Member, Model, ModelInfo, Settings
from benchmark.problems import BenchError
from benchmark.registry import entry_points
from benchmark.registry.plugins import PluginFile

_MEMBER = re.compile(r"\s*([^\[\],+]+?)\s*(?:\[([^\[\]]*)\])?\s*(?:[,+]|$)")


class EarlierTraining(Protocol):
    """What a model that comes trained knows of the data that it learnt from."""

    def check_suits(self, name: str, corpus: Corpus) -> None:
        """Refuse a corpus that the model cannot be scored on, and warn of one that suits it ill."""

    def objection(self, name: str, split: str, sentences: Sequence[Sentence]) -> str | None:
        """Why a score on this split of a corpus would mislead, if the model has learnt from it."""


@dataclass(frozen=True)
class ModelCode:
    """Where a model's class comes from. It travels to workers, so it holds content."""

    name: str
    target: str = ""
    """An importable class, as `module:Name`."""
    plugin: PluginFile | None = None
    pickled: bytes | None = field(default=None, repr=False)
    is_ours: bool = False
    members: tuple[Member, ...] = ()

    def load(self) -> Any:
        """The class, or a fresh copy of the user's object."""
        if self.pickled is not None:
            return pickle.loads(self.pickled)
        return self.plugin.load() if self.plugin else pkgutil.resolve_name(self.target)

    def build(self, settings: Settings) -> Model:
        """A fresh, unfitted model."""
        found = self.load()
        arguments = {**settings, "members": self.members} if self.members else settings
        return cast(Model, found(**arguments) if inspect.isclass(found) else found)


@dataclass(frozen=True)
class ModelEntry:
    code: ModelCode
    reference: str | None
    """What `--model` takes to find it again; None for a Python object."""
    info: ModelInfo
    code_hash: str = ""
    file: Path | None = None
    """Where a user's class is written."""
    can_save: bool = True
    members: tuple[tuple["ModelEntry", Settings], ...] = ()
    """The models that it is made of, each with what its class is built with."""
    earlier_trainings: tuple[EarlierTraining, ...] = ()
    """Its own and its members'."""
    needs_trust: bool = False
    """It runs a saved model's code, and so needs `--trust-code`."""

    @property
    def name(self) -> str:
        return self.code.name


def built_in_models() -> dict[str, ModelInfo]:
    entries = entry_points.entries("model").values()
    return {entry.name: entry.load() for entry in entries if entry_points.is_built_in(entry)}


def parse_members(text: object) -> list[tuple[str, list[str]]]:
    """Each member's name, and its settings as `key=value`."""
    members = [(name, re.findall(r"[^\s,]+", own)) for name, own in _MEMBER.findall(str(text))]
    if not members or _MEMBER.sub("", str(text)):
        raise BenchError(
            "members takes models with commas between them, each with any settings in "
            f"brackets, as in crf[features=WIF],idcnn-crf[epochs=8]; not '{text}'."
        )
    return members
