"""`run`, `curve` and `sweep`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

from benchmark.api.results import Results, dry_results, results_of
from benchmark.experiments.importing import import_published
from benchmark.experiments.planning.fractions import parse_fractions
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.systems import find_systems
from benchmark.experiments.planning.tasks import plan_tasks
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.runner import Runner
from benchmark.experiments.saving import run_and_save
from benchmark.experiments.sweeps.plan_file import read_plan
from benchmark.experiments.sweeps.search import Sweep
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import DataDir, ExecutionOptions, Options, RunOptions
from benchmark.parameters import Names, Option, command
from benchmark.problems import BenchError, unknown
from benchmark.registry.datasets import find_sources
from benchmark.reports import paper
from benchmark.reports.leaderboard import refresh_board

Datasets = Annotated[Names, Option("Datasets or paths, comma-separated.", "NAMES", short="-d")]
Models = Annotated[object, Option("Models, or file.py:Name.", "NAMES", short="-m")]
Features = Annotated[Names, Option("WIF, WEF, CF or an ablation.", "GROUPS", short="-f")]
Fractions = Annotated[str | Iterable[float | str], Option("Shares of train.", "SHARES")]


@command
def run(
    dataset: Datasets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    *,
    save: Annotated[str | Path | None, Option("Keep the seed best on dev here.", "DIR")] = None,
    **options: Unpack[RunOptions],
) -> Results:
    """Train, score, store and rewrite the leaderboard.

    `model` may also be a class or an object with `fit` and `predict`, or a list of models.
    `settings` may be a dict.
    """
    return _train(dataset, model, features, [1.0], Options(options), save)


@command
def curve(
    dataset: Datasets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    *,
    fractions: Fractions = "30,40,50,60,70,80,90,100",
    **options: Unpack[RunOptions],
) -> Results:
    """Run on growing shares of train, with plots and a forecast."""
    return _train(dataset, model, features, parse_fractions(fractions), Options(options))


def _train(
    dataset: Names,
    model: object,
    features: Names,
    fractions: Sequence[float],
    options: Options,
    save: str | Path | None = None,
) -> Results:
    runner = Runner(options)
    targets = [Target(source, options) for source in find_sources(dataset, options)]
    systems = [one for (one,) in find_systems(model, features, options, RowNames(runner.store))]
    tasks = list(plan_tasks(targets, systems, fractions, range(options["seeds"]), runner.execution))
    if options["dry_run"]:
        return dry_results(tasks, runner)
    try:
        records = (
            run_and_save(runner, tasks, Path(save).expanduser()) if save else runner.run(tasks)
        )
    except BenchError:
        if runner.trained:
            refresh_board(runner.store)
        raise
    return results_of(records, runner)


@command
def sweep(
    plan: Annotated[str | Path, Option("A TOML file, or a bundled plan's name.", positional=True)],
    *,
    data_dir: DataDir = None,
    seeds: Annotated[int | None, Option("Override the plan's seeds.", "N")] = None,
    **options: Unpack[ExecutionOptions],
) -> Results:
    """Run a whole study from a plan. Failed runs are listed, and the command then exits 1."""
    runner = Runner(Options(options), keep_going=True)
    overrides = {key: value for key, value in [("data_dir", data_dir), ("seeds", seeds)] if value}
    studies, report = read_plan(str(plan), overrides, RowNames(runner.store))
    if report not in (None, paper.NAME):
        raise unknown("report", str(report), [paper.NAME])
    swept = Sweep(studies, runner)
    if options.get("dry_run"):
        return dry_results(swept.tasks(search=False), runner)
    records = runner.run(swept.tasks())
    for target in (Target(s, one.options) for one in studies if one.published for s in one.sources):
        try:
            records += import_published(target, runner.store)
        except BenchError as error:
            runner.failures[f"published predictions on {target.source.name}"] = str(error)
    results = replace(results_of(records, runner), search=swept.trials)
    if report is None or runner.failures:
        return results
    study = paper.PaperStudy(records, runner.store)
    return replace(results, report=study.write(runner.store.root), tables=study.headline)
