"""The tables that a command prints: of the runs that it made, or of the whole board."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from benchmark.reports.pages import rankings, zero_shot
from benchmark.reports.pages.curves import curve_tables
from benchmark.reports.pages.suites import Suite
from benchmark.reports.pages.summaries import Family, families
from benchmark.reports.render.tables import Block
from benchmark.reports.rows.board import Row, Section, load_board, scored_on, sections_of
from benchmark.reports.rows.means import outlines_of
from benchmark.store.records import Record, Spec, TestSet
from benchmark.store.results import Store

_MOST_TABLES_IN_FULL = 3


def split_of(spec: Spec) -> str:
    return str(spec.options.get("split", "test"))


def _summed_up(suites: Iterable[Suite]) -> set[TestSet]:
    """The test sets that get no table of their own."""
    members = (suite.family.members for suite in suites if suite.family.means)
    return {one.test_set for some in members if len(some) > _MOST_TABLES_IN_FULL for one in some}


def _suites_among(found: Iterable[Family]) -> list[Family]:
    return [family for family in found if family.suite and len(family.members) > 1]


def board_tables(sections: Sequence[Section]) -> list[Block]:
    found = families(outlines_of(sections))
    suites = [Suite(family) for family in _suites_among(found)]
    hidden = _summed_up(suites)
    shown = (section for section in sections if section.ranked and section.test_set not in hidden)
    return [
        *(rankings.ranking(section, brief=True) for section in shown),
        *filter(None, (family.summary() for family in found)),
        *(suite.headline() for suite in suites),
    ]


class Overview:
    """The runs of one command, as it shows them. Nothing is worked out until it is asked for."""

    def __init__(self, records: Sequence[Record], store: Store) -> None:
        self._store = store
        self._records = records

    @cached_property
    def _sections(self) -> dict[str, list[Section]]:
        on_dev = (record for record in self._records if split_of(record.spec) == "dev")
        return {
            "dev": sections_of(on_dev, self._store, split="dev"),
            "test": sections_of(scored_on(self._records, "test"), self._store),
        }

    def suites(self) -> list[Suite]:
        suites = []
        for split, sections in self._sections.items():
            outlines = outlines_of(section for section in sections if section.suite)
            for family in _suites_among(families(outlines, split)):
                hashes = [outline.test_set.hash for outline in family.members]
                board = load_board(self._store, test_hashes=hashes, split=split)
                rivals = {s.test_set: {row.name: row.mean("f1") for row in s.ranked} for s in board}
                suites.append(Suite(family, rivals))
        return suites

    def blocks(self) -> list[Block]:
        suites = self.suites()
        hidden = _summed_up(suites)
        on_dev, on_test = (
            [section for section in self._sections[split] if section.test_set not in hidden]
            for split in ("dev", "test")
        )
        blocks: list[Block] = [*map(rankings.on_dev, on_dev)]
        for section in on_test:
            if section.ranked:
                blocks.append(rankings.ranking(section, brief=True))
            if section.curves:
                blocks += curve_tables(section, partial(self._other_rows, section))
            elif section.ranked and len(on_test) <= _MOST_TABLES_IN_FULL:
                blocks.append(rankings.by_type(section))
        outlines = outlines_of(on_test)
        matrices = [matrix.table() for matrix in zero_shot.matrices(outlines)]
        blocks += matrices or filter(None, (family.summary() for family in families(outlines)))
        return [*blocks, *(table for suite in suites for table in suite.tables())]

    def _other_rows(self, section: Section) -> list[Row]:
        """The board's rows for a test set, whichever command made them."""
        board = load_board(self._store, test_hashes=[section.test_set.hash])
        return [row for found in board if found.test_set == section.test_set for row in found.rows]
