"""What users' models are called on the board: never the same for two of them."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import count

from benchmark.corpus.types import digest
from benchmark.problems import log
from benchmark.registry import entry_points
from benchmark.registry.model_entry import ModelEntry
from benchmark.store.results import Store

_NO_CLASS = "not a class"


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
