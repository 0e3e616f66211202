"""`import_predictions`."""

import tempfile
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.results import Results, Run, tables_of
from benchmark.api.selection import DatasetName, Fraction, Split
from benchmark.corpus.writers import json_line
from benchmark.experiments.importing import Submission, import_published, import_submission
from benchmark.experiments.planning.fractions import parse_fraction
from benchmark.experiments.preparation.target import Target
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions, command_line
from benchmark.parameters import Names, Option, command, split_names
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source, find_sources
from benchmark.reports.analyses import score_table
from benchmark.reports.leaderboard import refresh_board
from benchmark.reports.tables import Block
from benchmark.store.files import check_writable
from benchmark.store.records import Record
from benchmark.store.results import Store

TagLists = Sequence[Sequence[str]]
PredictionFiles = str | Path | Iterable[str | Path] | TagLists | Sequence[TagLists]


def _files_of(given: Any, scratch: Path) -> list[Path]:
    """Lists of tags become files, and so pass the same checks."""
    items: list[Any] = [given] if isinstance(given, str | Path) else list(given)
    if all(isinstance(item, str | Path) for item in items):
        return list(map(Path, items))
    is_one_seed = any(isinstance(tag, str | Integral) for item in items for tag in item)
    paths = []
    for seed, sentences in enumerate([items] if is_one_seed else items):
        rows = (json_line({"pred_tags": list(map(str, tags))}) for tags in sentences)
        paths.append(scratch / f"seed-{seed}.jsonl")
        paths[-1].write_text("".join(rows), "utf-8")
    return paths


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
    store, table, columns = Store(out), Options(options), None
    if "pred" in (table["columns"] or ""):  # Else it is all about the dataset's own files.
        columns, table["columns"] = table["columns"], None
    check_writable(store.root)
    scratch = tempfile.TemporaryDirectory()
    paths = _files_of(files, Path(scratch.name))
    if published == bool(paths) or published == bool(name and name.strip()):
        raise BenchError("Give prediction files and --name, or --published alone.")
    records: list[Record] = []
    try:
        if name:
            target, share = Target(find_source(dataset, table), table), parse_fraction(fraction)
            given = {
                "dataset": target.source.reference,
                "name": name,
                "split": None if split == "test" else split,
                "fraction": None if share == 1 else share,
                "uses": list(split_names(uses)),
                "columns": columns,
                **table.changed(),
            }
            repeating = command_line(["import", *map(str, paths)], given)
            if paths[0].is_relative_to(scratch.name) or not target.source.reference:
                repeating = f"benchmark.import_predictions(..., name={name!r})"
            submission = Submission(
                name, paths, repeating, split, share, split_names(uses), columns
            )
            records += import_submission(target, submission, store)
        else:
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
