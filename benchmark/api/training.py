"""`run`, `curve` and `sweep`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

from benchmark.api.results import Results, dry_results, results_of
from benchmark.experiments.importing import import_published
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.points import CURVE, Points
from benchmark.experiments.planning.systems import find_systems
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.runner import Runner
from benchmark.experiments.sweeps.plan_file import Plan, read_plan
from benchmark.experiments.sweeps.search import Sweep
from benchmark.experiments.sweeps.study import Study
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import CurveOptions, DataDir, Datasets, ExecutionOptions, Options, RunOptions
from benchmark.parameters import Names, Option, command, split_names
from benchmark.problems import BenchError, unknown
from benchmark.registry.datasets import find_sources
from benchmark.registry.entry_points import entries
from benchmark.reports import paper
from benchmark.reports.leaderboard import refresh_board

Targets = Annotated[Datasets, Option("Datasets or paths, comma-separated.", "NAMES", short="-d")]
Models = Annotated[object, Option("Models, file.py:Name or a saved folder.", "NAMES", short="-m")]
Features = Annotated[
    Names,
    Option(
        "For the CRFs: WIF (word-internal features, such as spelling), WEF (word-external ones, "
        "the POS around a word), CF (both combined, and more), or an ablation such as CF-pos.",
        "GROUPS",
        short="-f",
    ),
]


@command
def run(
    dataset: Targets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    *,
    save: Annotated[str | Path | None, Option("Keep the seed best on dev here.", "DIR")] = None,
    refit: Annotated[bool, Option("Train the saved model on all labelled data.")] = False,
    **options: Unpack[RunOptions],
) -> Results:
    """Train, score, store and rewrite the leaderboard.

    Example: bench run --dataset yoruba --features CF

    `dataset` may also be a `Corpus` or a `datasets.DatasetDict`. `model` may be the folder of a
    saved model, a class or an object with `fit` and `predict`, or a list of models. `settings` may
    be a dict, in which a list is searched on dev.
    """
    if refit and not save:
        raise BenchError("--refit trains the model that --save keeps. Give --save DIR too.")
    given = Options(options)
    return _train(dataset, model, features, Points(), given, save, refit, given["trust_code"])


@command
def curve(
    dataset: Targets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    **options: Unpack[CurveOptions],
) -> Results:
    """Run on growing parts of train, with plots and a forecast.

    Example: bench curve --dataset yoruba --sizes 100,200,500,1000,all
    """
    if folders := _saved_among(model)[1]:
        raise BenchError(f"{folders[0]} is trained already, so it has no curve. Use `bench run`.")
    given = Options(options)
    return _train(dataset, model, features, Points.asked(given, usual=CURVE), given)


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
    dataset: Datasets,
    model: object,
    features: Names,
    points: Points,
    options: Options,
    save: str | Path | None = None,
    refit: bool = False,
    trust_code: bool = False,
) -> Results:
    runner = Runner(options)
    models, folders = _saved_among(model)
    if folders:
        from benchmark.experiments import saved_runs

        if save or options["train_on"] or options["add_train"]:
            raise BenchError(
                f"{folders[0]} is trained already: leave out --save, --train-on and --add-train."
            )
        models += [saved_runs.entry(folder, options, trust_code) for folder in folders]
    elif trust_code:
        raise BenchError("--trust-code is for the folder of a saved model, and --model names none.")
    sources = find_sources(dataset, options)
    candidates = find_systems(models, features, options, RowNames(runner.store))
    if save:
        from benchmark.experiments import saving

        saving.check_savable(candidates[0][0].model, options, refit)
    swept = Sweep([Study(options, sources, candidates, points)], runner)
    tasks = swept.tasks(search=not options["dry_run"])
    if folders:
        tasks = [saved_runs.checked(task, trust_code) for task in tasks]
    if options["dry_run"]:
        return dry_results(tasks, runner)
    try:
        if save:
            records = saving.run_and_save(runner, tasks, Path(save).expanduser(), refit)
        else:
            records = runner.run(tasks)
    except BenchError:
        if runner.trained:
            refresh_board(runner.store)
        raise
    return replace(results_of(records, runner), search=swept.trials)


@command
def sweep(
    plan: Annotated[Plan, Option("A TOML file, or a bundled plan's name.", positional=True)],
    *,
    data_dir: DataDir = None,
    seeds: Annotated[int | None, Option("Override the plan's seeds.", "N")] = None,
    **options: Unpack[ExecutionOptions],
) -> Results:
    """Run a whole study from a plan. Failed runs are listed, and the command then exits 1.

    Example: bench sweep plan.toml --dry-run

    `plan` may also be a dict with a plan's keys.
    """
    runner = Runner(Options(options), keep_going=True)
    overrides = {key: value for key, value in [("data_dir", data_dir), ("seeds", seeds)] if value}
    studies, report = read_plan(plan, overrides, RowNames(runner.store))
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
