"""Finding the rows that a user means, or saying what to run for those that are missing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from statistics import fmean
from typing import Any

from benchmark.api.names import full_name, spellings_of
from benchmark.api.repeating import command_to_add, dataset_of, table_options
from benchmark.api.selection import dataset_sections, datasets_named
from benchmark.corpus.types import hash_sentences
from benchmark.options import Datasets, Options, command_line
from benchmark.problems import BenchError, log
from benchmark.reports import board
from benchmark.reports.board import Row, Section
from benchmark.reports.lineups import Lineup
from benchmark.store.records import Record, Spec
from benchmark.store.results import Store

Wanted = Callable[[Row], bool]
"""Whether a row has the runs that a command needs."""


def has_whole_train(row: Row) -> bool:
    return bool(row.runs)


def is_curve(row: Row) -> bool:
    return row.is_curve


class Finder:
    """The stored and bundled rows on some datasets' test or dev split. Hold the store to use it."""

    def __init__(self, store: Store, dataset: Datasets, options: Options, split: str) -> None:
        self._options, self._split = options, split
        records = list(filter(board.has_a_row, store.records()))
        own = board.sections_of(board.scored_on(records, split), store, split=split)
        self.sources = datasets_named(dataset, options, own)
        found = {name: dataset_sections(own, name, options) for name in self.sources}
        hashes = {section.test_set.hash for section in chain(*found.values())}
        bundled = board.bundled_sections(hashes if all(found.values()) else None, split)
        self._tables = {
            name: board.with_baselines(sections, bundled)
            or dataset_sections(bundled, name, options)
            for name, sections in found.items()
        }
        self._all = [*own, *bundled]
        self._rows = cache(self._rows_by_name)
        self._specs = {r.spec.system: r.spec for s in bundled for r in s.ranked}
        self._specs |= {r.spec.system: r.spec for r in sorted(records, key=_fullest_last)}
        here = (name for section in chain(*self._tables.values()) for name in self._rows(section))
        self.spellings = spellings_of(self._specs) | spellings_of(here)
        """Of the systems on these datasets, and of those that could be run on them."""
        for name, tables in self._tables.items():
            if not tables and not (self.sources[name] and any(self._tables.values())):
                titles = "; ".join(section.title for section in own) or "none"
                advice = f" Run: {self._run_command([name])}" if self.sources[name] else ""
                raise BenchError(
                    f"{store.root} has no such table for '{name}' on {split}. "
                    f"Its tables: {titles}.{advice}"
                )

    def name(self, given: str) -> str:
        known = self.spellings
        if given not in known and "@" not in given:  # Each system is suggested once.
            known = {spelling: name for spelling, name in known.items() if "@" not in spelling}
        advice = f"To add one: {self._run_command(self.sources)} --model MODEL"
        return full_name(given, known, advice=advice)

    def default_names(self, wanted: Wanted) -> list[str]:
        """The user's systems, or else the bundled ones, that every dataset has. The best first."""
        rows = []
        for dataset in self._tables:
            lineup = self._lineup(dataset, [], wanted, superseded=False)
            found = lineup.section.rows if lineup else ()
            rows.append({row.name: row for row in found if row.age is None and wanted(row)})
        every = [row for by_name in rows for row in by_name.values()]
        names = sorted({row.name for row in every if not row.bundled} or {r.name for r in every})
        if not names:
            verb = "curve" if wanted is is_curve else "run"
            advice = command_line([verb], self._where(self.sources))
            raise BenchError(f"There is no {verb} with {self._split} scores to show. Run: {advice}")
        if not (complete := [name for name in names if all(name in by_name for by_name in rows)]):
            return names
        if left_out := sorted(set(names).difference(complete)):
            log.info("Left out, since a dataset lacks them: %s.", "; ".join(left_out))

        def mean_f1(name: str) -> float:
            return fmean(one[name].mean("f1", one[name].fractions[-1]) for one in rows)

        return sorted(complete, key=mean_f1, reverse=True)

    def lineups(
        self, names: Sequence[str], wanted: Wanted = has_whole_train, superseded: bool = False
    ) -> list[Lineup]:
        """The systems' rows on each dataset. With `superseded`, an earlier test set may serve."""
        found = {name: self._lineup(name, names, wanted, superseded) for name in self._tables}
        if lacking := [dataset for dataset, lineup in found.items() if lineup is None]:
            raise self._missing(names, lacking)
        lineups = list(filter(None, found.values()))
        if self._split != "test":
            for lineup in lineups:
                _require_one_dev_split(lineup)
        return lineups

    def command(self, spec: Spec, datasets: Collection[str], changes: Mapping[str, Any]) -> str:
        """The command that runs a system on some of these datasets, and on this split."""
        return command_to_add(spec, {**self._where(datasets), **changes})

    def _run_command(self, datasets: Collection[str]) -> str:
        return command_line(["run"], self._where(datasets))

    def _where(self, datasets: Collection[str]) -> dict[str, Any]:
        """The options that put a run into these datasets' tables."""
        specs = {name: table.latest.spec for name in datasets for table in self._tables[name][:1]}
        names = []
        for name in datasets:
            if source := self.sources[name]:
                names.append(source.reference or name)
            else:
                names.append(dataset_of(specs[name]))
        options = next((spec.options for spec in specs.values()), self._options.changed())
        split = None if self._split == "test" else self._split
        return {"dataset": ",".join(names), **table_options(options), "split": split}

    def _rows_by_name(self, section: Section) -> dict[str, list[Row]]:
        """The rows on a table's test set, the user's first. `NAME@TITLE` is that of one table."""
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        borrowed: defaultdict[str, list[Row]] = defaultdict(list)
        for row in reversed(section.rows):
            rows[row.name].append(row)
        scoring = section.test_set.hash, section.test_set.strict
        for twin in (s for s in self._all if (s.test_set.hash, s.test_set.strict) == scoring):
            for row in twin.rows:
                rows[f"{row.name}@{twin.test_set.title}"].append(row)
                if twin.test_set != section.test_set:
                    borrowed[row.name].append(row)
        return {**borrowed, **rows}

    def _row(self, section: Section, name: str, wanted: Wanted) -> Row | None:
        if not (rows := self._rows(section).get(name)):
            return None
        is_borrowed = name == rows[0].name and rows[0] not in section.rows
        if is_borrowed and len({row.spec.data_hash for row in rows}) > 1:
            choices = "; ".join(dict.fromkeys(f"{name}@{row.spec.test_set.title}" for row in rows))
            raise BenchError(f"Several tables with this test set have {name}. Give one: {choices}.")
        return next(filter(wanted, rows), rows[0])

    def _lineup(
        self, dataset: str, names: Sequence[str], wanted: Wanted, superseded: bool
    ) -> Lineup | None:
        tables = self._tables[dataset]
        tables = tables if superseded else board.current(tables) or tables
        fitting = [s for s in tables if {row.name for row in s.rows} >= set(names)]
        fitting = fitting or [s for s in tables if self._rows(s).keys() >= set(names)]
        if len({(s.test_set.variant, s.test_set.strict) for s in fitting}) > 1:
            titles = "; ".join(section.title for section in fitting)
            raise BenchError(f"Several tables fit: {titles}. Give one's options, or its title.")
        if not fitting:
            return None
        rows = (self._row(fitting[0], name, wanted) for name in names)
        return Lineup(fitting[0], names, list(filter(None, rows)))

    def _missing(self, names: Sequence[str], datasets: Sequence[str]) -> BenchError:
        messages = []
        for name in names:
            tables = {dataset: self._tables[dataset] for dataset in datasets}
            lacking = [
                d for d, found in tables.items() if not found or name not in self._rows(found[0])
            ]
            if not lacking:
                continue
            elsewhere = [s for d in lacking for s in tables[d] if name in self._rows(s)]
            message = f"{name} has no {self._split} scores on {', '.join(lacking)}."
            if elsewhere:
                message = (
                    f"The systems were scored on different test sets: {name} is in the table "
                    f"'{elsewhere[0].title}'."
                )
            if spec := self._specs.get(name):
                message += f" Run: {self.command(spec, lacking, {})}"
            messages.append(message)
        return BenchError(" ; ".join(messages))


def _fullest_last(record: Record) -> tuple[float, float]:
    return record.spec.fraction, record.stored_at


def _require_one_dev_split(lineup: Lineup) -> None:
    """A table is of one test set, but its rows may have had different dev sets."""
    stores = {row.spec.data_hash: row.store for row in lineup.rows}
    if len(stores) > 1:
        try:
            splits = {hash_sentences(s.corpus(h).splits["dev"]) for h, s in stores.items()}
        except BenchError:
            splits = set(stores)
        if len(splits) > 1:
            raise BenchError(
                f"On {lineup.section.title}, the systems ran on different train or dev data. "
                "Use test, or run the earlier ones again."
            )
