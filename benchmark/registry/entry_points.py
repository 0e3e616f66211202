"""The registry: the models and datasets that installed packages name, loaded on first use."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from benchmark.problems import explained, unknown

Kind = Literal["model", "dataset"]

_installed = cache(entry_points)


@cache
def entries(kind: Kind) -> dict[str, EntryPoint]:
    found = sorted(_installed().select(group=f"benchmark.{kind}s"), key=is_built_in)
    # Ours come last, so that no installed package can pass for a built-in baseline.
    return dict(sorted({entry.name: entry for entry in found}.items()))


def is_built_in(entry: EntryPoint) -> bool:
    return entry.module.startswith("benchmark.")


def load(kind: Kind, name: str) -> Any:
    if name not in entries(kind):
        raise unknown(kind, name, entries(kind))
    with explained(f"The {kind} '{name}' failed to load."):
        return entries(kind)[name].load()
