"""`available`, behind `bench list`."""

from collections.abc import Callable
from typing import Annotated, Any

from benchmark.api.report import Report
from benchmark.corpus.dataset import DatasetFamily
from benchmark.experiments.sweeps.plan_file import BUNDLED
from benchmark.features.groups import GROUPS, NAMED_PARTS
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, log, unknown
from benchmark.registry import entry_points
from benchmark.registry.models import find_model
from benchmark.reports.render.tables import Block, Table

Listed = dict[str, Any]
ListedKind = Annotated[str | None, Option("datasets, models, features or plans.", positional=True)]


class Available(Report, dict[str, list[Listed]]):
    """Entries by kind: `datasets`, `models`, `features` and `plans`."""

    @property
    def rows(self) -> list[Listed]:
        return [
            {"kind": kind, **{key: _cell(value) for key, value in entry.items()}}
            for kind, entries in self.items()
            for entry in entries
        ]

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def blocks(self) -> list[Block]:
        return [
            Table(
                kind.capitalize(),
                [key.capitalize() for key in entries[0]],
                [list(map(_cell, entry.values())) for entry in entries],
                is_prose=True,
            )
            for kind, entries in self.items()
        ]


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={setting}" for key, setting in value.items())
    return " ".join(value) if isinstance(value, list) else str(value or "")


def _dataset(name: str) -> Listed:
    found = entry_points.load("dataset", name)
    members = found.members if isinstance(found, DatasetFamily) else {found.language: found}
    units, licences = (
        {getattr(one, key) for one in members.values()} for key in ("unit", "licence")
    )
    needs_member = isinstance(found, DatasetFamily) and not found.is_suite
    return {
        "name": f"{name}:LANG" if needs_member else name,
        "description": found.description,
        "languages": list(filter(None, members)),
        "unit": units.pop() if len(units) == 1 else "by language",
        "licence": licences.pop() if len(licences) == 1 else "each corpus's own",
    }


def _model(name: str) -> Listed:
    info = find_model(name).info
    return {
        "name": name,
        "description": info.description,
        "extra": info.extra,
        "settings": dict(info.settings),
    }


def _registered(kind: entry_points.Kind, describe: Callable[[str], Listed]) -> list[Listed]:
    entries = []
    for name in entry_points.entries(kind):
        try:
            entries.append(describe(name))
        except BenchError as error:  # One broken package must not hide the rest.
            log.warning("%s", error)
    return entries


def _features() -> list[Listed]:
    return [
        {"name": n, "description": p.description, "groups": [g for g in GROUPS if n in GROUPS[g]]}
        for n, p in NAMED_PARTS.items()
    ]


def _plans() -> list[Listed]:
    return [
        {"name": path.stem, "description": path.read_text("utf-8").partition("\n")[0].lstrip("# ")}
        for path in sorted(BUNDLED.glob("*.toml"))
    ]


@command
def available(kind: ListedKind = None) -> Available:
    """List datasets, models, features and plans.

    Example: bench list models
    """
    kinds: dict[str, Callable[[], list[Listed]]] = {
        "datasets": lambda: _registered("dataset", _dataset),
        "models": lambda: _registered("model", _model),
        "features": _features,
        "plans": _plans,
    }
    if kind is not None and kind not in kinds:
        raise unknown("kind", kind, kinds)
    return Available({name: entries() for name, entries in kinds.items() if kind in (None, name)})
