"""The parameters by which commands name stored rows, and the datasets that they mean."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from benchmark.corpus.source import Source
from benchmark.options import Datasets, Options, dataset_names
from benchmark.parameters import Option
from benchmark.problems import BenchError, printable
from benchmark.registry.datasets import find_sources
from benchmark.reports.rows.board import Section
from benchmark.reports.rows.finder import RowFinder, titled
from benchmark.reports.rows.names import Pairs, Systems
from benchmark.store.results import Store

DatasetName = Annotated[Datasets, Option("The dataset, or its path.", "NAME", short="-d")]
DatasetNames = Annotated[
    Datasets, Option("Datasets or paths, or a set such as masakhaner:all.", "NAMES", short="-d")
]
SystemName = Annotated[str, Option("A system's name on the board.", positional=True)]
Split = Annotated[Literal["test", "dev"], Option("The split that was predicted.")]
Fraction = Annotated[float | str, Option("The share of train, as 0.5 or 50.", "SHARE")]

PickedSystems = Annotated[
    Systems,
    Option("The systems, in this order. Default: all of yours.", "NAMES", repeats=True),
]
Labels = Annotated[
    Pairs, Option("What to call a system or a dataset.", "SYSTEM=TEXT", repeats=True)
]


def row_finder(store: Store, dataset: Datasets, options: Options, split: str) -> RowFinder:
    return RowFinder(store, partial(datasets_named, dataset, options), options, split)


def datasets_named(
    dataset: Datasets, options: Options, sections: Sequence[Section]
) -> dict[str, Source | None]:
    """Sources by name. A table's title has none, and neither has a dataset whose files are gone."""
    if isinstance(dataset, str | Path) and titled(sections, printable(dataset)):
        return {printable(dataset): None}
    try:
        return {source.name: source for source in find_sources(dataset, options)}
    except BenchError:
        names = dataset_names(dataset, options.reading)
        if not names or (len(names) > 1 and options["data_dir"]):
            raise
    found: dict[str, Source | None] = {}
    for name in names:
        try:
            found |= {source.name: source for source in find_sources(name, options)}
        except BenchError:
            found[printable(name)] = None
    return found
