"""The tables that show a board's sections, in the terminal, in Markdown and in LaTeX."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmark.reports.board import Row, Section
from benchmark.reports.tables import MISSING, Code, Strong, Table, interval, mean_and_sd, percent

MEASURES = {"precision": "P", "recall": "R", "f1": "F1"}
TIE_NOTE = "† cannot be told from the best (paired test at 5%, after Holm's correction)."

_SMALLEST_FAMILY = 3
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


def _novel(row: Row) -> str:
    return percent(fmean((run.novel or run.score()).f1 for run in row.runs))


def _notes(section: Section) -> list[str]:
    rows, notes = section.ranked, []
    if any(section.standings[row.name].ties_with_best for row in rows[1:]):
        notes.append(TIE_NOTE)
    by_predictions = defaultdict(list)
    for row in rows:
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
    overlap = max(row.runs[0].test_in_train for row in section.ranked)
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
            *[_novel(row)] * bool(overlap),
            *(percent(row.of_type(kind), 1) for kind in section.types),
            _uses(row),
        ][: len(header)]
        for row in section.ranked
    ]
    notes = _notes(section)
    if overlap and not brief:
        notes.append(f"F1 novel leaves out the {overlap} test sentence(s) that are also in train.")
    if brief:
        notes += [f"{r.name}: {_uses(r)}" for r in section.ranked if _uses(r) != MISSING]
        notes += filter(None, [section.about.get("remark")])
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
        return f"{row.name}: a forecast needs at least four fractions."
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
    for row in (row for row in section.curves if "transfer_from" in row.spec.options):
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
        size = next(row.at(fraction) for row in rows if row.at(fraction))[0].train_sentences
        cells = (mean_and_sd(row.values("f1", fraction)) for row in rows)
        lines.append([f"{100 * fraction:g}%", str(size or MISSING), *cells])
    header = ["Train", "Sentences", *(row.name for row in rows)]
    notes = [*map(_forecast_note, rows), *_saving_notes(section)]
    return Table(f"{section.title}, F1 by share of train", header, lines, notes)


def summaries(sections: Sequence[Section]) -> list[Table]:
    """F1 across datasets: a table for each large family, and one for the rest."""
    ranked = [section for section in sections if section.ranked]
    families = [section.test_set.dataset.partition(":")[0] for section in ranked]
    large = {f for f, n in Counter(families).items() if n >= _SMALLEST_FAMILY} - {"own", "hf"}
    groups = defaultdict(list)
    for family, section in zip(families, ranked, strict=True):
        groups[family if family in large else ""].append(section)
    return [_summary(family, group) for family, group in sorted(groups.items()) if len(group) > 1]


def _summary(family: str, sections: Sequence[Section]) -> Table:
    means = [{row.name: row.mean("f1") for row in section.ranked} for section in sections]
    rows = {name: [column.get(name) for column in means] for column in means for name in column}

    def mean(name: str) -> float | None:
        found = [f1 for f1 in rows[name] if f1 is not None]
        return fmean(found) if len(found) == len(sections) else None

    return Table(
        f"F1 across {family or 'datasets'}",
        ["System", *(section.title.removeprefix(f"{family}:") for section in sections), "Mean"],
        [
            [name, *(percent(f1, 1) for f1 in rows[name]), percent(mean(name))]
            for name in sorted(rows, key=lambda name: (-(mean(name) or -1), name))
        ],
        ["Only complete rows have a mean."] * any(mean(name) is None for name in rows),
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
    for section in sections:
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
