"""The tables that a command prints: of the runs that it made, or of the whole board."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from benchmark.reports.pages import rankings, zero_shot
from benchmark.reports.pages.curves import curve_tables
from benchmark.reports.pages.suites import Suite
from benchmark.reports.pages.summaries import Family, families
from benchmark.reports.render.tables import Block
from benchmark.reports.rows.board import Row, Section, load_board, sections_of
from benchmark.reports.rows.means import outlines_of
from benchmark.store.records import Record, Spec, TestSet
from benchmark.store.results import Store

_MOST_TABLES_IN_FULL = 3


def split_of(spec: Spec) -> str:
    return str(spec.options.get("split", "test"))


def _summed_up(suites: Iterable[Suite]) -> set[TestSet]:
    """The test sets that get no table of their own."""
    members = (suite.family.members for suite in suites if suite.means)
    return {one.test_set for some in members if len(some) > _MOST_TABLES_IN_FULL for one in some}


def _suites_among(found: Iterable[Family]) -> list[Family]:
    return [family for family in found if family.is_suite and len(family.members) > 1]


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
        self._on_test = [record for record in records if record.spec.listed]
        self._on_dev = [record for record in records if split_of(record.spec) == "dev"]

    @cached_property
    def _suites(self) -> list[Suite]:
        suites = []
        for split, records in ("dev", self._on_dev), ("test", self._on_test):
            of_suites = (record for record in records if record.spec.about.get("suite"))
            sections = sections_of(of_suites, self._store, split=split)
            for family in _suites_among(families(outlines_of(sections))):
                hashes = [outline.test_set.hash for outline in family.members]
                board = load_board(self._store, test_hashes=hashes, split=split)
                rivals = {s.test_set: {row.name: row.mean("f1") for row in s.ranked} for s in board}
                suites.append(Suite(family, split, rivals))
        return suites

    def suites(self) -> list[Suite]:
        return self._suites

    def blocks(self) -> list[Block]:
        hidden = _summed_up(self._suites)
        on_dev, on_test = (
            [record for record in records if record.spec.test_set not in hidden]
            for records in (self._on_dev, self._on_test)
        )
        sections = sections_of(on_test, self._store)
        blocks: list[Block] = [*rankings.dev_tables(on_dev)]
        for section in sections:
            if section.ranked:
                blocks.append(rankings.ranking(section, brief=True))
            if section.curves:
                blocks += curve_tables(section, partial(self._other_rows, section))
            elif section.ranked and len(sections) <= _MOST_TABLES_IN_FULL:
                blocks.append(rankings.by_type(section))
        outlines = outlines_of(sections)
        matrices = [matrix.table() for matrix in zero_shot.matrices(outlines)]
        blocks += matrices or filter(None, (family.summary() for family in families(outlines)))
        return [*blocks, *(table for suite in self._suites for table in suite.tables())]

    def _other_rows(self, section: Section) -> list[Row]:
        """The board's rows for a test set, whichever command made them."""
        board = load_board(self._store, test_hashes=[section.test_set.hash])
        return [row for found in board if found.test_set == section.test_set for row in found.rows]
