"""The table of learning curves, with what more data would bring and what transfer saves."""

from itertools import pairwise

from benchmark.reports.board import Row, Section
from benchmark.reports.rankings import TOO_FEW_NOTE
from benchmark.reports.tables import MISSING, Table, interval, mean_and_sd, percent

_AGE_NOTES = {
    "newer": "{} has no run on the whole train split, so an earlier recipe keeps the ranked row.",
    "earlier": "{} was replaced by a later recipe, and is in no export.",
}


def _forecast_note(row: Row) -> str:
    from benchmark.evaluation.forecast import forecast

    means = [row.mean("f1", fraction) for fraction in row.fractions]
    if (found := forecast(row.fractions, means, at=2 * row.fractions[-1])) is None:
        return f"{row.name}: a forecast needs at least four fractions, whose F1 differs."
    if found.too_noisy:
        return f"{row.name}: the curve is too noisy to tell what twice the data would bring."
    return (
        f"{row.name}: twice the data would bring {100 * found.gain:+.1f} F1 "
        f"{interval(found.gain_interval, '+')}, "
        f"to {percent(found.f1, 1)} {interval(found.interval)}."
    )


def _share_for(row: Row, f1: float) -> float | None:
    """The least fraction at which the line through a row's points reaches `f1`."""
    if row.mean("f1", row.fractions[0]) >= f1:
        return row.fractions[0]
    for before, after in pairwise(row.fractions):
        low, high = row.mean("f1", before), row.mean("f1", after)
        if high >= f1:
            return after - (after - before) * (high - f1) / (high - low)
    return None


def _saving_notes(section: Section) -> list[str]:
    """How much annotation transfer saves, against the same system without it."""

    def apart_from_transfer(row: Row) -> object:
        options = {k: v for k, v in row.spec.options.items() if k != "transfer_from"}
        return row.spec.model, row.spec.features, row.spec.settings, options

    plain = [row for row in section.ranked if "transfer_from" not in row.spec.options]
    notes = []
    for row in (row for row in section.current_curves if "transfer_from" in row.spec.options):
        base = next((p for p in plain if apart_from_transfer(p) == apart_from_transfer(row)), None)
        if base is None:
            notes.append(f"Run {row.spec.model} without transfer too, to see what transfer saves.")
        elif (share := _share_for(row, base.mean("f1"))) is None:
            notes.append(f"{row.name} does not reach {base.name}: transfer saves no annotation.")
        else:
            bound = "at least" if share == row.fractions[0] else "about"
            notes.append(
                f"{row.name} matches {base.name} at {share:.0%} of the data: "
                f"transfer saves {bound} {1 - share:.0%} of the annotation."
            )
    return notes


def curve_table(section: Section) -> Table:
    rows = section.curves
    lines = []
    for fraction in sorted({fraction for row in rows for fraction in row.fractions}):
        # Recipes may have had different train splits.
        sizes = dict.fromkeys(run.train_sentences for row in rows for run in row.at(fraction)[:1])
        size = ", ".join(map(str, filter(None, sizes)))
        cells = (mean_and_sd(row.values("f1", fraction)) for row in rows)
        lines.append([f"{100 * fraction:g}%", size or MISSING, *cells])
    header = ["Train", "Sentences", *(row.name for row in rows)]
    notes = [_AGE_NOTES[row.age].format(row.name) for row in rows if row.age]
    if section.any_evaluation.enough_sentences:
        notes += [*map(_forecast_note, section.current_curves), *_saving_notes(section)]
    else:
        notes.append(TOO_FEW_NOTE)
    return Table(f"{section.title}, F1 by share of train", header, lines, notes)
