"""Zero-shot F1, by the dataset that a system was trained on and the one it was tested on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.reports.render.figures import wrapped, write_figure
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Table, percent
from benchmark.reports.rows.board import Section
from benchmark.reports.rows.means import Outline, outlines_of
from benchmark.store.files import OwnedFiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def matrices(sections: Sequence[Section]) -> Iterator[Matrix]:
    return matrices_of(outlines_of(sections))


def matrices_of(outlines: Sequence[Outline]) -> Iterator[Matrix]:
    cells: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for outline in outlines:
        for row in outline.rows.values():
            if source := row.train_on:
                system = row.setup.system.without("train_on").name
                cells[system][source, outline.test_set.title] = row.spread.f1
    for system, found in sorted(cells.items()):
        sources, targets = (sorted({pair[side] for pair in found}) for side in (0, 1))
        f1 = [[found.get((source, target)) for target in targets] for source in sources]
        yield Matrix(system, sources, targets, f1)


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
