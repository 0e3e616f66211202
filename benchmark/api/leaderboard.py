"""`leaderboard`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.api.selection import datasets_named
from benchmark.options import DEFAULT_OUT, Datasets, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.reports.pages.exports import board_rows, write_exports
from benchmark.reports.pages.leaderboard import KeptOutlines, outline_with_page, write_board
from benchmark.reports.pages.overview import board_tables
from benchmark.reports.publication import yoruba_study
from benchmark.reports.render.tables import Block
from benchmark.reports.rows.board import Section, current, load_board
from benchmark.reports.rows.editing import remove_row, rename_row, rows_records
from benchmark.reports.rows.names import Pairs
from benchmark.store.files import OwnedFiles, owned_files
from benchmark.store.results import Store


@dataclass(frozen=True, repr=False)
class Board(Report):
    """The board's first page, the exports that were written, and every ranked row."""

    path: Path
    exports: list[Path]
    rows: list[dict[str, Any]]
    sections: Sequence[Section] = field(compare=False)

    def as_dict(self) -> dict[str, Any]:
        return {"board": str(self.path), "exports": [*map(str, self.exports)], "rows": self.rows}

    def blocks(self) -> list[Block]:
        places = f"Leaderboard: {self.path} Exports: {self.exports[0].parent}"
        return [*board_tables(self.sections), places]


@command
def leaderboard(
    out: Out = DEFAULT_OUT,
    *,
    remove: Annotated[str | None, Option("Delete a row's runs.", "SYSTEM")] = None,
    rename: Annotated[Pairs | None, Option("Give a row another name.", "OLD=NEW")] = None,
    dataset: Annotated[
        Datasets | None, Option("Remove or rename it only here.", "NAMES", short="-d")
    ] = None,
    baselines: Annotated[bool, Option("Show the bundled baselines.")] = True,
    publish: Annotated[str | Path | None, Option("Write a copy without text here.", "DIR")] = None,
    **options: Unpack[TableOptions],
) -> Board:
    """Rebuild the leaderboard and its exports, or rename or remove a row.

    Example: bench leaderboard --rename crf:epochs=10=short-crf
    """
    store, table = Store(out), Options(options)
    if not (store.root / "runs").is_dir():
        raise BenchError(f"{store.root} holds no results. `bench run` makes some; see --out.")
    if dataset is not None and not (remove or rename):
        raise BenchError("--dataset says where --remove or --rename changes a row.")
    if dataset is None and table.changed():
        raise BenchError("Options that describe a table go with --dataset.")
    if remove and rename:
        raise BenchError("Give --remove or --rename, not both.")
    if publish and Path(publish).expanduser().resolve() == store.root.resolve():
        raise BenchError("--publish needs a folder other than --out.")
    sources = None if dataset is None else partial(datasets_named, dataset, table)
    with owned_files(Path(publish).expanduser() if publish else store.root) as files, store.held():
        if remove:
            remove_row(store, rows_records(store, sources, table), remove)
        if rename:
            rename_row(store, rows_records(store, sources, table), rename)
        # What a run would write is kept for it.
        kept = KeptOutlines(store) if baselines and not publish else None
        sections = load_board(store, baselines and not publish)
        if publish:
            sections = [s for s in current(sections) if not s.about.get("for_trying_only")]
            _copy(store, sections, files)
        outlines = [outline_with_page(section, files) for section in sections]
        if kept:
            kept.keep(outlines)
        page = write_board(files, outlines)
        return Board(page, write_exports(files, sections), board_rows(sections), sections)


def _copy(store: Store, sections: Sequence[Section], files: OwnedFiles) -> None:
    for record in (r for section in sections for row in section.rows for r in row.records):
        name = store.path(record.spec).relative_to(store.root).as_posix()
        files.write(name, store.public_copy(record))
    for name in OwnedFiles(store.root).names(yoruba_study.NAME):
        files.write(name, (store.root / name).read_bytes())
    files.remove_others("runs/", yoruba_study.NAME)
