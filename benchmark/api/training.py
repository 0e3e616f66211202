"""`run`, `curve` and `sweep`."""

import os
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
from benchmark.experiments.sweeps.plan_file import read_plan
from benchmark.experiments.sweeps.search import Sweep
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import DataDir, ExecutionOptions, Options, RunOptions
from benchmark.parameters import Names, Option, command, split_names
from benchmark.problems import BenchError, unknown
from benchmark.registry.datasets import find_sources
from benchmark.registry.entry_points import entries
from benchmark.reports import paper
from benchmark.reports.leaderboard import refresh_board

Datasets = Annotated[Names, Option("Datasets or paths, comma-separated.", "NAMES", short="-d")]
Models = Annotated[object, Option("Models, file.py:Name or a saved folder.", "NAMES", short="-m")]
Features = Annotated[Names, Option("WIF, WEF, CF or an ablation.", "GROUPS", short="-f")]
Fractions = Annotated[str | Iterable[float | str], Option("Shares of train.", "SHARES")]


@command
def run(
    dataset: Datasets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    *,
    save: Annotated[str | Path | None, Option("Keep the seed best on dev here.", "DIR")] = None,
    refit: Annotated[bool, Option("Train the saved model on all labelled data.")] = False,
    trust_code: Annotated[bool, Option("Load a saved model that holds code or a pickle.")] = False,
    **options: Unpack[RunOptions],
) -> Results:
    """Train, score, store and rewrite the leaderboard.

    `model` may also be the folder of a saved model, a class or an object with `fit` and `predict`,
    or a list of models. `settings` may be a dict.
    """
    if refit and not save:
        raise BenchError("--refit trains the model that --save keeps. Give --save DIR too.")
    return _train(dataset, model, features, [1.0], Options(options), save, refit, trust_code)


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
    if folders := _saved_among(model)[1]:
        raise BenchError(f"{folders[0]} is trained already, so it has no curve. Use `bench run`.")
    return _train(dataset, model, features, parse_fractions(fractions), Options(options))


def _saved_among(models: object) -> tuple[list[object], list[str]]:
    """The models to train, and the folders of saved ones. A model's name wins over a folder's."""
    others: list[object] = []
    folders = []
    for item in models if isinstance(models, list | tuple) else [models]:
        if not isinstance(item, str | Path):
            others.append(item)
            continue
        for name in split_names(f"{item}/" if isinstance(item, Path) and item.is_dir() else item):
            if name not in entries("model") and os.path.isdir(os.path.expanduser(name)):
                folders.append(name)
            else:
                others.append(name)
    return others, folders


def _train(
    dataset: Names,
    model: object,
    features: Names,
    fractions: Sequence[float],
    options: Options,
    save: str | Path | None = None,
    refit: bool = False,
    trust_code: bool = False,
) -> Results:
    runner = Runner(options)
    models, folders = _saved_among(model)
    if folders:
        from benchmark.experiments import saved_runs

        if save or options["train_on"]:
            raise BenchError(f"{folders[0]} is trained already: leave out --save and --train-on.")
        models += [saved_runs.entry(folder, options, trust_code) for folder in folders]
    elif trust_code:
        raise BenchError("--trust-code is for the folder of a saved model, and --model names none.")
    targets = [Target(source, options) for source in find_sources(dataset, options)]
    systems = [one for (one,) in find_systems(models, features, options, RowNames(runner.store))]
    tasks = list(plan_tasks(targets, systems, fractions, range(options["seeds"]), runner.execution))
    if folders:
        tasks = [saved_runs.checked(task, trust_code) for task in tasks]
    if options["dry_run"]:
        return dry_results(tasks, runner)
    try:
        if save:
            from benchmark.experiments.saving import run_and_save

            records = run_and_save(runner, tasks, Path(save).expanduser(), refit)
        else:
            records = runner.run(tasks)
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
