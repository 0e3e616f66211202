"""`sweep`."""

from dataclasses import replace
from typing import Annotated, Unpack

from benchmark.api.results import Results, dry_results, results_of
from benchmark.experiments.importing import import_published
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.runner import Runner
from benchmark.experiments.sweeps.plan_file import Plan, read_plan
from benchmark.experiments.sweeps.search import Sweep
from benchmark.options import DataDir, ExecutionOptions, Options
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, unknown
from benchmark.reports.publication import yoruba_study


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
    studies, report = read_plan(
        plan, overrides, RowNames(runner.store), bool(options.get("trust_code"))
    )
    if report not in (None, yoruba_study.NAME):
        raise unknown("report", str(report), [yoruba_study.NAME])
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
    study = yoruba_study.YorubaStudy(records, runner.store)
    return replace(results, report=study.write(runner.store.root), tables=study.headline)
