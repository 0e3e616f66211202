import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError
from benchmark.corpus.diacritics import strip_marks
from benchmark.store.results import Store
from support import MEMORY, ROOT, articles, bench, bench_json, made_up, plugin, write_splits


def test_a_saved_model_scores_as_it_did_and_is_keyed_by_its_content(here):
    text = articles(6)
    write_splits(here / "c", train=text[:70], test=text[68:])  # The corpus repeats itself a little.
    (trained,) = benchmark.run("c", seeds=1, save="kept").runs
    (run,) = benchmark.run("c", "kept").runs
    assert 0 < run.f1 == trained.f1 < 1
    assert (run.system, run.uses) == ("kept", ["a saved model", "trained on c"])
    assert benchmark.run("c", Path("kept")).runs[0].cached
    benchmark.run("c", "lookup", save="kept", force=True)
    assert (
        benchmark.run("c", "kept").runs[0].f1 == benchmark.run("c", "lookup").runs[0].f1 != run.f1
    )


def test_sentences_that_it_trained_on_are_refused_however_they_are_spelled(corpus, here):
    benchmark.run(corpus, "lookup", save="kept")
    copy = made_up(60)[7]
    copy = replace(copy, tokens=tuple(strip_marks(token).upper() for token in copy.tokens[:-1]))
    write_splits(here / "other", train=made_up(9, 8), test=[*made_up(9, 9), copy])
    with pytest.raises(BenchError, match="trained on 1 of the 10 test sentences"):
        benchmark.run("other", "kept")
    assert copy.tokens[0].lower() not in Path("kept/parts-1/seen.json").read_text().split('"')
    write_splits(here / "other", test=made_up(9, 9))
    assert benchmark.run("other", "kept").runs[0].f1 == 1


def test_a_refitted_model_is_not_scored_on_its_own_corpus(corpus):
    benchmark.run(corpus, "lookup", save="kept", refit=True)
    assert "--refit" in bench("run", "-d", corpus, "-m", "kept", status=2).stderr


def test_the_corpora_of_transfer_count_as_trained_on(corpus, here):
    write_splits(here / "source", train=articles(2), test=made_up(5, 7))
    write_splits(here / "other", train=made_up(9, 8), test=articles(2))
    benchmark.run(corpus, seeds=1, transfer_from="source", save="kept")
    with pytest.raises(BenchError, match="was trained on"):
        benchmark.run("other", "kept")


def test_an_older_model_is_scored_with_a_warning_that_stays_on_its_row(corpus):
    shutil.copytree(ROOT / "tests/stored/format-1/lookup", "old")
    assert "too old" in bench("run", "-d", corpus, "-m", "old").stderr
    assert "may have trained on this test set" in Path("results/LEADERBOARD.md").read_text("utf-8")


def test_a_saved_plugin_needs_trust_and_its_command_says_so(corpus, here):
    model = plugin(here / "m.py", MEMORY, top="open('ran', 'w')")
    (trained,) = benchmark.run(corpus, model, save="kept", out="first").runs
    Path("ran").unlink()
    with pytest.raises(BenchError, match="--trust-code"):
        benchmark.run(corpus, "kept")
    assert not Path("ran").exists()
    assert benchmark.run(corpus, "kept", trust_code=True).runs[0].f1 == trained.f1
    (record,) = Store("results").records()
    assert bench_json(*shlex.split(record.spec.command)[1:])["runs"][0]["cached"]


def test_map_renames_its_types_once(corpus, caplog):
    swap = {"PER": "LOC", "LOC": "PER"}
    benchmark.run(corpus, "lookup", save="plain")
    benchmark.run(corpus, "lookup", save="swapped", map=swap)
    assert [run.f1 for run in benchmark.run(corpus, "plain,swapped", map=swap).runs] == [1, 1]
    benchmark.run(corpus, "lookup", save="renamed", map="LOC=GPE")
    benchmark.run(corpus, "renamed")
    assert "GPE, LOC, which will count as wrong" in caplog.text


def test_a_folder_never_takes_a_built_in_models_name(corpus):
    benchmark.run(corpus, "lookup", save="crf")
    built_in, saved = benchmark.run(corpus, "crf,crf/", seeds=1).runs
    assert (built_in.system, built_in.train_sentences, saved.train_sentences) == ("crf:CF", 60, 0)
    assert saved.model != "crf"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "character"}, "token-level"),
        ({"settings": {"folder": "corpus"}}, "--set cannot change"),
        ({"save": "again"}, "trained already"),
        ({"train_on": "yoruba-sample"}, "trained already"),
        ({"transfer_from": "yoruba-sample"}, "does not accept"),
        ({"model": "corpus"}, "holds no model"),
        ({"model": "lookup", "trust_code": True}, "names none"),
    ],
)
def test_what_cannot_apply_to_it_is_refused(corpus, options, message):
    benchmark.run(corpus, "lookup", save="kept")
    with pytest.raises(BenchError, match=message):
        benchmark.run(corpus, **{"model": "kept", **options})
