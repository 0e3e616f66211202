"""`leaderboard`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.selection import dataset_sections
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError, log, printable, unknown
from benchmark.reports import paper
from benchmark.reports.board import Section, current, load_board
from benchmark.reports.exports import board_rows, write_exports
from benchmark.reports.leaderboard import write_board
from benchmark.reports.rankings import ranking
from benchmark.reports.summaries import summaries
from benchmark.reports.tables import Block
from benchmark.store.files import OwnedFiles, owned_files
from benchmark.store.results import Store


@dataclass(frozen=True)
class Board:
    path: Path
    exports: list[Path]
    rows: list[dict[str, Any]]
    sections: Sequence[Section] = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        return {"board": str(self.path), "exports": [*map(str, self.exports)], "rows": self.rows}

    def blocks(self) -> list[Block]:
        tables = [ranking(s, brief=True) for s in self.sections if s.ranked]
        places = f"Leaderboard: {self.path} Exports: {self.exports[0].parent}"
        return [*tables, *summaries(self.sections), places]


@command
def leaderboard(
    out: Out = DEFAULT_OUT,
    *,
    remove: Annotated[str | None, Option("Delete a row's runs.", "SYSTEM")] = None,
    dataset: Annotated[str | Path | None, Option("Remove it only here.", "NAME")] = None,
    baselines: Annotated[bool, Option("Show the bundled baselines.")] = True,
    publish: Annotated[str | Path | None, Option("Write a copy without text here.", "DIR")] = None,
    **options: Unpack[TableOptions],
) -> Board:
    """Rebuild the leaderboard, and export it for a paper."""
    store = Store(out)
    if not (store.root / "runs").is_dir():
        raise BenchError(f"{store.root} holds no results. `bench run` makes some; see --out.")
    if dataset and not remove:
        raise BenchError("--dataset says where --remove removes a row.")
    if publish and Path(publish).expanduser().resolve() == store.root.resolve():
        raise BenchError("--publish needs a folder other than --out.")
    with owned_files(Path(publish).expanduser() if publish else store.root) as files:
        if remove:
            _remove(store, remove, dataset, Options(options))
        sections = load_board(store, baselines and not publish)
        if publish:
            sections = [s for s in current(sections) if not s.about.get("for_trying_only")]
            _copy(store, sections, files)
        page = write_board(files, sections)
        return Board(page, write_exports(files, sections), board_rows(sections), sections)


def _remove(store: Store, system: str, dataset: str | Path | None, options: Options) -> None:
    sections = load_board(store, baselines=False)
    if dataset:
        sections = dataset_sections(sections, dataset, options)
    test_sets = {section.test_set for section in sections}
    records = [r for r in store.every_record() if r.spec.listed and r.spec.test_set in test_sets]
    doomed = [record for record in records if record.spec.system == printable(system)]
    if not doomed:
        raise unknown("system in the store", system, {record.spec.system for record in records})
    store.replace(doomed)
    log.info("Removed %d run(s) of %s.", len(doomed), system)


def _copy(store: Store, sections: Sequence[Section], files: OwnedFiles) -> None:
    for record in (r for section in sections for row in section.rows for r in row.records):
        name = store.path(record.spec).relative_to(store.root).as_posix()
        files.write(name, store.public_copy(record))
    for name in OwnedFiles(store.root).names(paper.NAME):
        files.write(name, (store.root / name).read_bytes())
    files.remove_others("runs/", paper.NAME)
