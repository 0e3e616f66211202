import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.corpus.text.marks import strip_marks
from benchmark.store.results import Store
from support import ROOT, articles, bench, bench_json, copy_plugin, made_up, write, write_splits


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
    model = copy_plugin("tells_of_loading")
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


def test_a_dev_split_that_it_trained_on_is_refused(here):
    write(here / "one.txt", articles(10))
    benchmark.run("one.txt", "lookup", save="kept")
    with pytest.raises(BenchError, match="dev sentences of one"):
        benchmark.run("one.txt", "kept", split="dev")


def test_its_own_dev_split_is_scored_and_one_that_it_trained_on_is_not(corpus, here):
    (trained,) = benchmark.run(corpus, "lookup", save="kept").runs
    assert benchmark.run(corpus, "kept", split="dev").runs[0].f1 == trained.dev_f1
    write_splits(here / corpus, dev=made_up(60)[:20])
    (run,) = benchmark.run(corpus, "kept").runs
    assert (run.f1, run.dev_f1) == (trained.f1, None)


def in_pairs(sentences):
    for first, second in zip(sentences[::2], sentences[1::2], strict=True):
        moved = (Span(s.start + len(first), s.end + len(first), s.type) for s in second.spans)
        yield Sentence(first.tokens + second.tokens, (*first.spans, *moved))


def test_its_sentences_are_refused_when_they_are_joined(corpus, here):
    benchmark.run(corpus, "lookup", save="kept", refit=True)
    write_splits(here / "joined", train=made_up(9, 8), test=list(in_pairs(made_up(60))))
    with pytest.raises(BenchError, match="trained on 30 of the 30"):
        benchmark.run("joined", "kept")


def test_its_sentences_are_refused_when_they_are_cut(here):
    short = made_up(80, 3)
    long = list(in_pairs(list(in_pairs(list(in_pairs(short))))))
    write_splits(here / "c", train=long, test=made_up(9))
    benchmark.run("c", "lookup", save="kept")
    write_splits(here / "cut", train=made_up(9, 8), test=list(in_pairs(list(in_pairs(short)))))
    with pytest.raises(BenchError, match="was trained on"):
        benchmark.run("cut", "kept")


def test_new_text_of_the_same_kind_passes(mirror, here):
    """Hausa news of MasakhaNER 1.0 and Swahili news share names and no sentence."""
    benchmark.run("masakhaner:swa", "lookup", save="kept", refit=True)
    assert benchmark.run("masakhaner:hau", "kept").runs[0].f1 > 0


def test_a_plan_and_an_ensemble_take_a_folder(corpus, here):
    (trained,) = benchmark.run(corpus, "lookup", save="kept").runs
    (planned,) = benchmark.sweep({"datasets": corpus, "models": "kept"}).runs
    (mixed,) = benchmark.run(corpus, "ensemble", settings={"members": "kept"}, seeds=1).runs
    assert planned.f1 == mixed.f1 == trained.f1
    assert "trained on corpus" in mixed.uses


def test_an_ensemble_is_not_tuned_on_what_a_member_trained_on(here):
    write(here / "one.txt", articles(10))
    benchmark.run("one.txt", "lookup", save="kept")
    with pytest.raises(BenchError, match="ensemble is tuned on dev"):
        benchmark.run("one.txt", "ensemble", settings={"members": "kept,crf"})


def test_a_plan_cannot_trust_code_by_itself(corpus):
    benchmark.run(corpus, copy_plugin("memory"), save="kept")
    plan = {"datasets": corpus, "models": "kept"}
    with pytest.raises(BenchError, match="Unknown key 'trust_code'"):
        benchmark.sweep(plan | {"trust_code": True})
    with pytest.raises(BenchError, match="--trust-code"):
        benchmark.sweep(plan)
    assert benchmark.sweep(plan, trust_code=True).runs[0].f1 > 0
