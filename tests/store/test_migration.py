"""Records that were stored without a setup."""

import shlex
from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError
from benchmark.reports.rows.board import bundled_store
from benchmark.store.migration import setup_of
from benchmark.store.results import Store
from support import bench_json, copy_plugin, made_up, write_splits


def without_setup(record):
    return replace(record, spec=replace(record.spec, setup=None))


def forget_setups():
    store = Store("results")
    for record in store.records():
        store.save_again(record, without_setup(record).spec)


def test_every_bundled_name_and_command_is_printed_again_from_its_setup():
    records = bundled_store().records()
    assert records
    for record in records:
        setup = setup_of(without_setup(record))
        assert (setup.system.name, setup.command()) == (record.spec.system, record.spec.command)


@pytest.mark.parametrize(
    "options",
    [
        {"settings": ["epochs=1,2", "rate=0.2"], "seeds": 1},
        {"name": "a b", "folds": 2, "strict": True, "pos": "none", "map": "LOC=O"},
        {"name": "x", "train_on": "yoruba-sample", "model": "lookup"},
        {"dataset": "yoruba", "data_dir": "corpus", "features": "WIF", "diacritics": "strip-all"},
    ],
    ids=str,
)
def test_the_derived_setup_is_the_stored_one_but_for_its_contents(corpus, options):
    benchmark.run(**{"dataset": corpus, **options})
    for record in Store("results").records():
        stored, derived = record.spec.setup, setup_of(without_setup(record))
        assert derived.system.differs_from(stored.system) is None
        assert derived.system.name == record.spec.system
        assert (derived.dataset, derived.command()) == (stored.dataset, record.spec.command)


def test_unknown_code_is_not_averaged_with_known_and_a_rerun_trains_nothing(corpus, here):
    write_splits(here / "b", train=made_up(40, 10), test=made_up(25, 11))
    model = copy_plugin("memory")
    benchmark.run("corpus,b", model)
    forget_setups()
    assert "kept no hash of its code" in benchmark.table("corpus,b").text
    benchmark.run("b", model)
    with pytest.raises(BenchError, match="stored no hash of its code") as refused:
        benchmark.table("corpus,b")
    (run,) = bench_json(*shlex.split(str(refused.value).partition("Run: bench")[2]))["runs"]
    assert (run["dataset"], run["cached"]) == (corpus, True)
    assert "no hash" not in benchmark.table("corpus,b").text


def test_a_new_run_of_a_built_in_model_shares_a_mean_with_bundled_ones(mirror, here):
    def mean():
        return benchmark.table("masakhaner:all", systems="lookup,crf").rows[10]["score"]

    bundled = mean()
    benchmark.run("masakhaner:luo", "lookup")
    benchmark.run("masakhaner:luo", seeds=1)
    assert mean() == bundled
