"""`run`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

from benchmark.api.results import Results, dry_results, results_of
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.points import Points
from benchmark.experiments.planning.systems import find_systems
from benchmark.experiments.runner import Runner
from benchmark.experiments.sweeps.search import Study, Sweep
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import Datasets, Options, RunOptions
from benchmark.parameters import Names, Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_sources
from benchmark.reports.pages.leaderboard import refresh_board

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
    return train(dataset, model, features, Points(), Options(options), save, refit)


def train(
    dataset: Datasets,
    model: object,
    features: Names,
    points: Points,
    options: Options,
    save: str | Path | None = None,
    refit: bool = False,
) -> Results:
    """What `run` and `curve` do: one study."""
    runner = Runner(options)
    sources = find_sources(dataset, options)
    candidates = find_systems(model, features, options, RowNames(runner.store))
    if options["trust_code"] and not any(one[0].model.earlier_trainings for one in candidates):
        raise BenchError("--trust-code is for the folder of a saved model, and --model names none.")
    if save:
        from benchmark.experiments.saved import saving

        saving.check_savable(candidates[0][0].model, options, refit)
    swept = Sweep([Study(options, sources, candidates, points)], runner)
    tasks = swept.tasks(search=not options["dry_run"])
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
