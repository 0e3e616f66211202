"""`score`, `compare`, `errors` and `leaderboard`."""

from typing import Annotated, Any

from typer import Argument, Option

import benchmark
from benchmark.cli.options import DATA, FRACTION, JSON, OUT, READING, SPLIT, STRICT, TABLE, sharing
from benchmark.cli.output import answer

System = Annotated[str, Argument(help="A system's name on the board.")]


@sharing(STRICT, READING, JSON)
def score(
    gold: Annotated[str, Argument(help="The gold file.")],
    predictions: Annotated[
        str | None, Argument(help="Without it, GOLD's last two columns are gold and predicted.")
    ] = None,
    seqeval: Annotated[bool, Option("--seqeval", help="Print seqeval's own report.")] = False,
    **options: Any,
) -> None:
    """Score a prediction file."""
    answer(benchmark.score, gold, predictions, seqeval=seqeval, **options)


@sharing(SPLIT, FRACTION, TABLE)
def compare(
    a: System,
    b: System,
    resamples: Annotated[int | None, Option(metavar="N", help="Default: 2000.")] = None,
    **options: Any,
) -> None:
    """Test whether A is really better than B."""
    answer(benchmark.compare, a, b, resamples=resamples, **options)


@sharing(SPLIT, TABLE)
def errors(
    system: System,
    other: Annotated[str | None, Argument(help="Also show where this one differs.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The run to analyse.")] = 0,
    top: Annotated[int, Option(metavar="N", help="How many mistakes to list.")] = 10,
    **options: Any,
) -> None:
    """Analyse a system's mistakes."""
    answer(benchmark.errors, system, other, seed=seed, top=top, **options)


@sharing(OUT, DATA, STRICT, JSON)
def leaderboard(
    remove: Annotated[str | None, Option(metavar="SYSTEM", help="Delete a row's runs.")] = None,
    dataset: Annotated[str | None, Option(metavar="NAME", help="Remove it only here.")] = None,
    baselines: Annotated[bool, Option(help="Show the bundled baselines.")] = True,
    publish: Annotated[
        str | None, Option(metavar="DIR", help="Write a copy without corpus text here.")
    ] = None,
    **options: Any,
) -> None:
    """Rebuild the leaderboard, and export it for a paper."""
    chosen = {"remove": remove, "dataset": dataset, "baselines": baselines, "publish": publish}
    answer(benchmark.leaderboard, **chosen, **options)
