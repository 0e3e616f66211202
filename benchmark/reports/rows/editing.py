"""Removing and renaming a row of the board, whole or not at all."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from benchmark.options import Options
from benchmark.problems import BenchError, log
from benchmark.reports.rows.board import has_a_row, scored_on, sections_of
from benchmark.reports.rows.finder import SourcesAmong, dataset_sections
from benchmark.reports.rows.names import Pairs, full_name, pairs_of, spellings_of
from benchmark.store.migration import setup_of
from benchmark.store.records import Record, Spec, WholeRun
from benchmark.store.results import Store

_KIND = "system in the store"


def rows_records(store: Store, sources: SourcesAmong | None, options: Options) -> list[Record]:
    """The runs of every row on some datasets, or on all. Those on dev alone are among them."""
    records = list(filter(has_a_row, store.every_record()))
    if sources is None:
        return records
    test_sets = set()
    for split in ("test", "dev"):
        sections = sections_of(scored_on(records, split), store, split=split)
        for name in sources(sections):
            test_sets |= {found.test_set for found in dataset_sections(sections, name, options)}
    return [record for record in records if record.spec.test_set in test_sets]


def remove_row(store: Store, records: Sequence[Record], given: str) -> None:
    system = full_name(given, spellings_of(record.spec.system for record in records), _KIND)
    doomed = [record for record in records if record.spec.system == system]
    store.replace(doomed)
    log.info("Removed %d run(s) of %s.", len(doomed), system)


def rename_row(store: Store, records: Sequence[Record], given: Pairs) -> None:
    known = spellings_of(record.spec.system for record in records)
    (old, name), *others = pairs_of(given, known, "--rename OLD=NEW", _KIND).items()
    if others:
        raise BenchError("--rename takes one row at a time.")
    runs = [record for record in records if record.spec.system == old]
    ending = setup_of(runs[0]).system.ending
    name = name.strip().removesuffix(ending)
    new, test_sets = name + ending, {run.spec.test_set for run in runs}
    namesakes = {r.spec.test_set for r in records if r.spec.system == new}
    if taken := sorted(test_set.title for test_set in namesakes & test_sets):
        raise BenchError(
            f"{'; '.join(taken)} already has a row '{new}'. Choose another name, or first run: "
            f"bench leaderboard --remove {shlex.quote(new)}"
        )
    elsewhere = {r.spec.test_set.title for r in store.records() if r.spec.system == new}
    renamed = [replace(run, spec=_renamed(run, name)) for run in runs]
    store.replace(runs, [WholeRun(r, store.evaluations(r), store.predictions(r)) for r in renamed])
    log.info("Renamed %d run(s) of %s to %s.", len(runs), old, new)
    if elsewhere:
        tables = "; ".join(sorted(elsewhere))
        log.warning(
            "%s also has a row '%s'. They share a mean only if they are one system.", tables, new
        )


def _renamed(run: Record, name: str) -> Spec:
    setup = setup_of(run)
    model = name if run.spec.imported else run.spec.model
    setup = replace(setup, system=replace(setup.system, given_name=name, model=model))
    return replace(
        run.spec, system=setup.system.name, model=model, command=setup.command(), setup=setup
    )
