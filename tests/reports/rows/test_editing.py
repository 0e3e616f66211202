"""Renaming and removing rows."""

import shlex

import pytest

import benchmark
from benchmark import BenchError
from benchmark.store.results import Store
from made_up_runs import store_runs
from support import bench, bench_json, made_up, write_splits


def rows(**options):
    return {(r["dataset"], r["system"]): r for r in benchmark.leaderboard(**options).rows}


@pytest.mark.parametrize("ending", ["", ":train-on=source"])
def test_a_renamed_row_keeps_its_runs_and_repeats_under_its_new_name(corpus, here, ending):
    write_splits(here / "source", train=made_up(5, 7), test=made_up(5, 8))
    (run,) = benchmark.run(corpus, "lookup", train_on="source" if ending else None).runs
    bench("leaderboard", "--rename", f"{run.system}=a name=1")
    (row,) = rows().values()
    assert (row["system"], row["f1"]) == (f"a name=1{ending}", run.f1)
    (again,) = bench_json(*shlex.split(row["command"])[1:])["runs"]
    assert (again["system"], again["cached"]) == (row["system"], True)
    assert len(Store("results").files()) == 1


def test_a_rename_never_merges_rows(here, caplog):
    for dataset, system in ("a", "crf:CF"), ("b", "crf:CF"), ("b", "other"):
        store_runs(dataset, system, 0.7)
    before = rows()
    with pytest.raises(BenchError, match="b already has a row 'other'"):
        benchmark.leaderboard(rename="crf=other")
    assert rows() == before
    after = rows(rename={"crf": "other"}, dataset="a")
    assert after.keys() == {("a", "other"), ("b", "crf:CF"), ("b", "other")}
    assert "only if they are one system" in caplog.text
    assert rows(remove="crf").keys() == {("a", "other"), ("b", "other")}


def test_a_renamed_import_takes_more_files(corpus):
    benchmark.import_predictions("corpus/test.txt", dataset=corpus, name="old")
    assert "--name new" in rows(rename="old=new")[corpus, "new"]["command"]
    benchmark.import_predictions("corpus/test.txt", dataset=corpus, name="new", fraction=50)
    assert len(benchmark.table(corpus, systems="new", by="share").rows) == 2


def test_runs_on_dev_alone_follow_their_row(corpus):
    benchmark.run(corpus, "lookup", split="dev")
    benchmark.leaderboard(rename="lookup=mine", dataset=corpus)
    assert benchmark.table(corpus, split="dev").rows[0]["system"] == "mine"
    benchmark.leaderboard(remove="mine")
    assert Store("results").files() == []
