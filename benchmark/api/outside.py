"""`import_predictions`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from benchmark.api.results import DEFAULT_OUT, Results, Run, tables_of
from benchmark.corpus.download import fetch
from benchmark.experiments.importing import Submission, import_submission
from benchmark.experiments.options import DataArguments, Names, Options, command_line, split_names
from benchmark.experiments.planning import parse_fraction
from benchmark.experiments.sources import find_source, find_sources
from benchmark.experiments.target import Target
from benchmark.problems import BenchError
from benchmark.reports.analyses import score_table
from benchmark.reports.leaderboard import refresh_board
from benchmark.reports.tables import Block
from benchmark.store.files import check_writable
from benchmark.store.records import Record
from benchmark.store.results import Store


def import_predictions(
    files: str | Path | Iterable[str | Path] = (),
    *,
    dataset: str | Path,
    name: str | None = None,
    split: str = "test",
    fraction: float | str = 1.0,
    uses: Names = (),
    published: bool = False,
    strict: bool = False,
    out: str | Path = DEFAULT_OUT,
    **data: Unpack[DataArguments],
) -> Results:
    """Score an outside system's predictions, one file a seed, and put them on the board.

    With `published`, fetch the pinned predictions of published systems instead.
    """
    # `pred=...` is about the predictions; any other --columns, about the dataset's own files.
    columns = data.pop("columns") if "pred" in (data.get("columns") or "") else None
    store, options = Store(out), Options.of({**data, "strict": strict})
    check_writable(store.root)
    paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
    if published == bool(paths) or published == bool(name and name.strip()):
        raise BenchError("Give prediction files and --name, or --published alone.")
    records: list[Record] = []
    try:
        if name:
            target, share = Target(find_source(dataset, options)), parse_fraction(fraction)
            arguments = {
                "dataset": target.source.reference,
                "name": name,
                "split": None if split == "test" else split,
                "fraction": None if share == 1 else share,
                "uses": split_names(uses),
                "columns": columns,
                **options.changed(),
            }
            command = command_line(["import", *map(str, paths)], arguments)
            submission = Submission(name, paths, command, split, share, split_names(uses), columns)
            records += import_submission(target, submission, store)
        for source in find_sources(dataset, options) if published else ():
            records += import_published(Target(source), store)
    finally:
        board = refresh_board(store) if records else None

    def tables() -> list[Block]:
        if split == "test":
            return tables_of(records, store)
        scores = [(str(r.spec.seed), r.score(split).as_dict()) for r in records]
        return [score_table(f"{name} on {split}", "Seed", scores)]

    return Results([Run.of(record, False, split) for record in records], board, tables=tables)


def import_published(target: Target, store: Store) -> list[Record]:
    source = target.source
    if not source.dataset.published_predictions:
        raise BenchError(f"No published predictions are known for {source.name}.")
    arguments = {"published": True, "dataset": source.reference, **source.options.changed()}
    command = command_line(["import"], arguments)
    records = []
    for name, found in source.dataset.published_predictions.items():
        submission = Submission(name, list(map(fetch, found.files)), command, uses=found.uses)
        records += import_submission(target, submission, store)
    return records
