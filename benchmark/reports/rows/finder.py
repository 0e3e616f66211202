"""Finding the rows that a user means, or saying what to run for those that are missing."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from statistics import fmean
from typing import Any

from benchmark.corpus.source import Source
from benchmark.corpus.types import hash_sentences
from benchmark.options import Options, command_line
from benchmark.problems import BenchError, log
from benchmark.reports.render.tables import listed
from benchmark.reports.rows.board import (
    Row,
    Section,
    bundled_sections,
    current,
    has_a_row,
    scored_on,
    sections_of,
    with_baselines,
)
from benchmark.reports.rows.lineups import WHOLE_TRAIN, Lineup, points_of
from benchmark.reports.rows.means import Outline, repeats_among, table_options, why_no_mean
from benchmark.reports.rows.names import Systems, full_name, spellings_of, split_systems
from benchmark.store.migration import setup_of
from benchmark.store.records import Record
from benchmark.store.results import Store
from benchmark.store.setups import Setup, point_options

RowTest = Callable[[Row], bool]
"""Whether a row has the runs that a command needs."""
SourcesAmong = Callable[[Sequence[Section]], dict[str, Source | None]]
"""Gives the datasets that the user named, which may be titles of these sections."""


def has_whole_train(row: Row) -> bool:
    return bool(row.runs)


def is_curve(row: Row) -> bool:
    return row.is_curve


class RowFinder:
    """The stored and bundled rows on some datasets' test or dev split. Hold the store to use it."""

    def __init__(self, store: Store, sources: SourcesAmong, options: Options, split: str) -> None:
        self._options, self._split = options, split
        records = list(filter(has_a_row, store.records()))
        own = sections_of(scored_on(records, split), store, split=split)
        self.sources = sources(own)
        found = {name: dataset_sections(own, name, options) for name in self.sources}
        for name in (name for name, sections in found.items() if not sections):
            _refuse_if_on_own_copy(name, own)
        hashes = {section.test_set.hash for section in chain(*found.values())}
        bundled = bundled_sections(hashes if all(found.values()) else None, split)
        self._tables = {
            name: with_baselines(sections, bundled) or dataset_sections(bundled, name, options)
            for name, sections in found.items()
        }
        self._all = [*own, *bundled]
        self._rows = cache(self._rows_by_name)
        self._records = {r.spec.system: r.runs[-1] for s in bundled for r in s.ranked}
        self._records |= {r.spec.system: r for r in sorted(records, key=_fullest_last)}
        here = (name for section in chain(*self._tables.values()) for name in self._rows(section))
        self.spellings = spellings_of(self._records) | spellings_of(here)
        """Of the systems on these datasets, and of those that could be run on them."""
        for name, tables in self._tables.items():
            if not tables and not (self.sources[name] and any(self._tables.values())):
                titles = listed([section.title for section in own], "; ") or "none"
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

    def default_names(self, wanted: RowTest) -> list[str]:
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
        self,
        names: Sequence[str],
        wanted: RowTest = has_whole_train,
        superseded: bool = False,
        averaged: bool = True,
    ) -> list[Lineup]:
        """The systems' rows on each dataset. Each name is one system, under one protocol.

        With `superseded`, an earlier test set may serve. If they are not to be `averaged`, a
        corpus may stand twice.
        """
        found = {name: self._lineup(name, names, wanted, superseded) for name in self._tables}
        if lacking := [dataset for dataset, lineup in found.items() if lineup is None]:
            raise self._missing(names, lacking)
        lineups = list(filter(None, found.values()))
        if self._split != "test":
            for lineup in lineups:
                _require_one_dev_split(lineup)
        if len(lineups) > 1:
            outlines = [Outline.of(lineup.section) for lineup in lineups]
            if averaged:
                _require_different_corpora(outlines)
            _require_one_system_each(lineups, outlines, self._split)
        return lineups

    def command(self, setup: Setup, datasets: Collection[str], changes: Mapping[str, Any]) -> str:
        """The command that runs a system on some of these datasets, and on this split."""
        return setup.command_elsewhere(**self._where(datasets), **changes)

    def _run_command(self, datasets: Collection[str]) -> str:
        return command_line(["run"], self._where(datasets))

    def _where(self, datasets: Collection[str]) -> dict[str, Any]:
        """The options that put a run into these datasets' tables."""
        latest = {name: table.latest for name in datasets for table in self._tables[name][:1]}
        names = []
        for name in datasets:
            if source := self.sources[name]:
                names.append(source.reference or name)
            else:
                names.append(setup_of(latest[name]).dataset)
        options = next((run.spec.options for run in latest.values()), self._options.changed())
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

    def _row(self, section: Section, name: str, wanted: RowTest) -> Row | None:
        if not (rows := self._rows(section).get(name)):
            return None
        is_borrowed = name == rows[0].name and rows[0] not in section.rows
        if is_borrowed and len({row.spec.data_hash for row in rows}) > 1:
            choices = "; ".join(dict.fromkeys(f"{name}@{row.spec.test_set.title}" for row in rows))
            raise BenchError(f"Several tables with this test set have {name}. Give one: {choices}.")
        return next(filter(wanted, rows), rows[0])

    def _lineup(
        self, dataset: str, names: Sequence[str], wanted: RowTest, superseded: bool
    ) -> Lineup | None:
        tables = self._tables[dataset]
        tables = tables if superseded else current(tables) or tables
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
            message = f"{name} has no {self._split} scores on {listed(lacking)}."
            if elsewhere:
                message = (
                    f"The systems were scored on different test sets: {name} is in the table "
                    f"'{elsewhere[0].title}'."
                )
            if record := self._records.get(name):
                message += f" Run: {self.command(setup_of(record), lacking, {})}"
            messages.append(message)
        return BenchError(" ; ".join(messages))


def _refuse_if_on_own_copy(dataset: str, sections: Sequence[Section]) -> None:
    """The bundled baselines must not answer for a user whose only runs are on other files."""
    copies = dict.fromkeys(
        f"--data-dir {shlex.quote(section.latest.spec.options['data_dir'])}"
        for section in sections
        if "data_dir" in section.latest.spec.options and setup_of(section.latest).dataset == dataset
    )
    if copies:
        raise BenchError(
            f"Your runs on {dataset} are on your own copy of it. Give {' or '.join(copies)}. "
            "For the bundled baselines on the public corpus, give an --out without runs."
        )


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


def dataset_sections(sections: Sequence[Section], name: str, options: Options) -> list[Section]:
    """The tables of a dataset: only those that the options describe, if there are such."""
    if found := titled(sections, name):
        return found
    wanted = ", ".join(options.labels("table").values()), options["strict"]
    found = [section for section in sections if section.test_set.dataset == name]
    exact = [s for s in found if (s.test_set.variant, s.test_set.strict) == wanted]
    # A title leaves out a --map that renames none of the dataset's types.
    asked = table_options(options.changed())
    exact = exact or [
        s for s in found if any(table_options(r.spec.options) == asked for r in s.rows)
    ]
    return exact if exact or any(wanted) else found


def titled(sections: Sequence[Section], title: str) -> list[Section]:
    return [section for section in sections if section.title == title != section.test_set.dataset]


def picked_names(finder: RowFinder, systems: Systems) -> list[str]:
    names = [finder.name(given) for given in split_systems(systems, finder.spellings)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise BenchError(f"--systems has {twice} twice.")
    return names


def require_points(
    finder: RowFinder,
    lineups: Sequence[Lineup],
    points: Sequence[float] = (1.0,),
    by_size: bool = False,
    advice: str = "Run",
) -> None:
    """Refuse a row that lacks a point: a fraction, or with `by_size` a number of sentences."""
    for index, name in enumerate(lineups[0].names):
        rows = dict(zip(finder.sources, (lineup.rows[index] for lineup in lineups), strict=True))
        lacks = {d: set(points).difference(points_of(row, by_size)) for d, row in rows.items()}
        if not (datasets := [dataset for dataset, lacking in lacks.items() if lacking]):
            continue
        lacking, row = sorted(set().union(*lacks.values())), rows[datasets[0]]
        if by_size:
            sizes = ",".join("all" if size == WHOLE_TRAIN else f"{size:.0f}" for size in lacking)
            amount, needed = f"{sizes} sentences", [{"sizes": sizes}]
        else:
            amount = ",".join(f"{100 * fraction:g}%" for fraction in lacking)
            needed = list(point_options(lacking))
        commands = " ; ".join(finder.command(row.setup, datasets, one) for one in needed)
        raise BenchError(
            f"{name} has no {row.split} predictions at {amount} of train on "
            f"{listed(datasets)}. {advice}: {commands}"
        )


def require_same_points(finder: RowFinder, lineups: Sequence[Lineup]) -> None:
    """Refuse a mean of curves that differ both in their sizes and in their fractions."""
    for index, name in enumerate(lineups[0].names):
        alone = [Lineup(one.section, [name], [one.rows[index]]) for one in lineups]
        if len({tuple(one.rows[0].fractions) for one in alone}) > 1:
            sizes = {size for one in alone for size in points_of(one.rows[0], by_size=True)}
            require_points(finder, alone, sorted(sizes), by_size=True)


def _require_one_system_each(
    lineups: Sequence[Lineup], outlines: Sequence[Outline], split: str
) -> None:
    reasons = []
    for index, name in enumerate(lineups[0].names):
        rows = {outline: one.rows[index] for outline, one in zip(outlines, lineups, strict=True)}
        reasons.append(why_no_mean(name, rows, split))
    if any(reasons):
        raise BenchError(" ; ".join(dict.fromkeys(filter(None, reasons))))


def _require_different_corpora(outlines: Sequence[Outline]) -> None:
    for repeat, first in repeats_among(outlines).items():
        a, b = first.test_set.title, repeat.test_set.title
        advice = f" To set their rows side by side, name them as SYSTEM@{b}, with --dataset {a}."
        raise BenchError(
            f"{a} and {b} are one corpus, which a mean may count only once. Leave one out."
            + (advice if first.test_set.hash == repeat.test_set.hash else "")
        )
