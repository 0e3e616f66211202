"""`import_predictions`."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Unpack

from benchmark.api.results import Results, Run, tables_of
from benchmark.api.selection import DatasetName, Fraction, Split
from benchmark.corpus.reading.roles import names_prediction
from benchmark.experiments.importing import (
    Submission,
    gold_target,
    import_published,
    import_submission,
    prediction_files,
)
from benchmark.experiments.planning.points import parse_fraction
from benchmark.experiments.preparation.target import Target
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Names, Option, command, split_names
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_sources
from benchmark.reports.pages.analyses import score_table
from benchmark.reports.pages.leaderboard import refresh_board
from benchmark.reports.render.tables import Block
from benchmark.store.files import check_writable
from benchmark.store.records import Record
from benchmark.store.results import Store

TagLists = Sequence[Sequence[str]]
PredictionFiles = str | Path | Iterable[str | Path] | TagLists | Sequence[TagLists]


@command
def import_predictions(
    files: Annotated[
        PredictionFiles, Option("Predictions, a file a seed.", positional=True, repeats=True)
    ] = (),
    *,
    dataset: DatasetName,
    name: Annotated[str | None, Option("The system's name on the board.", "NAME")] = None,
    split: Split = "test",
    fraction: Fraction = "1",
    uses: Annotated[Names, Option("What it used beyond train.", "TEXT", repeats=True)] = (),
    published: Annotated[bool, Option("Fetch published systems' predictions instead.")] = False,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Results:
    """Put an outside system's predictions on the board.

    Example: bench import seed0.txt seed1.txt --dataset yoruba --name my-model

    In place of a file, `files` may hold a list of tags for each sentence.
    """
    store, table = Store(out), Options(options)
    # Otherwise it is all about the dataset's own files.
    columns = table["columns"] if names_prediction(table["columns"]) else None
    check_writable(store.root)
    scratch = tempfile.TemporaryDirectory()
    paths = prediction_files(files, Path(scratch.name))
    if published == bool(paths) or published == bool(name and name.strip()):
        raise BenchError("Give prediction files and --name, or --published alone.")
    records: list[Record] = []
    try:
        if name:
            target, share = gold_target(dataset, table), parse_fraction(fraction)
            given = {
                "dataset": target.source.reference,
                "name": name,
                "split": None if split == "test" else split,
                "fraction": None if share == 1 else share,
                "uses": list(split_names(uses)),
                **table.changed(),
            }
            are_lists = paths[0].is_relative_to(scratch.name)
            submission = Submission(
                name, paths, given, split, share, split_names(uses), columns, are_lists
            )
            records += import_submission(target, submission, store)
        else:
            table = table.but(columns=None) if columns else table
            for source in find_sources(dataset, table):
                records += import_published(Target(source, table), store)
    finally:
        scratch.cleanup()
        board = refresh_board(store) if records else None

    def tables() -> list[Block]:
        if split == "test":
            return tables_of(records, store)
        scores = [(str(r.spec.seed), r.score(split).as_dict()) for r in records]
        return [score_table(f"{name} on {split}", "Seed", scores)]

    return Results([Run.of(record, False, split) for record in records], board, tables=tables)
