"""`review`."""

from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.agreement import AgreementReport, compare_annotators
from benchmark.api.data import OneDataset
from benchmark.api.report import Report
from benchmark.api.worksheets import destination, write_beside_edits
from benchmark.corpus.formats.annotations import read_annotations
from benchmark.corpus.source import Source
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import Corpus, Sentence, log_notes
from benchmark.options import DataDir, Datasets, Options, ReadingOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports import reviews
from benchmark.reports.plots import file_stem
from benchmark.reports.tables import Block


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

    if other is not None:
        work = _side_by_side(source, find_source(other, given))
        return compare_annotators(work, False, shared, top, spreadsheet("disagreements"))
    if not rank and (export := _with_several_annotations(source)):
        return compare_annotators(export, True, True, top, spreadsheet("disagreements"))
    path = spreadsheet("suspects")
    rows = _suspects(source, top)
    written = write_beside_edits(path, reviews.suspects_workbook(rows))
    return Review(source.name, sum(map(len, source.corpus.splits.values())), rows, written)


def _sentences(source: Source) -> tuple[Sentence, ...]:
    if not source.dataset.files:  # A pinned corpus is not the user's to mend.
        log_notes(note for note in source.corpus.notes if note.kind != "schema")
    return tuple(chain.from_iterable(source.corpus.splits.values()))


def _side_by_side(first: Source, second: Source) -> Corpus:
    name = second.name if second.name != first.name else f"{second.name} (2)"
    return Corpus({first.name: _sentences(first), name: _sentences(second)}, first.corpus.unit)


def _with_several_annotations(source: Source) -> Corpus | None:
    path = Path(source.reference)
    if source.dataset.files or path.suffix == ".py" or not path.is_file():
        return None
    if found := read_annotations(path, source.reading):
        splits = {name: map_types(split, source.type_map) for name, split in found.splits.items()}
        return replace(found, splits=splits)
    return None


def _suspects(source: Source, top: int) -> list[dict[str, Any]]:
    from benchmark.experiments.labelling.corrections import best_corrections
    from benchmark.experiments.labelling.out_of_fold import FOLDS, out_of_fold
    from benchmark.linear_chain.labels import SpanLabels

    corpus, sentences = source.corpus, _sentences(source)
    if (with_entities := sum(bool(sentence.spans) for sentence in sentences)) < FOLDS:
        raise BenchError(
            f"{source.name} has {with_entities} sentence(s) with entities, and a review needs "
            f"{FOLDS} to learn from. `bench check` shows what was read."
        )
    labels, unit = SpanLabels(corpus.types), corpus.unit
    numbered = [(name, n + 1) for name, split in corpus.splits.items() for n in range(len(split))]
    rows = []
    for found in best_corrections(sentences, out_of_fold(sentences, labels, unit), labels)[:top]:
        sentence, (split, number) = sentences[found.sentence], numbered[found.sentence]
        suggested = [found.suggested] if found.suggested else []
        spans = [*found.given, *suggested]
        rows.append(
            {
                **reviews.place_fields(sentence, spans[0].start),
                "split": split,
                "number": number,
                "score": round(found.score, 2),
                **reviews.entity_fields("given", sentence, found.given, unit),
                **reviews.entity_fields("suggested", sentence, suggested, unit),
                **reviews.sentence_fields(sentence, spans, unit),
            }
        )
    return rows
