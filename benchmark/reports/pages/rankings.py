"""The tables of the systems on one test set: ranked, by type, or on dev alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchmark.models.protocol import USAGE
from benchmark.reports.render.tables import (
    MEASURES,
    MISSING,
    Strong,
    Table,
    interval,
    mean_and_sd,
    percent,
    seconds,
)
from benchmark.reports.rows.board import Row, Section
from benchmark.reports.rows.lineups import TOO_FEW_NOTE, Lineup, overlap_notes, uses_notes
from benchmark.store.records import Record
from benchmark.store.setups import Setup

SUPERSEDED_NOTE = "Superseded by a later test set: this table is in no mean and no export."

_TIE_NOTE = "† cannot be told from the best (paired test at 5%, after Holm's correction)."
_UNKNOWN_TOKENS_WORTH_A_NOTE = 0.01

_DEV_NOTE = "Test was not scored, and these runs are not on the board."
_STOPPED_NOTE = "A model that picks its epoch or weights on dev scores a little high there."


def _marked_f1(section: Section, row: Row) -> str:
    f1 = mean_and_sd(row.values("f1"))
    if row is section.ranked[0]:
        return Strong(f1)
    return f"{f1} †" if section.standings[row.name].ties_with_best else f1


def _uses(row: Row) -> str:
    origins = {"imported": row.spec.imported, "bundled baseline": row.bundled}
    named = (name for name, applies in origins.items() if applies)
    return "; ".join([*named, *row.uses, *usage_phrases(row.runs)])


def _significance_notes(section: Section) -> list[str]:
    if not section.any_evaluation.enough_sentences:
        return [TOO_FEW_NOTE]
    has_ties = any(section.standings[row.name].ties_with_best for row in section.ranked[1:])
    return [_TIE_NOTE] if has_ties else []


def _notes(section: Section) -> list[str]:
    notes, is_tested = _significance_notes(section), section.any_evaluation.enough_sentences
    by_predictions = defaultdict(list)
    for row in section.ranked:
        if section.standings[row.name].ties_with_best is None and is_tested:
            notes.append(f"{row.name} has no test against the best: the difference never varies.")
        if row.split == "test":  # Only those predictions are hashed.
            by_predictions[frozenset(run.predictions_hash for run in row.runs)].append(row.name)
        if row.spec.data_hash != section.latest.spec.data_hash:
            notes.append(f"{row.name} ran on other train or dev data than the latest run.")
        share = row.runs[0].details.get("unknown_token_share") or 0
        if share > _UNKNOWN_TOKENS_WORTH_A_NOTE and row.setup.system.fixed_vocabulary:
            notes.append(f"{row.name}: {share:.1%} of the tokens are unknown to its encoder.")
    twins = (names for names in by_predictions.values() if len(names) > 1)
    return notes + [f"Identical predictions: {', '.join(names)}." for names in twins]


def _dev_column(rows: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """F1 on dev, to stand beside that on test, unless no row has any."""
    f1 = [row.dev_f1 for row in rows if row.split == "test"]
    return [("Dev F1", [*map(percent, f1)])] if any(value is not None for value in f1) else []


def ranking(section: Section, brief: bool = False) -> Table:
    """The ranked rows. `brief` leaves out the columns that do not fit a terminal."""
    rows, notes = section.ranked, _notes(section)
    columns = [
        ("System", [row.name for row in rows]),
        ("P", [percent(row.mean("precision")) for row in rows]),
        ("R", [percent(row.mean("recall")) for row in rows]),
        ("F1", [_marked_f1(section, row) for row in rows]),
        ("95% interval", [interval(section.standings[row.name].interval) for row in rows]),
        *_dev_column(rows),
        ("Seeds", [str(len(row.runs)) for row in rows]),
        ("Train s", [seconds(row.train_seconds, row.runs[0].helper_seconds) for row in rows]),
    ]
    if brief:
        notes += overlap_notes([Lineup.of(section, rows)])
        notes += [f"{row.name}: {_uses(row)}" for row in rows if _uses(row)]
        notes += filter(None, [section.remark, SUPERSEDED_NOTE if section.superseded else None])
        return Table.by_columns(section.title, columns, notes)
    if overlap := section.test_in_train:
        novel = [percent(section.novel_f1(row)) for row in rows]
        columns.append(("F1 novel", novel))
        notes.append(f"F1 novel leaves out the {overlap} test sentence(s) that are also in train.")
        if MISSING in novel:
            notes.append(f"A row with {MISSING} there left out other sentences when it was scored.")
    columns += [(kind, [percent(row.of_type(kind), 1) for row in rows]) for kind in section.types]
    columns.append(("Uses", [_uses(row) or MISSING for row in rows]))
    return Table.by_columns(section.title, columns, notes)


def for_a_paper(section: Section) -> Table:
    rows = section.ranked
    columns = [
        ("System", [row.name for row in rows]),
        ("P", [mean_and_sd(row.values("precision")) for row in rows]),
        ("R", [mean_and_sd(row.values("recall")) for row in rows]),
        ("F1", [_marked_f1(section, row) for row in rows]),
        *_dev_column(rows),
        ("Seeds", [str(len(row.runs)) for row in rows]),
    ]
    has_seeds, lineups = any(len(row.runs) > 1 for row in rows), [Lineup.of(section, rows)]
    notes = ["Test scores, mean ± SD over seeds." if has_seeds else "Test scores.", section.remark]
    notes += [*_significance_notes(section), *overlap_notes(lineups), *uses_notes(lineups)]
    return Table.by_columns(section.title, columns, [*filter(None, notes)])


def by_type(section: Section) -> Table:
    rows = [
        [
            row.name if index == 0 else "",
            kind,
            *(percent(row.of_type(kind, measure)) for measure in MEASURES),
            str(row.runs[0].scores[row.split][kind].gold),
        ]
        for row in section.ranked
        for index, kind in enumerate(section.types)
    ]
    return Table(f"{section.title}, by type", ["System", "Type", *MEASURES.values(), "Gold"], rows)


def mean_usage(runs: Sequence[Record]) -> dict[str, dict[str, float]]:
    """By split and then by name, for the average seed."""
    means: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for run in runs:
        for split, amounts in run.details.get(USAGE, {}).items():
            for name, amount in amounts.items():
                means[split][name] += amount / len(runs)
    return means


def usage_phrases(runs: Sequence[Record]) -> list[str]:
    """Such as `test: 40 answers, 3 unreadable, 9,120 prompt tokens`."""
    phrases = []
    for split, amounts in mean_usage(runs).items():
        listed = (
            f"{amount:,.1f}".removesuffix(".0") + f" {name.replace('_', ' ')}"
            for name, amount in amounts.items()
        )
        phrases.append(f"{split}{', for each seed' if len(runs) > 1 else ''}: {', '.join(listed)}")
    return phrases


def dev_notes(setups: Iterable[Setup]) -> list[str]:
    stops = any(setup.system.stops_on_dev for setup in setups)
    return [_DEV_NOTE, _STOPPED_NOTE] if stops else [_DEV_NOTE]


def on_dev(section: Section) -> Table:
    """Every point of the runs that were scored on dev alone."""
    lines = [
        [
            row.name,
            f"{100 * fraction:.3g}%",
            str(row.at(fraction)[0].train_sentences),
            percent(row.mean("precision", fraction)),
            percent(row.mean("recall", fraction)),
            mean_and_sd(row.values("f1", fraction)),
            str(len(row.at(fraction))),
        ]
        for row in section.rows
        for fraction in row.fractions
    ]
    header = ["System", "Train", "Sentences", *MEASURES.values(), "Seeds"]
    notes = [*dev_notes(row.setup for row in section.rows), *filter(None, [section.remark])]
    notes += [f"{row.name}: {'; '.join(row.uses)}" for row in section.rows if row.uses]
    return Table(f"{section.title}, on dev", header, lines, notes)
