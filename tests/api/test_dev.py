"""Working on dev: `--split dev`, and searches with `--set`."""

import shlex

import pytest

import benchmark
from benchmark import BenchError
from benchmark.store.results import Store
from benchmark.store.setups import short_name
from support import articles, bench, bench_json, copy_plugin, made_up, write, write_splits


def test_a_dev_run_never_touches_test_or_the_board(corpus, here):
    model = copy_plugin("only_dev")
    (run,) = benchmark.run(corpus, model, split="dev").runs
    assert (run.split, run.f1) == ("dev", run.dev_f1)
    assert [set(record.scores) for record in Store("results").records()] == [{"dev"}]
    assert not (here / "results/LEADERBOARD.md").exists()
    assert benchmark.leaderboard().rows == []


def test_a_dev_run_does_not_stand_in_for_a_whole_one(corpus):
    (on_dev,) = benchmark.run(corpus, seeds=1, split="dev").runs
    (whole,) = benchmark.run(corpus, seeds=1).runs
    assert (whole.cached, whole.split, whole.dev_f1) == (False, "test", on_dev.f1)


def test_without_a_dev_split_one_is_taken_from_train(here):
    write(here / "all.txt", articles(5))
    shown = bench("curve", "-d", "all.txt", "--split", "dev", "--fractions", "50,100").stdout
    assert "all.txt, on dev" in shown
    sizes = [benchmark.run("all.txt", "lookup", split=s).runs[0] for s in ("dev", "test")]
    assert [run.train_sentences for run in sizes] == [72, 80]
    with pytest.raises(BenchError, match="--folds"):
        benchmark.run("all.txt", split="dev", folds=2)


def test_a_system_tuned_for_each_dataset_stays_one_row(here):
    for folder, name in [("short", "Adé"), ("long", "Bọ́lá Òjó")]:
        parts = enumerate(("train", "dev", "test"))
        write_splits(here / folder, **{s: made_up(9, seed, {"PER": [name]}) for seed, s in parts})
    model = copy_plugin("choosy")
    found = bench_json("run", "-d", "short,long", "-m", model, "--set", "longest=2,1")
    assert [(run["system"], run["f1"], run["uses"]) for run in found["runs"]] == [
        ("Tagger:longest=1,2", 1, [f"longest={best} chosen on dev"]) for best in (1, 2)
    ]
    assert len(found["search"]) == 4
    rows = benchmark.leaderboard().rows
    assert {row["system"] for row in rows} == {"Tagger:longest=1,2"}
    assert "--set longest=1,2" in rows[0]["command"]
    (again,) = bench_json(*shlex.split(rows[0]["command"])[1:], "--out", "other")["runs"]
    assert (again["system"], again["f1"]) == ("Tagger:longest=1,2", 1)


def test_a_decimal_comma_or_a_text_is_no_search(corpus):
    with pytest.raises(BenchError, match="a comma parts two values"):
        benchmark.run(corpus, settings="rate=0,05")
    results = benchmark.run(corpus, "ensemble", settings="members=crf,lookup", seeds=1)
    assert (len(results.runs), results.search) == (1, [])


def test_a_shortened_name_is_found_by_its_whole_form_too(corpus):
    settings = {"epochs": 2, "rate": 0.25, "dropout": 0.25, "lexical_dropout": 0.25, "unmarked": 0}
    short = benchmark.run(corpus, "crf,lookup", settings=settings, seeds=1).runs[0].system
    whole = "crf:CF:epochs=2:rate=0.25:dropout=0.25:lexical_dropout=0.25:unmarked=0.0"
    assert len(short) < len(whole)
    assert benchmark.compare(whole, "lookup", corpus).a == short


def test_long_names_are_cut_and_stay_apart():
    pieces = ["ensemble", "transfer-from=masakhaner:all,masakhaner2:all"]
    assert short_name(pieces) == ":".join(pieces)
    names = [short_name([*pieces, f"encoder={owner}/xlm-roberta-base"]) for owner in "AB"]
    assert names[0].startswith("ensemble:transfer-from:encoder=xlm-roberta-base~")
    assert names[0] != names[1]
    assert len(short_name([f"setting{number}=1" for number in range(40)])) <= 56
