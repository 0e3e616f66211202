"""The tables that show a board's sections, in the terminal, in Markdown and in LaTeX."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmark.reports.board import Row, Section, current
from benchmark.reports.means import by_family, one_for_each_corpus
from benchmark.reports.tables import MISSING, Code, Strong, Table, interval, mean_and_sd, percent

MEASURES = {"precision": "P", "recall": "R", "f1": "F1"}
TIE_NOTE = "† cannot be told from the best (paired test at 5%, after Holm's correction)."
SUPERSEDED_NOTE = "Superseded by a later test set: this table is in no mean and no export."

_AGE_NOTES = {
    "newer": "{} has no run on the whole train split, so an earlier recipe keeps the ranked row.",
    "earlier": "{} was replaced by a later recipe, and is in no export.",
}
_UNKNOWN_TOKENS_WORTH_A_NOTE = 0.01


def marked_f1(section: Section, row: Row) -> str:
    f1 = mean_and_sd(row.values("f1"))
    if row is section.ranked[0]:
        return Strong(f1)
    return f"{f1} †" if section.standings[row.name].ties_with_best else f1


def _seconds(row: Row) -> str:
    times = [run.train_seconds for run in row.runs if run.train_seconds is not None]
    helpers = row.runs[0].helper_seconds
    return f"{fmean(times):.1f}" + f" + {helpers:.1f}" * (helpers >= 0.05) if times else MISSING


def _uses(row: Row) -> str:
    origin = ["imported"] * row.spec.imported + ["bundled baseline"] * row.bundled
    return "; ".join([*origin, *row.spec.resources]) or MISSING


def too_few_sentences() -> str:
    from benchmark.evaluation.significance import FEWEST_SENTENCES

    return (
        f"Fewer than {FEWEST_SENTENCES} of the scored sentences hold an entity: "
        "too few for an interval or a verdict."
    )


def _notes(section: Section) -> list[str]:
    rows, notes = section.ranked, []
    if any(section.standings[row.name].ties_with_best for row in rows[1:]):
        notes.append(TIE_NOTE)
    if not section.enough_sentences:
        notes.append(too_few_sentences())
    by_predictions = defaultdict(list)
    for row in rows:
        standing = section.standings[row.name]
        if section.enough_sentences and standing.ties_with_best is None:
            notes.append(f"{row.name} has no test against the best: the difference never varies.")
        by_predictions[frozenset(run.predictions_hash for run in row.runs)].append(row.name)
        if row.spec.data_hash != section.latest.spec.data_hash:
            notes.append(f"{row.name} ran on other train or dev data than the latest run.")
        share = row.runs[0].details.get("unknown_token_share", 0)
        # Only a pretrained encoder, named by this setting, loses a token that it does not know.
        if "model" in row.spec.settings and share > _UNKNOWN_TOKENS_WORTH_A_NOTE:
            notes.append(f"{row.name}: {share:.1%} of the tokens are unknown to its encoder.")
    twins = (names for names in by_predictions.values() if len(names) > 1)
    return notes + [f"Identical predictions: {', '.join(names)}." for names in twins]


def ranking(section: Section, brief: bool = False) -> Table:
    """`brief` leaves out the columns that do not fit a terminal."""
    overlap = section.test_in_train
    header = ["System", "P", "R", "F1", "95% interval", "Seeds", "Train s"]
    if not brief:
        header += [*["F1 novel"] * bool(overlap), *section.types, "Uses"]
    rows = [
        [
            row.name,
            percent(row.mean("precision")),
            percent(row.mean("recall")),
            marked_f1(section, row),
            interval(section.standings[row.name].interval),
            str(len(row.runs)),
            _seconds(row),
            *[percent(section.novel_f1(row))] * bool(overlap),
            *(percent(row.of_type(kind), 1) for kind in section.types),
            _uses(row),
        ][: len(header)]
        for row in section.ranked
    ]
    notes = _notes(section)
    if overlap and not brief:
        notes.append(f"F1 novel leaves out the {overlap} test sentence(s) that are also in train.")
        if any(section.novel_f1(row) is None for row in section.ranked):
            notes.append(f"A row with {MISSING} there left out other sentences when it was scored.")
    if brief:
        notes += [f"{r.name}: {_uses(r)}" for r in section.ranked if _uses(r) != MISSING]
        notes += filter(None, [section.about.get("remark")])
        if section.superseded:
            notes.append(SUPERSEDED_NOTE)
    return Table(section.title, header, rows, notes)


def by_type(section: Section) -> Table:
    rows = [
        [
            row.name if index == 0 else "",
            kind,
            *(percent(row.of_type(kind, measure)) for measure in MEASURES),
            str(row.runs[0].scores["test"][kind].gold),
        ]
        for row in section.ranked
        for index, kind in enumerate(section.types)
    ]
    return Table(f"{section.title}, by type", ["System", "Type", *MEASURES.values(), "Gold"], rows)


def commands(section: Section) -> Table:
    rows = [[row.name, Code(row.spec.command)] for row in section.ranked]
    return Table("Commands that repeat the rows", ["System", "Command"], rows)


def published(section: Section) -> Table:
    scores = section.about.get("published", ())
    rows = [[score["system"], percent(score["f1"]), score["source"]] for score in scores]
    return Table("Published figures, not scored here", ["System", "F1", "Source"], rows)


def _forecast_note(row: Row) -> str:
    if (found := row.forecast) is None:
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
    before = None
    for fraction in row.fractions:
        reached = row.mean("f1", fraction)
        if reached >= f1:
            if before is None:
                return fraction
            return fraction - (fraction - before[0]) * (reached - f1) / (reached - before[1])
        before = fraction, reached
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


def curve(section: Section) -> Table:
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
    if section.enough_sentences:
        notes += [*map(_forecast_note, section.current_curves), *_saving_notes(section)]
    else:
        notes.append(too_few_sentences())
    return Table(f"{section.title}, F1 by share of train", header, lines, notes)


def summaries(sections: Sequence[Section]) -> list[Table]:
    """F1 across datasets: a table for each large family, and one for the rest."""
    tables = []
    for family, members in by_family(sections).items():
        if len(kept := one_for_each_corpus(members)) > 1:
            left_out = [section.title for section in members if section not in kept]
            tables.append(_summary(family, kept, left_out))
    return tables


def _summary(family: str, sections: Sequence[Section], left_out: Sequence[str]) -> Table:
    means = [{row.name: row.mean("f1") for row in section.ranked} for section in sections]
    rows = {name: [column.get(name) for column in means] for column in means for name in column}

    def mean(name: str) -> float | None:
        found = [f1 for f1 in rows[name] if f1 is not None]
        return fmean(found) if len(found) == len(sections) else None

    notes = []
    if any(mean(name) is None for name in rows):
        notes.append("Only complete rows have a mean.")
    if left_out:
        notes.append(f"Each corpus counts once, which leaves out: {'; '.join(left_out)}.")
    return Table(
        f"F1 across {family or 'datasets'}",
        ["System", *(section.title.removeprefix(f"{family}:") for section in sections), "Mean"],
        [
            [name, *(percent(f1, 1) for f1 in rows[name]), percent(mean(name))]
            for name in sorted(rows, key=lambda name: (-(mean(name) or -1), name))
        ],
        notes,
    )


@dataclass(frozen=True)
class Matrix:
    """Zero-shot F1 of one system, by source and target."""

    system: str
    sources: list[str]
    targets: list[str]
    f1: list[list[float | None]]

    def table(self) -> Table:
        pairs = zip(self.sources, self.f1, strict=True)
        rows = [[source, *(percent(f1, 1) for f1 in row)] for source, row in pairs]
        return Table(f"Zero-shot F1 of {self.system}", ["Source \\ target", *self.targets], rows)


def zero_shot(sections: Sequence[Section]) -> list[Matrix]:
    cells: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for section in current(sections):
        for row in section.ranked:
            if source := row.spec.options.get("train_on"):
                system = row.name.removesuffix(f":train-on={source}")
                cells[system][source, section.title] = row.mean("f1")
    matrices = []
    for system, found in sorted(cells.items()):
        sources, targets = (sorted({pair[side] for pair in found}) for side in (0, 1))
        f1 = [[found.get((source, target)) for target in targets] for source in sources]
        matrices.append(Matrix(system, sources, targets, f1))
    return matrices
