"""A plan: a TOML file of studies, each of which runs every combination that it lists."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from benchmark.corpus.source import Source
from benchmark.experiments.planning.fractions import parse_fractions
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.systems import System, find_systems
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import Options, StudyOptions, command_line
from benchmark.parameters import Names, Option, check_values, parameters_of, split_names
from benchmark.problems import BenchError, unknown
from benchmark.registry.datasets import find_sources
from benchmark.registry.plugins import is_plugin
from benchmark.registry.settings import combinations

BUNDLED = Path(__file__).parent / "plans"


class _StudyKeys(StudyOptions, total=False):
    datasets: Annotated[Names, Option("As --dataset.", parse=split_names)]
    models: Annotated[Names, Option("As --model.", parse=split_names)]
    features: Annotated[Names, Option("As --features.")]
    fractions: Annotated[Any, Option("As --fractions.")]
    sample_tokens: Annotated[int, Option("The size of each seed's sample.", limits=(1, 10**9))]
    published: Annotated[bool, Option("Also import the datasets' published predictions.")]


@dataclass(frozen=True)
class Study:
    options: Options
    sources: Sequence[Source]
    candidates: Sequence[Sequence[System]]
    """For each model and feature group, the systems among which dev chooses."""
    fractions: Sequence[float]
    sample_tokens: int | None
    published: bool
    command: str
    """The sweep that it is part of."""


def read_plan(
    name: str, overrides: Mapping[str, Any], names: RowNames
) -> tuple[list[Study], str | None]:
    """A plan's studies and report. Keys outside `[[study]]` are defaults, or the only study."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.toml")}
    path = Path(name).expanduser()
    if not path.is_file():
        if name not in bundled:
            raise unknown("plan file or bundled plan", name, bundled)
        path = bundled[name]
    command = command_line(["sweep", name], {"data_dir": overrides.get("data_dir")})
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
        report, tables = shared.pop("report", None), shared.pop("study", [{}])
        if not isinstance(tables, list):
            raise BenchError("write [[study]], with two brackets.")
        merged = [shared | table | dict(overrides) for table in tables]
        return [_study(values, path.parent, command, names) for values in merged], report
    except (BenchError, ValueError, TypeError, AttributeError) as error:
        raise BenchError(f"{name}: {error}") from error


def _study(values: dict[str, Any], folder: Path, command: str, names: RowNames) -> Study:
    declared = parameters_of(_StudyKeys)
    check_values(values, declared, "key")
    for key in values:
        if declared[key].option.parse is split_names:
            values[key] = [_located(name, folder) for name in split_names(values[key])]
    options = Options(values | {"settings": _flattened(values.get("settings", {}))})
    sources = find_sources(values.get("datasets", ()), options)
    published, candidates = bool(values.get("published")), []
    if "models" in values or not published:
        models, features = values.get("models", "crf"), values.get("features", DEFAULT_GROUP)
        candidates = find_systems(models, features, options, names, combinations)
    if any(len(systems) > 1 for systems in candidates) and (
        options["folds"] or options["train_on"]
    ):
        raise BenchError("lists of settings cannot be searched with folds or train_on.")
    fractions, sample = parse_fractions(values.get("fractions", 1)), values.get("sample_tokens")
    return Study(options, sources, candidates, fractions, sample, published, command)


def _located(name: str, folder: Path) -> str:
    """A file that is not in the working folder may lie beside the plan."""
    file = name.rpartition(":")[0] if is_plugin(name) else name
    moved = folder != BUNDLED and not Path(file).exists() and (folder / file).exists()
    return str(folder / name) if moved else name


def _flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `crf.epochs` as a table in a table."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": one for inner, one in value.items()}
        else:
            flat[key] = value
    return flat
