"""A plan: a TOML file or a dict of studies, each of which runs every combination that it lists."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import find_systems
from benchmark.experiments.sweeps.search import Study
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import (
    Datasets,
    Options,
    PointOptions,
    StudyOptions,
    command_line,
    dataset_names,
)
from benchmark.parameters import Names, Option, check_values, parameters_of, split_names
from benchmark.problems import BenchError, unknown
from benchmark.registry.datasets import find_sources
from benchmark.registry.plugins import is_plugin

BUNDLED = Path(__file__).parent / "plans"

Plan = str | Path | Mapping[str, Any]


class _StudyKeys(StudyOptions, PointOptions, total=False):
    datasets: Annotated[Datasets, Option("As --dataset.", parse=dataset_names)]
    models: Annotated[Names, Option("As --model.", parse=split_names)]
    features: Annotated[Names, Option("As --features.")]
    sample_tokens: Annotated[int, Option("The size of each seed's sample.", limits=(1, 10**9))]
    published: Annotated[bool, Option("Also import the datasets' published predictions.")]


_KEYS = parameters_of(_StudyKeys)


def read_plan(
    plan: Plan, overrides: Mapping[str, Any], names: RowNames, trust_code: bool = False
) -> tuple[list[Study], str | None]:
    """A plan's studies and report. Keys outside `[[study]]` are defaults, or the only study."""
    name, path, command = "The plan", None, "benchmark.sweep({...})"
    if not isinstance(plan, Mapping):
        name, path = str(plan), _file_of(str(plan))
        command = command_line(["sweep", name], {"data_dir": overrides.get("data_dir")})
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig")) if path else dict(plan)  # type: ignore[arg-type]
        report, tables = shared.pop("report", None), shared.pop("study", [{}])
        if not isinstance(tables, list):
            raise BenchError("write [[study]], with two brackets: it is a list.")
        merged = [shared | table | dict(overrides) for table in tables]
        for values in merged:
            check_values(values, _KEYS, "key")
            if path and path.parent != BUNDLED:
                values |= _beside(path.parent, values)
        # A plan may come from someone else, so it cannot say itself that code is trusted.
        trust = {"trust_code": trust_code}
        return [_study(values | trust, command, names) for values in merged], report
    except (BenchError, ValueError, TypeError, AttributeError) as error:
        raise BenchError(f"{name}: {error}") from error


def _file_of(name: str) -> Path:
    bundled = {path.stem: path for path in BUNDLED.glob("*.toml")}
    if (path := Path(name).expanduser()).is_file():
        return path
    if name not in bundled:
        raise unknown("plan file or bundled plan", name, bundled)
    return bundled[name]


def _study(values: dict[str, Any], command: str, names: RowNames) -> Study:
    options = Options(values | {"settings": _flattened(values.get("settings", {}))})
    sources = find_sources(values.get("datasets", ()), options)
    published, candidates = bool(values.get("published")), []
    if "models" in values or not published:
        models, features = values.get("models", "crf"), values.get("features", DEFAULT_GROUP)
        candidates = find_systems(models, features, options, names)
    points, sample = Points.asked(options, usual="100"), values.get("sample_tokens")
    return Study(options, sources, candidates, points, sample, published, command)


def _beside(folder: Path, values: Mapping[str, Any]) -> dict[str, list[str]]:
    """The lists of names, with the files among them found."""
    return {
        key: [_located(name, folder) for name in split_names(value)]
        for key, value in values.items()
        if _KEYS[key].option.parse in (split_names, dataset_names)
    }


def _located(name: str, folder: Path) -> str:
    """A file that is not in the working folder may lie beside the plan."""
    file = name.rpartition(":")[0] if is_plugin(name) else name
    moved = not Path(file).exists() and (folder / file).exists()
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
