"""Putting the runs that a command asked for on the board, which shows what was stored last."""

from collections import defaultdict
from collections.abc import Sequence

from benchmark.problems import log
from benchmark.store.records import Record, Spec
from benchmark.store.results import Store


def make_latest(store: Store, records: Sequence[Record], started: float) -> None:
    """Store again the records that are hidden by a later test set or recipe, or described anew.

    The command began at `started`.
    """
    if not records:
        return
    hashes = {record.spec.test_set.hash for record in records}
    stored = store.records(hashes, min(record.stored_at for record in records) - 1)
    specs = {record.file: record.spec for record in stored}
    listed = [record for record in stored if record.spec.listed]
    test_hashes = {r.spec.test_set.title: r.spec.test_set.hash for r in listed}
    recipes = {_row(r.spec): r.spec.recipe for r in listed}
    before = {_row(r.spec): r.spec for r in listed if r.stored_at < started}
    replaced = defaultdict(list)
    for record in records:
        spec = record.spec
        is_current = test_hashes.get(spec.test_set.title) == spec.test_set.hash
        is_hidden = spec.listed and not (is_current and recipes.get(_row(spec)) == spec.recipe)
        if is_hidden or record.file not in specs or specs[record.file].setup != spec.setup:
            store.save_again(record, spec)
        if spec.listed and (earlier := before.pop(_row(spec), spec)).recipe != spec.recipe:
            replaced[spec.system].append(earlier)
    for system, (first, *others) in replaced.items():
        where = first.test_set.title + (f" and {len(others)} more" if others else "")
        log.info(
            f"{system} on {where} had runs of other code, data or settings. "
            f"They stay in the store, apart from these. They came from: {first.command}"
        )


def _row(spec: Spec) -> tuple[str, str, str]:
    return spec.test_set.title, spec.test_set.hash, spec.system
