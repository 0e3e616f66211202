"""`run`, `curve` and `sweep`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from benchmark.api.outside import import_published
from benchmark.api.results import DEFAULT_OUT, Results, dry_results, runs_of, tables_of
from benchmark.experiments.execution import Execution
from benchmark.experiments.naming import RowNames
from benchmark.experiments.options import Arguments, Names, Options, check_count
from benchmark.experiments.planning import (
    CURVE_FRACTIONS,
    DEFAULT_SEEDS,
    Grid,
    parse_fractions,
    plan,
)
from benchmark.experiments.runner import Failure, Progress, Runner
from benchmark.experiments.saving import run_and_save
from benchmark.experiments.sources import find_sources
from benchmark.experiments.sweep import Sweep, read_plan
from benchmark.experiments.systems import GivenSettings, find_systems
from benchmark.experiments.target import Target
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.problems import BenchError, unknown
from benchmark.reports import paper
from benchmark.reports.leaderboard import refresh_board
from benchmark.store.files import check_writable
from benchmark.store.results import Store


class ExecutionArguments(Arguments, total=False):
    """Options of a run, and where and how it runs."""

    seeds: int
    settings: GivenSettings
    name: str | None
    out: str | Path
    jobs: int | None
    threads: int
    device: str
    cluster: str | None
    force: bool
    dry_run: bool
    progress: Progress | None


def run(
    dataset: Names,
    model: object = "crf",
    features: Names = DEFAULT_GROUP,
    *,
    save: str | Path | None = None,
    **options: Unpack[ExecutionArguments],
) -> Results:
    """Train, score, store and rewrite the board.

    `model` is a name, `file.py:Name`, a class or an object with `fit` and `predict`, or a list
    of these. Keyword arguments are the options of `bench run`; `settings` is its `--set`.
    """
    return _train(dataset, model, features, [1.0], save, **options)


def curve(
    dataset: Names,
    model: object = "crf",
    features: Names = DEFAULT_GROUP,
    *,
    fractions: str | Iterable[float | str] = CURVE_FRACTIONS,
    **options: Unpack[ExecutionArguments],
) -> Results:
    """`run` on growing shares of the train split, with plots and a forecast."""
    return _train(dataset, model, features, parse_fractions(fractions), None, **options)


def _train(
    dataset: Names,
    model: object,
    features: Names,
    fractions: list[float],
    save: str | Path | None,
    *,
    seeds: int = DEFAULT_SEEDS,
    settings: GivenSettings = None,
    name: str | None = None,
    out: str | Path = DEFAULT_OUT,
    jobs: int | None = None,
    threads: int = 1,
    device: str = "auto",
    cluster: str | None = None,
    force: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Results:
    check_count("--seeds", seeds)
    check_count("--threads", threads)
    store = Store(out)
    check_writable(store.root)
    runner = Runner(store, Execution(jobs, device, cluster), progress, force)
    sources = find_sources(dataset, Options.of(options))
    systems = find_systems(model, features, settings, name, RowNames(store))
    grid = Grid(fractions, range(seeds), threads, runner.execution)
    tasks = plan(list(map(Target, sources)), systems, grid)
    if dry_run:
        return dry_results(tasks, runner.is_stored)
    outcome = run_and_save(runner, tasks, Path(save).expanduser()) if save else runner.run(tasks)
    board = refresh_board(store) if outcome.records else None
    for failure in outcome.failures:
        raise BenchError(failure.error) from failure.cause
    return Results(runs_of(outcome), board, tables=lambda: tables_of(outcome.records, store))


def sweep(
    plan: str | Path,
    *,
    data_dir: str | Path | None = None,
    seeds: int | None = None,
    out: str | Path = DEFAULT_OUT,
    jobs: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
    force: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Run a TOML plan, or a bundled one by name. Failed runs are listed, not raised."""
    store = Store(out)
    check_writable(store.root)
    overrides = {"data_dir": data_dir, "seeds": seeds}
    read = read_plan(
        str(plan), {k: v for k, v in overrides.items() if v is not None}, RowNames(store)
    )
    if read.report not in (None, paper.NAME):
        raise unknown("report", str(read.report), [paper.NAME])
    runner = Runner(store, Execution(jobs, device, cluster, keep_going=True), progress, force)
    swept = Sweep(read.studies, runner)
    tasks = swept.tasks(search=not dry_run)
    if dry_run:
        return replace(dry_results(tasks, runner.is_stored), failures=_listed(swept.failures))
    outcome = runner.run(tasks)
    outcome.failures += swept.failures
    outcome.trained |= swept.trained
    for source in (s for study in read.studies if study.published for s in study.sources):
        try:
            imported = import_published(Target(source), store)
        except BenchError as error:
            outcome.failures.append(Failure(f"published predictions on {source.name}", str(error)))
        else:
            outcome.records += imported
            outcome.trained |= {record.spec.key for record in imported}
    results = Results(
        runs_of(outcome),
        refresh_board(store),
        _listed(outcome.failures),
        swept.trials,
        tables=lambda: tables_of(outcome.records, store),
    )
    if read.report is None or outcome.failures:
        return results
    study = paper.PaperStudy(outcome.records, store)
    return replace(results, report=study.write(store.root), tables=study.headline)


def _listed(failures: list[Failure]) -> list[dict[str, str]]:
    return [{"run": failure.run, "error": failure.error} for failure in failures]
