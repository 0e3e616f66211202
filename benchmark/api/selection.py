"""Finding the board's rows that a user means."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import Options
from benchmark.parameters import Option
from benchmark.problems import BenchError, printable, unknown
from benchmark.registry.datasets import find_source
from benchmark.reports.board import Row, Section, bundled_store, load_board, sections_of
from benchmark.store.results import Store

DatasetName = Annotated[str | Path, Option("The dataset, or its path.", "NAME", short="-d")]
SystemName = Annotated[str, Option("A system's name on the board.", positional=True)]
Split = Annotated[Literal["test", "dev"], Option("The split that was predicted.")]
Fraction = Annotated[float | str, Option("The share of train, as 0.5 or 50.", "SHARE")]


def dataset_sections(
    sections: Sequence[Section], dataset: str | Path, options: Options
) -> list[Section]:
    """The tables of a dataset: first the one that the options describe, if any is given."""
    names = {printable(dataset)}
    with suppress(BenchError):  # Its files may be gone; its results are still here.
        names = {find_source(dataset, options).name}
    if titled := [s for s in sections if s.title == str(dataset) != s.test_set.dataset]:
        return titled
    wanted = ", ".join(options.labels("table").values()), options["strict"]
    found = [section for section in sections if section.test_set.dataset in names]
    exact = [s for s in found if (s.test_set.variant, s.test_set.strict) == wanted]
    return exact if exact or any(wanted) else found


def find_rows(
    store: Store,
    dataset: str | Path,
    options: Options,
    names: Sequence[str],
    split: str,
    fraction: float = 1,
) -> tuple[Section, list[Row]]:
    board = load_board(store)
    sections = dataset_sections(board, dataset, options)
    if not sections:
        bundle = bundled_store()
        sections = dataset_sections(sections_of(bundle.records(), bundle, True), dataset, options)
    if not sections:
        tables = "; ".join(section.title for section in board) or "none"
        raise BenchError(f"{store.root} has no such table for '{dataset}'. Its tables: {tables}.")
    found = [[_row(section, name, split, fraction) for name in names] for section in sections]
    complete = [
        (s, [*filter(None, rows)]) for s, rows in zip(sections, found, strict=True) if all(rows)
    ]
    if len({(s.test_set.variant, s.test_set.strict) for s, _ in complete}) > 1:
        tables = "; ".join(section.title for section, _ in complete)
        raise BenchError(f"Several tables fit: {tables}. Give one's options, or its title.")
    if complete:
        return complete[0]
    for name, rows in zip(names, zip(*found, strict=True), strict=True):
        if not any(rows):
            known = (row.name for section in sections for row in section.rows)
            raise unknown(f"system on {sections[0].title}", name, known)
    raise BenchError(f"{' and '.join(names)} were scored on different test sets. Run both again.")


def _row(section: Section, name: str, split: str, fraction: float) -> Row | None:
    """The user's row of a name, or its bundled baseline if only that has such runs."""
    for spelling in (printable(name), f"{name}:{DEFAULT_GROUP}"):  # `crf` stands for `crf:CF`.
        if rows := [row for row in reversed(section.rows) if row.name == spelling]:
            return next((row for row in rows if row.at(fraction, split)), rows[0])
    return None
