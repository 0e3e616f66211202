"""`run`, `curve` and `sweep`."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

import benchmark
from benchmark.cli.options import DATA_DIR, EXECUTION, TRAINING, sharing
from benchmark.cli.output import answer, progress


@sharing(TRAINING)
def run(
    save: Annotated[str | None, Option(metavar="DIR", help="Keep the seed best on dev.")] = None,
    **options: Any,
) -> None:
    """Train, score, store and rewrite the leaderboard."""
    with progress() as report:
        answer(benchmark.run, save=save, progress=report, **options)


@sharing(TRAINING)
def curve(
    fractions: Annotated[
        str, Option(metavar="SHARES", help="Shares of train.")
    ] = "30,40,50,60,70,80,90,100",
    **options: Any,
) -> None:
    """Run on growing shares of train, with plots and a forecast."""
    with progress() as report:
        answer(benchmark.curve, fractions=fractions, progress=report, **options)


@sharing(DATA_DIR, EXECUTION)
def sweep(
    plan: Annotated[str, Argument(help="A TOML file, or a name from `bench list plans`.")],
    seeds: Annotated[int | None, Option(metavar="N", help="Override the plan's seeds.")] = None,
    **options: Any,
) -> None:
    """Run a whole study from a plan. Exits 1 if any run failed."""
    with progress() as report:
        if answer(benchmark.sweep, plan, seeds=seeds, progress=report, **options).failures:
            raise Exit(1)
