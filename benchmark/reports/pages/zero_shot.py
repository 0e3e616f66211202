"""Zero-shot F1, by the dataset that a system was trained on and the one it was tested on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.reports.render.figures import wrapped, write_figure
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Table, listed, percent
from benchmark.reports.rows.means import Outline, RowOutline, doubts, other_systems, precedence
from benchmark.store.files import OwnedFiles
from benchmark.store.setups import SystemSpec

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = tuple[str, str]
"""A source and a target."""


@dataclass(frozen=True)
class Matrix:
    """Zero-shot F1 of one system, by source and target."""

    system: str
    sources: list[str]
    targets: list[str]
    f1: list[list[float | None]]
    notes: list[str]

    def table(self) -> Table:
        pairs = zip(self.sources, self.f1, strict=True)
        rows = [[source, *(percent(f1, 1) for f1 in row)] for source, row in pairs]
        header = ["Source \\ target", *self.targets]
        return Table(f"Zero-shot F1 of {self.system}", header, rows, self.notes)


def matrices(outlines: Sequence[Outline]) -> Iterator[Matrix]:
    cells: defaultdict[str, dict[Cell, RowOutline]] = defaultdict(dict)
    for outline in outlines:
        for row in outline.rows.values():
            if source := row.train_on:
                cells[_system(row).name][source, outline.test_set.title] = row
    return (_matrix(name, rows) for name, rows in sorted(cells.items()))


def _system(row: RowOutline) -> SystemSpec:
    return row.setup.system.without("train_on")


def _matrix(name: str, rows: Mapping[Cell, RowOutline]) -> Matrix:
    """It is of one system: a cell of other code, files or settings than the latest stays empty."""
    in_order = sorted(rows, key=lambda cell: precedence(rows[cell]))
    odd = other_systems({cell: _system(rows[cell]) for cell in in_order})
    kept = {cell: row.spread.f1 for cell, row in rows.items() if cell not in odd}
    notes = list(doubts(name, [_system(rows[cell]) for cell in kept]))
    if odd:
        cells = listed([f"{source} → {target}" for source, target in sorted(odd)])
        notes.append(
            f"Left out: {cells}. There, {name} is not the system of its latest run: "
            f"{next(iter(odd.values()))}. Run them again."
        )
    sources, targets = (sorted({cell[side] for cell in rows}) for side in (0, 1))
    f1 = [[kept.get((source, target)) for target in targets] for source in sources]
    return Matrix(name, sources, targets, f1, notes)


def write_heat_map(files: OwnedFiles, folder: str, kind: str, matrix: Matrix) -> Path:
    name = f"{folder}zero-shot-{file_stem(matrix.system)}.{kind}"
    return write_figure(files, name, asdict(matrix), partial(_draw_heat_map, matrix=matrix))


def _draw_heat_map(figure: "Figure", matrix: Matrix) -> None:
    rows, columns = len(matrix.sources), len(matrix.targets)
    sources = [wrapped(name, 30) for name in matrix.sources]
    targets = [wrapped(name, 30) for name in matrix.targets]
    title = wrapped(f"Zero-shot F1 of {matrix.system}", 30 + 5 * columns)
    # Every name that wraps needs more room.
    wraps = "".join([title, *sources, *targets]).count("\n")
    figure.set_size_inches(4.2 + 0.55 * columns + 0.3 * wraps, 2.6 + 0.42 * rows + 0.3 * wraps)
    axes = figure.subplots()
    cells = [[float("nan") if f1 is None else 100 * f1 for f1 in row] for row in matrix.f1]
    figure.colorbar(axes.imshow(cells, vmin=0, vmax=100, cmap="Blues", aspect="auto"), label="F1")
    for y, row in enumerate(matrix.f1):
        for x, f1 in enumerate(row):
            colour = "white" if (f1 or 0) > 0.6 else "black"
            axes.text(x, y, percent(f1, 1), ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(columns), targets, rotation=40, ha="right")
    axes.set_yticks(range(rows), sources)
    axes.set(xlabel="Tested on", ylabel="Trained on")
    figure.suptitle(title)
