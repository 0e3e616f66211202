"""Which tables are of one corpus. A mean covers different corpora, each once."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

from benchmark.corpus.sameness import plain_texts
from benchmark.problems import BenchError
from benchmark.reports.outlines import Origin
from benchmark.store.records import TestSet


def family_of(test_set: TestSet) -> str:
    return test_set.dataset.partition(":")[0]


def repeats_among(tables: Sequence[Origin]) -> dict[Origin, Origin]:
    """Each table that a mean leaves out, with the one of its corpus that counts.

    That is the one without options, or else the latest.
    """

    def preference(table: Origin) -> tuple[bool, float]:
        return table.test_set.title == table.test_set.dataset, table.stored_at

    text_of = cache(_text)
    kept: list[Origin] = []
    repeats = {}
    for table in sorted(tables, key=preference, reverse=True):
        if twin := next((other for other in kept if _same_corpus(table, other, text_of)), None):
            repeats[table] = twin
        else:
            kept.append(table)
    return repeats


def _text(table: Origin) -> set[str]:
    """The sentences of all splits, without spaces, case and marks."""
    try:
        splits = table.store.corpus(table.data_hash).splits.values()
    except BenchError:  # A published board holds no text.
        return set()
    return set(plain_texts(list(chain.from_iterable(splits))))


def _same_corpus(a: Origin, b: Origin, text_of: Callable[[Origin], set[str]]) -> bool:
    # The sheets of a workbook may be different corpora.
    same_name = (a.test_set.dataset, a.sheet) == (b.test_set.dataset, b.sheet)
    if same_name or a.test_set.hash == b.test_set.hash:
        return True
    # Corpora that were published apart, or as members of one family, differ.
    same_family = family_of(a.test_set) == family_of(b.test_set)
    if a.citation and b.citation and (a.citation != b.citation or same_family):
        return False
    if (text_a := text_of(a)) and (text_b := text_of(b)):
        return len(text_a & text_b) > min(len(text_a), len(text_b)) / 2
    return a.gold_counts == b.gold_counts
