"""Zero-shot F1, by the dataset that a system was trained on and the one it was tested on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmark.reports.board import Section
from benchmark.reports.outlines import Outline, outlines_of
from benchmark.reports.tables import Table, percent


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
        for name, entry in outline.entries.items():
            if source := entry.train_on:
                system = name.removesuffix(f":train-on={source}")
                cells[system][source, outline.test_set.title] = entry.spread.f1
    for system, found in sorted(cells.items()):
        sources, targets = (sorted({pair[side] for pair in found}) for side in (0, 1))
        f1 = [[found.get((source, target)) for target in targets] for source in sources]
        yield Matrix(system, sources, targets, f1)
