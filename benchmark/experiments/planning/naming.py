"""Row names: short, and yet never the same for two systems."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from benchmark.corpus.types import digest
from benchmark.problems import log
from benchmark.registry import entry_points
from benchmark.registry.models import ModelEntry
from benchmark.store.results import Store

_NO_CLASS = "not a class"
_LONGEST_NAME = 56
_HASH_LENGTH = 6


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


class RowNames:
    """The first model to use a class name in a store keeps it. A later one adds its file's."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._met: dict[tuple[str, str], list[str]] = {}

    def of(self, model: ModelEntry) -> tuple[str, str]:
        """The model's name on the board, and its origin."""
        if model.reference == model.name:
            return model.name, ""
        origin = self._origin(model)
        name = next(n for n in _names(model) if self._owners.setdefault(n, origin) == origin)
        if name != model.name:
            log.info("Another model is called %s here, so this one is %s.", model.name, name)
        return name, origin

    def _origin(self, model: ModelEntry) -> str:
        """A hash of the file's place, and of a number for different objects of one class."""
        place = os.path.relpath(model.file, self._store.root) if model.file else ""
        versions = self._met.setdefault((place, model.name), [])
        if model.code_hash not in versions:
            versions.append(model.code_hash)
        return digest([place, versions.index(model.code_hash)])

    @cached_property
    def _owners(self) -> dict[str, str]:
        specs = [record.spec for record in self._store.records()]
        taken = [*entry_points.entries("model"), *(spec.model for spec in specs if spec.imported)]
        return {s.model: s.origin for s in specs if s.origin} | dict.fromkeys(taken, _NO_CLASS)


def _names(model: ModelEntry) -> Iterator[str]:
    yield model.name
    if model.file and model.reference:
        yield f"{model.file.name}:{model.name}"
        yield f"{model.file.parent.name}/{model.file.name}:{model.name}"
    yield from (f"{model.name}-{number}" for number in count(2))
