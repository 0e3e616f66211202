"""`review`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.check import OneDataset
from benchmark.api.report import Report
from benchmark.evaluation.agreement import Agreement
from benchmark.labelling import reviews
from benchmark.labelling.agreement import (
    Agreements,
    compare_annotators,
    side_by_side,
    with_several_annotations,
)
from benchmark.labelling.worksheets import destination, write_beside_edits
from benchmark.options import DataDir, Datasets, Options, ReadingOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Block


class ReviewOptions(ReadingOptions, total=False):
    data_dir: DataDir


@dataclass(frozen=True, repr=False)
class Review(Report):
    dataset: str
    sentences: int
    """How many were ranked."""
    rows: list[dict[str, Any]]
    """The suspects, the likeliest first."""
    spreadsheet: Path

    def as_dict(self) -> dict[str, Any]:
        about = {"dataset": self.dataset, "sentences": self.sentences}
        return {**about, "suspects": self.rows, "spreadsheet": str(self.spreadsheet)}

    def blocks(self) -> list[Block]:
        title = (
            f"{self.dataset}: the {len(self.rows):,} most suspect of {self.sentences:,} sentences"
        )
        return [reviews.suspects_table(title, self.rows), f"To work through: {self.spreadsheet}"]


@dataclass(frozen=True, repr=False)
class AgreementReport(Report):
    total: Agreement
    """Over the sentences of all pairs of annotators."""
    pairs: Mapping[tuple[str, str], Agreement]
    rows: list[dict[str, Any]]
    """The disagreements."""
    spreadsheet: Path | None
    """None if there are none."""
    top: int

    def as_dict(self) -> dict[str, Any]:
        pairs = [
            {"first": first, "second": second, **found.as_dict()}
            for (first, second), found in self.pairs.items()
        ]
        spreadsheet = self.spreadsheet and str(self.spreadsheet)
        listed = {"pairs": pairs, "disagreements": self.rows, "spreadsheet": spreadsheet}
        return self.total.as_dict() | listed

    def blocks(self) -> list[Block]:
        tables = reviews.agreement_tables(self.total, self.pairs)
        if not self.rows:
            return [*tables, "There are no disagreements."]
        listed = reviews.disagreements_table(self.rows, self.top)
        return [*tables, listed, f"To work through: {self.spreadsheet}"]


@command
def review(
    dataset: OneDataset,
    other: Annotated[
        Datasets | None, Option("A second annotator's file, to compare with.", positional=True)
    ] = None,
    *,
    top: Annotated[int, Option("How many to list.", "N", limits=(1, 1_000_000))] = 30,
    out: Annotated[
        str | Path | None,
        Option("The spreadsheet (.xlsx), or its folder. Default: results/reviews.", "PATH"),
    ] = None,
    shared: Annotated[bool, Option("Compare only the sentences that both files have.")] = False,
    rank: Annotated[bool, Option("Rank labels even if tasks have several annotations.")] = False,
    **options: Unpack[ReviewOptions],
) -> Review | AgreementReport:
    """Rank the labels that are probably wrong, or compare annotators.

    Example: bench review yoruba-sample --top 10

    Two files, or an export with several annotations of a task, give the annotators' agreement.
    """
    given = Options(options)
    if other is None and shared:
        raise BenchError("--shared is for comparing two files. Give the second one.")
    if other is not None and (rank or given["data_dir"]):
        raise BenchError("--rank and --data-dir are for one dataset, not for comparing two.")
    source = find_source(dataset, given)

    def spreadsheet(ending: str) -> Path:
        path = destination(out, "reviews", f"{file_stem(source.name)}-{ending}.xlsx")
        if path.suffix.lower() != ".xlsx":
            raise BenchError(f"--out takes a folder or an .xlsx file, not {path.name}.")
        return path

    def report(found: Agreements) -> AgreementReport:
        path, rows = spreadsheet("disagreements"), found.disagreements
        written = write_beside_edits(path, reviews.disagreements_workbook(rows)) if rows else None
        return AgreementReport(found.total, found.pairs, rows, written, top)

    if other is not None:
        work = side_by_side(source, find_source(other, given))
        return report(compare_annotators(work, by_task=False, shared=shared))
    if not rank and (export := with_several_annotations(source)):
        return report(compare_annotators(export, by_task=True, shared=True))
    from benchmark.labelling.corrections import suspects

    path = spreadsheet("suspects")
    rows = suspects(source, top)
    written = write_beside_edits(path, reviews.suspects_workbook(rows))
    return Review(source.name, sum(map(len, source.corpus.splits.values())), rows, written)
