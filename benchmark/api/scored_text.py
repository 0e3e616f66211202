"""The sentences that a row was scored on, with their places in the user's files."""

from contextlib import suppress

from benchmark.api.repeating import dataset_of, table_options
from benchmark.corpus.source import Source
from benchmark.corpus.types import Corpus, hash_sentences
from benchmark.evaluation.mistakes import TestText
from benchmark.experiments.preparation.target import Target, train_and_test_parts
from benchmark.options import Options
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports.board import Row, Section
from benchmark.store.records import Spec
from benchmark.store.results import Store


def scored_text(
    store: Store, section: Section, row: Row, source: Source | None
) -> tuple[TestText, list[str]]:
    """The text, and a note if it has no places. The store's copy has none, so files are reread."""
    target = _read_again(section.latest.spec, source, row.split)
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


def _read_again(spec: Spec, source: Source | None, split: str) -> Target | None:
    """A table's dataset as its files are now, read as its latest run read them."""
    options = Options(table_options(spec.options))
    with suppress(BenchError, OSError):
        if source is None or source.reference:  # Else it is a Python object, and has no files.
            source = find_source(source.reference if source else dataset_of(spec), options)
        target = Target(source, options, with_dev=split == "dev")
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
