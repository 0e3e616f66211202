"""F1 across datasets. A mean covers different corpora, each once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from statistics import fmean

from benchmark.corpus.sameness import plain_texts
from benchmark.problems import BenchError
from benchmark.reports.board import Section, current
from benchmark.reports.tables import Table, percent

_SMALLEST_FAMILY = 3


def summaries(sections: Sequence[Section]) -> Iterator[Table]:
    """A table for each large family, such as `masakhaner`, and one for the other datasets."""
    ranked = [section for section in current(sections) if section.ranked]
    sizes = Counter({s.test_set.dataset: _family(s) for s in ranked}.values())
    large = {family for family, size in sizes.items() if size >= _SMALLEST_FAMILY} - {"own", "hf"}
    families = defaultdict(list)
    for section in ranked:
        families[_family(section) if _family(section) in large else ""].append(section)
    for family, members in sorted(families.items()):
        if len(kept := _one_for_each_corpus(members)) > 1:
            yield _summary(family, kept, [s.title for s in members if s not in kept])


def _family(section: Section) -> str:
    return section.test_set.dataset.partition(":")[0]


def _summary(family: str, sections: Sequence[Section], left_out: Sequence[str]) -> Table:
    columns = [{row.name: row.mean("f1") for row in section.ranked} for section in sections]
    names = set().union(*columns)
    complete = names.intersection(*columns)
    means = {name: fmean(column[name] for column in columns) for name in complete}
    rows = [
        [name, *(percent(column.get(name), 1) for column in columns), percent(means.get(name))]
        for name in sorted(names, key=lambda name: (-(means.get(name) or -1), name))
    ]
    notes = ["Only complete rows have a mean."] if complete != names else []
    if left_out:
        notes.append(f"Each corpus counts once, which leaves out: {'; '.join(left_out)}.")
    titles = [section.title.removeprefix(f"{family}:") for section in sections]
    return Table(f"F1 across {family or 'datasets'}", ["System", *titles, "Mean"], rows, notes)


def _one_for_each_corpus(sections: Sequence[Section]) -> list[Section]:
    """Of one corpus's tables, keep the one without options, or else the latest."""

    def preference(section: Section) -> tuple[bool, float]:
        return section.title == section.test_set.dataset, section.latest.stored_at

    text_of = cache(_text)
    kept: list[Section] = []
    for section in sorted(sections, key=preference, reverse=True):
        if not any(_same_corpus(section, other, text_of) for other in kept):
            kept.append(section)
    return sorted(kept, key=sections.index)


def _text(section: Section) -> set[str]:
    """The sentences of all splits, without spaces, case and marks."""
    try:
        splits = section.rows[-1].store.corpus(section.latest.spec.data_hash).splits.values()
    except BenchError:  # A published board holds no text.
        return set()
    return set(plain_texts(list(chain.from_iterable(splits))))


def _same_corpus(a: Section, b: Section, text_of: Callable[[Section], set[str]]) -> bool:
    # The sheets of a workbook may be different corpora.
    names = {(s.test_set.dataset, s.latest.spec.options.get("sheet")) for s in (a, b)}
    if len(names) == 1 or a.test_set.hash == b.test_set.hash:
        return True
    # Corpora that were published apart, or as members of one family, differ.
    cited_a, cited_b = (section.about.get("citations", [])[:1] for section in (a, b))
    if cited_a and cited_b and (cited_a != cited_b or _family(a) == _family(b)):
        return False
    if (text_a := text_of(a)) and (text_b := text_of(b)):
        return len(text_a & text_b) > min(len(text_a), len(text_b)) / 2
    return a.any_evaluation.gold == b.any_evaluation.gold
