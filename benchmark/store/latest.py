"""The board shows what was stored last. This makes that the runs that were just asked for."""

from collections.abc import Sequence

from benchmark.problems import log
from benchmark.store.records import Record, Spec
from benchmark.store.results import Store


def make_latest(store: Store, records: Sequence[Record], started: float) -> None:
    """Renew the records that a later test set or recipe hides. The command began at `started`."""
    asked = [record for record in records if record.spec.listed]
    if not asked:
        return
    hashes = {record.spec.test_set.hash for record in asked}
    since = min(record.stored_at for record in asked) - 1
    stored = [record for record in store.records(hashes, since) if record.spec.listed]
    files = {record.file for record in stored}
    test_hashes = {r.spec.test_set.title: r.spec.test_set.hash for r in stored}
    recipes = {_row(r.spec): r.spec.recipe for r in stored}
    before = {_row(r.spec): r.spec for r in stored if r.stored_at < started}
    for record in asked:
        spec = record.spec
        is_current = test_hashes.get(spec.test_set.title) == spec.test_set.hash
        if not (is_current and recipes.get(_row(spec)) == spec.recipe and record.file in files):
            store.save_again(record, spec)
        if (earlier := before.pop(_row(spec), spec)).recipe != spec.recipe:
            log.info(
                f"{spec.system} on {spec.test_set.title} had runs of other code, data or settings. "
                f"They stay in the store, apart from these. They came from: {earlier.command}"
            )


def _row(spec: Spec) -> tuple[str, str, str]:
    return spec.test_set.title, spec.test_set.hash, spec.system
