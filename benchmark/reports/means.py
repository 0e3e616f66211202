"""Which tables a mean across datasets may cover: different corpora, each once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from benchmark.corpus.diacritics import strip_marks
from benchmark.problems import BenchError
from benchmark.reports.board import Section, current

_SMALLEST_FAMILY = 3


def by_family(sections: Sequence[Section]) -> dict[str, list[Section]]:
    """Current tables by their family, such as `masakhaner`, or under "" if it has few members."""
    ranked = [section for section in current(sections) if section.ranked]
    members = Counter(_family(name) for name in {s.test_set.dataset for s in ranked})
    families = defaultdict(list)
    for section in ranked:
        family = _family(section.test_set.dataset)
        is_large = members[family] >= _SMALLEST_FAMILY and family not in ("own", "hf")
        families[family if is_large else ""].append(section)
    return dict(sorted(families.items()))


def _family(dataset: str) -> str:
    return dataset.partition(":")[0]


def one_for_each_corpus(sections: Sequence[Section]) -> list[Section]:
    """Of one corpus's tables, the one without options is kept, or else the latest."""

    def preference(section: Section) -> tuple[bool, float]:
        return section.title == section.test_set.dataset, section.latest.stored_at

    kept: list[_Origin] = []
    for origin in map(_Origin, sorted(sections, key=preference, reverse=True)):
        if not any(map(origin.is_same_corpus, kept)):
            kept.append(origin)
    return sorted((origin.section for origin in kept), key=sections.index)


@dataclass
class _Origin:
    """What is known of the corpus behind a table."""

    section: Section

    @property
    def name(self) -> tuple[str, str | None]:
        """The sheets of a workbook may be different corpora."""
        return self.section.test_set.dataset, self.section.latest.spec.options.get("sheet")

    @property
    def citation(self) -> str | None:
        return next(iter(self.section.about.get("citations", ())), None)

    @cached_property
    def text(self) -> set[str]:
        """The sentences of all splits, without spaces, case and marks."""
        row = self.section.rows[-1]
        try:
            splits = row.store.corpus(self.section.latest.spec.data_hash).splits.values()
        except BenchError:  # A published board holds no text.
            return set()
        return {strip_marks("".join(s.tokens).casefold()) for s in chain.from_iterable(splits)}

    def is_same_corpus(self, other: "_Origin") -> bool:
        ours, theirs = self.section, other.section
        if self.name == other.name or ours.test_set.hash == theirs.test_set.hash:
            return True
        # Corpora that were published apart, or as members of one family, differ.
        siblings = _family(ours.test_set.dataset) == _family(theirs.test_set.dataset)
        if self.citation and other.citation and (siblings or self.citation != other.citation):
            return False
        if self.text and other.text:
            return len(self.text & other.text) > min(len(self.text), len(other.text)) / 2
        return ours.entities_by_sentence == theirs.entities_by_sentence
