"""Finding the board's tables that a user means."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from benchmark.corpus.source import Source
from benchmark.options import Datasets, Options, dataset_names
from benchmark.parameters import Option
from benchmark.problems import BenchError, printable
from benchmark.registry.datasets import find_sources
from benchmark.reports.board import Section

DatasetName = Annotated[Datasets, Option("The dataset, or its path.", "NAME", short="-d")]
DatasetNames = Annotated[
    Datasets, Option("Datasets or paths, or a set such as masakhaner:all.", "NAMES", short="-d")
]
SystemName = Annotated[str, Option("A system's name on the board.", positional=True)]
Split = Annotated[Literal["test", "dev"], Option("The split that was predicted.")]
Fraction = Annotated[float | str, Option("The share of train, as 0.5 or 50.", "SHARE")]


def datasets_named(
    dataset: Datasets, options: Options, sections: Sequence[Section]
) -> dict[str, Source | None]:
    """Sources by name. A table's title has none, and neither has a dataset whose files are gone."""
    if isinstance(dataset, str | Path) and _titled(sections, printable(dataset)):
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


def dataset_sections(sections: Sequence[Section], name: str, options: Options) -> list[Section]:
    """The tables of a dataset: only those that the options describe, if there are such."""
    if titled := _titled(sections, name):
        return titled
    wanted = ", ".join(options.labels("table").values()), options["strict"]
    found = [section for section in sections if section.test_set.dataset == name]
    exact = [s for s in found if (s.test_set.variant, s.test_set.strict) == wanted]
    return exact if exact or any(wanted) else found


def _titled(sections: Sequence[Section], title: str) -> list[Section]:
    return [section for section in sections if section.title == title != section.test_set.dataset]
