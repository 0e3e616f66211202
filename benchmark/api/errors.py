"""`errors`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.api.selection import DatasetName, Split, SystemName, row_finder
from benchmark.corpus.source import Source
from benchmark.corpus.types import Corpus, hash_sentences
from benchmark.evaluation import mistakes
from benchmark.evaluation.mistakes import TestText
from benchmark.evaluation.scores import counted
from benchmark.experiments.preparation.target import Target, train_and_test_parts
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports.pages.errors import error_blocks, error_page, mistake_lists
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Block
from benchmark.reports.rows.board import Row, Section
from benchmark.reports.rows.finder import require_points
from benchmark.reports.rows.means import table_options
from benchmark.store.files import owned_files
from benchmark.store.migration import setup_of
from benchmark.store.records import Predictions, Record
from benchmark.store.results import Store

_PAGES = "errors/"


class Errors(Report, dict[str, Any]):
    """`counts`, `confusion`, `by_familiarity`, `by_length`, `commonest`, `differences`, `page`."""

    rows: list[dict[str, Any]]
    """Every occurrence of every mistake of the first system."""

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def blocks(self) -> list[Block]:
        page = [f"Every mistake in its sentence: {self['page']}"] if self["page"] else []
        return [*error_blocks(self), *self["notes"], *page]


@command
def errors(
    system: SystemName,
    other: Annotated[str | None, Option("A system to set against it.", positional=True)] = None,
    *,
    dataset: DatasetName,
    split: Split = "test",
    seed: Annotated[int, Option("The run to analyse.", "N", limits=(0, 1000))] = 0,
    top: Annotated[int, Option("How many mistakes to list.", "N", limits=(1, 100_000))] = 10,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Errors:
    """Analyse a system's mistakes, and write a page with each of them marked in its sentence.

    Example: bench errors crf --dataset yoruba --split dev
    """
    store = Store(out)
    with store.held():
        finder = row_finder(store, dataset, Options(options), split)
        source, *others = finder.sources.values()
        if others:
            raise BenchError("--dataset names several datasets; this command takes one.")
        names = [finder.name(name) for name in [system, *filter(None, [other])]]
        (lineup,) = finder.lineups(names, superseded=True)
        require_points(finder, [lineup])
        section = lineup.section
        found = [_predictions(row, seed, section.test_set.strict) for row in lineup.rows]
    text, notes = scored_text(store, section, lineup.rows[0], source)
    result = Errors(system=names[0], dataset=section.title, split=split, seed=seed)
    result.update(remark=section.remark, notes=notes, page=None)
    result.update(mistakes.analyse(text, found[0].spans, found[0].unmatched or ()))
    if other:
        differences = mistakes.differences(text, found[0].spans, found[1].spans)
        result["differences"] = {"system": names[1], **differences}
    page = error_page(result, text, [predictions.spans for predictions in found])
    stem = "-".join([*map(file_stem, [section.title, *names]), split, f"seed{seed}"])
    if not store.root.exists() or os.access(store.root, os.W_OK):
        result["page"] = str(_write_page(store, f"{stem}.html", page))
    else:
        notes.append(f"No page was written, since {store.root} is read-only.")
    result.rows = list(_occurrences(result["commonest"]))
    for _, listed in mistake_lists(result):
        del listed[top:]
    return result


def _predictions(row: Row, seed: int, strict: bool) -> Predictions:
    runs = {run.spec.seed: run for run in row.runs}
    if seed not in runs and not row.spec.deterministic:
        raise BenchError(f"{row.name} has the seeds {', '.join(map(str, runs))}, not {seed}.")
    found = row.store.predictions(runs.get(seed) or runs[min(runs)]).get(row.split)
    if found is None:
        raise BenchError(f"The predictions of {row.name} are not bundled. Run: {row.spec.command}")
    return Predictions(counted(found.spans, strict), found.unmatched)


def _write_page(store: Store, name: str, page: str) -> Path:
    with owned_files(store.root) as files:
        if not files.is_foreign(ignore := f"{_PAGES}.gitignore"):
            files.write(
                ignore, "# These pages hold corpus text, which is not ours to publish.\n*\n"
            )
        return files.write(_PAGES + name, page)


def _occurrences(listed: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for mistake in listed:
        entities: dict[str, str | None] = {}
        for side in ("gold", "predicted"):
            entity = mistake[side] or {}
            entities |= {side: entity.get("text"), f"{side}_type": entity.get("type")}
        for found in mistake["occurrences"]:
            where = {key: found[key] for key in ("sentence", "place", "file", "line", "context")}
            yield {"kind": mistake["kind"], **entities, **where}


def scored_text(
    store: Store, section: Section, row: Row, source: Source | None
) -> tuple[TestText, list[str]]:
    """The text, and a note if it has no places. The store's copy has none, so files are reread."""
    target = _read_again(section.latest, source, row.split)
    corpus = _corpus(store, row, target)
    parts = train_and_test_parts(corpus.splits)
    if row.split != "test":
        parts = [(parts[0][0], corpus.splits[row.split])]
    sentences = [sentence for _, test in parts for sentence in test]
    seen = []
    for train, test in parts:
        seen += [{s.tokens[span.start : span.end] for s in train for span in s.spans}] * len(test)
    if target and hash_sentences(target.gold[row.split]) == hash_sentences(sentences):
        return TestText(target.gold[row.split], seen, corpus.unit), []
    note = (
        f"The dataset {'has changed since this run' if target else 'cannot be read now'}, so a "
        f"mistake has the number of its sentence in {row.split}, and no place in a file."
    )
    return TestText(sentences, seen, corpus.unit), [note]


def _read_again(run: Record, source: Source | None, split: str) -> Target | None:
    """A table's dataset as its files are now, read as its latest run read them."""
    options = Options({**table_options(run.spec.options), "split": split})
    with suppress(BenchError, OSError):
        if source is None or source.reference:  # Else it is a Python object, and has no files.
            source = find_source(source.reference if source else setup_of(run).dataset, options)
        target = Target(source, options)
        return target if target.gold else None
    return None


def _corpus(store: Store, row: Row, target: Target | None) -> Corpus:
    """Bundled baselines come without their text."""
    if target and target.corpus.hash == row.spec.data_hash:
        return target.corpus
    if row.bundled:
        with suppress(BenchError):
            return store.corpus(row.spec.data_hash)
        options = Options(table_options(row.spec.options))
        corpus = Target(find_source(row.spec.test_set.dataset, options), options).corpus
        if corpus.hash == row.spec.data_hash:
            return corpus
    return store.corpus(row.spec.data_hash)
