"""A whole study from a TOML plan."""

import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmark.experiments.naming import RowNames
from benchmark.experiments.options import Options, check_count, split_names
from benchmark.experiments.planning import DEFAULT_SEEDS, Grid, Task, parse_fractions, plan
from benchmark.experiments.runner import Failure, Outcome, Runner
from benchmark.experiments.sources import Source, find_sources
from benchmark.experiments.systems import (
    System,
    feature_sets,
    find_models,
    resolve_settings,
    settings_by_model,
)
from benchmark.experiments.target import Target
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.problems import BenchError, unknown
from benchmark.registry.plugins import is_plugin

BUNDLED = Path(__file__).parent / "plans"

_KEYS = ("datasets", "models", "features", "settings", "fractions", "seeds", "name", "threads")
_OWN_KEYS = (*_KEYS, "sample_tokens", "published")
_ALIASES = {"dataset": "datasets", "model": "models", "set": "settings"}
_MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Study:
    sources: Sequence[Source]
    candidates: Sequence[Sequence[System]]
    """For each model and feature group, the systems among which dev chooses."""
    grid: Grid
    sample_tokens: int | None
    published: bool
    """Also import the predictions that were published for the datasets."""


@dataclass(frozen=True)
class Plan:
    studies: Sequence[Study]
    report: str | None


def read_plan(name: str, overrides: Mapping[str, Any], names: RowNames) -> Plan:
    """Keys outside `[[study]]` tables are defaults for all of them, or are the only study."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.toml")}
    path = Path(name).expanduser()
    if not path.is_file():
        if name not in bundled:
            raise unknown("plan file or bundled plan", name, bundled)
        path = bundled[name]
    command = shlex.join(["bench", "sweep", name])
    if data_dir := overrides.get("data_dir"):
        command += f" --data-dir {shlex.quote(str(data_dir))}"
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
        report, tables = shared.pop("report", None), shared.pop("study", [{}])
        if not isinstance(tables, list):
            raise BenchError("write [[study]], with two brackets.")
        merged = [_spelled(shared) | _spelled(table) | dict(overrides) for table in tables]
        return Plan([_study(values, path.parent, command, names) for values in merged], report)
    except (BenchError, ValueError, TypeError, AttributeError) as error:
        raise BenchError(f"{name}: {error}") from error


def _spelled(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_ALIASES.get(key, key.replace("-", "_")): value for key, value in table.items()}


def _beside(folder: Path, names: Any) -> list[str]:
    """A file that is not in the working folder may lie beside the plan."""

    def located(name: str) -> str:
        file = name.rpartition(":")[0] if is_plugin(name) else name
        moved = folder != BUNDLED and not Path(file).exists() and (folder / file).exists()
        return str(folder / name) if moved else name

    return list(map(located, split_names(names)))


def _study(values: dict[str, Any], folder: Path, command: str, names: RowNames) -> Study:
    for key in values.keys() - {*_OWN_KEYS, *Options.__dataclass_fields__}:
        raise unknown("key", key, [*_OWN_KEYS, *Options.__dataclass_fields__])
    for key in values.keys() & {"datasets", "models", "gazetteer", "transfer_from", "train_on"}:
        values[key] = _beside(folder, values[key])
    options = Options.of({k: v for k, v in values.items() if k not in _OWN_KEYS})
    sources = find_sources(values.get("datasets", ()), options)
    published = bool(values.get("published"))
    models = (
        [] if published and "models" not in values else find_models(values.get("models", "crf"))
    )
    candidates = [
        [
            System(
                model,
                features,
                resolve_settings(model, settings),
                values.get("name"),
                *names.of(model),
            )
            for settings in _combinations(given)
        ]
        for model, given in zip(
            models, settings_by_model(models, _flattened(values.get("settings", {}))), strict=True
        )
        for features in feature_sets(model, values.get("features", DEFAULT_GROUP))
    ]
    if "name" in values and len(candidates) > 1:
        raise BenchError("name names one system: give one model and one feature group.")
    if any(len(systems) > 1 for systems in candidates) and (options.folds or options.train_on):
        raise BenchError("lists of settings cannot be searched with folds or train_on.")
    seeds, threads = values.get("seeds", DEFAULT_SEEDS), values.get("threads", 1)
    check_count("seeds", seeds)
    check_count("threads", threads)
    grid = Grid(parse_fractions(values.get("fractions", 1)), range(seeds), threads)
    if sample_tokens := values.get("sample_tokens"):
        check_count("sample_tokens", sample_tokens, most=10**9)
        grid = replace(grid, listed=False, command=command)
    return Study(sources, candidates, grid, sample_tokens, published)


def _flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= (
            {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
        )
    return flat


def _combinations(given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    choices = [value if isinstance(value, list) else [value] for value in given.values()]
    if not all(choices):
        raise BenchError("a list of settings is empty.")
    for number, values in enumerate(product(*choices)):
        if number == _MOST_CANDIDATES:
            raise BenchError(f"the settings make more than {_MOST_CANDIDATES} combinations.")
        yield dict(zip(given, values, strict=True))


class Sweep:
    def __init__(self, studies: Sequence[Study], runner: Runner) -> None:
        self.studies, self.runner = studies, runner
        self.failures: list[Failure] = []
        self.trained: set[str] = set()
        self.trials: list[dict[str, Any]] = []
        """Each candidate of each search, with its mean F1 on dev."""
        self._targets: dict[tuple[str, Options], Target] = {}

    def tasks(self, search: bool = True) -> list[Task]:
        """The runs for the board. Without `search`, those of the candidates instead."""
        searches = [
            (target, grid, systems, self._trial_tasks(target, grid, systems))
            for study in self.studies
            for source in study.sources
            for (target,), grid in self._targets_of(study, [source])
            for systems in study.candidates
            if len(systems) > 1
        ]
        trial_tasks = [task for *_, tasks in searches for task in tasks]
        tasks = []
        if not search:
            tasks += trial_tasks
        elif trial_tasks:
            tried = self.runner.run(trial_tasks)
            self.failures += tried.failures
            self.trained = tried.trained
            for target, grid, systems, own_tasks in searches:
                if winner := self._winner(systems, own_tasks, tried):
                    tasks += self._safely([target], [winner], grid)
        for study in self.studies:
            settled = [systems[0] for systems in study.candidates if len(systems) == 1]
            together = study.sources[0].options.train_on
            for sources in [study.sources] if together else [[s] for s in study.sources]:
                for targets, grid in self._targets_of(study, sources):
                    tasks += self._safely(targets, settled, grid)
        return tasks

    def _targets_of(
        self, study: Study, sources: Sequence[Source]
    ) -> Iterator[tuple[list[Target], Grid]]:
        """Each sample is searched by itself, since one sample's dev is another's test."""
        grid = replace(study.grid, execution=self.runner.execution)
        # Studies of one dataset share its sentences.
        targets = [self._targets.setdefault((s.name, s.options), Target(s)) for s in sources]
        if not study.sample_tokens:
            yield targets, grid
            return
        for seed in grid.seeds:
            samples = [replace(target, sample=(study.sample_tokens, seed)) for target in targets]
            yield samples, replace(grid, seeds=[seed])

    def _trial_tasks(self, target: Target, grid: Grid, systems: Sequence[System]) -> list[Task]:
        unnamed = [replace(system, given_name=None) for system in systems]
        grid = replace(grid, fractions=[1.0], listed=False)
        return self._safely([replace(target, with_dev=True)], unnamed, grid)

    def _safely(self, targets: list[Target], systems: Sequence[System], grid: Grid) -> list[Task]:
        def fail(error: BenchError, what: str) -> None:
            failure = Failure(f"{what} on {targets[0].source.name}", str(error))
            self.failures += [failure] * (failure not in self.failures)

        try:
            _ = systems and [target.corpus for target in targets]
        except BenchError as error:
            fail(error, "every run")
            return []
        return plan(targets, systems, grid, lambda system, error: fail(error, system.model.name))

    def _winner(
        self, systems: Sequence[System], tasks: Sequence[Task], tried: Outcome
    ) -> System | None:
        by_key = {record.spec.key: record for record in tried.records}
        trials = []
        for system in systems:
            specs = [task.specs[0] for task in tasks if task.system.settings == system.settings]
            if specs and all(spec.key in by_key for spec in specs):
                f1 = fmean(by_key[spec.key].score("dev").f1 for spec in specs)
                trials.append((f1, system, specs[0]))
        winner = max(trials, key=lambda trial: trial[0])[1] if trials else None
        self.trials += [
            {
                "dataset": spec.test_set.title,
                "system": spec.system,
                "dev_f1": f1,
                "won": s is winner,
            }
            for f1, s, spec in trials
        ]
        return winner
