"""What rows must have before they are set side by side."""

from collections.abc import Sequence

from benchmark.api.finder import Finder
from benchmark.problems import BenchError
from benchmark.reports.corpora import repeats_among
from benchmark.reports.lineups import WHOLE_TRAIN, Lineup, points_of
from benchmark.reports.outlines import Origin


def require_points(
    finder: Finder,
    lineups: Sequence[Lineup],
    points: Sequence[float] = (1.0,),
    by_size: bool = False,
    advice: str = "Run",
) -> None:
    """Refuse a row that lacks a point: a fraction, or with `by_size` a number of sentences."""
    for index, name in enumerate(lineups[0].names):
        rows = dict(zip(finder.sources, (lineup.rows[index] for lineup in lineups), strict=True))
        lacks = {d: set(points).difference(points_of(row, by_size)) for d, row in rows.items()}
        if not (datasets := [dataset for dataset, lacking in lacks.items() if lacking]):
            continue
        lacking, row = sorted(set().union(*lacks.values())), rows[datasets[0]]
        if by_size:
            sizes = ",".join("all" if size == WHOLE_TRAIN else f"{size:.0f}" for size in lacking)
            amount, changes = f"{sizes} sentences", {"fractions": None, "sizes": sizes}
        else:
            amount = ",".join(f"{100 * fraction:g}%" for fraction in lacking)
            changes = {"fractions": amount}
        raise BenchError(
            f"{name} has no {row.split} predictions at {amount} of train on "
            f"{', '.join(datasets)}. {advice}: {finder.command(row.spec, datasets, changes)}"
        )


def require_different_corpora(lineups: Sequence[Lineup]) -> None:
    if len(lineups) == 1:
        return
    for repeat, first in repeats_among([Origin.of(one.section) for one in lineups]).items():
        a, b = first.test_set.title, repeat.test_set.title
        advice = f" To set their rows side by side, name them as SYSTEM@{b}, with --dataset {a}."
        raise BenchError(
            f"{a} and {b} are one corpus, which a mean may count only once. Leave one out."
            + (advice if first.test_set.hash == repeat.test_set.hash else "")
        )
