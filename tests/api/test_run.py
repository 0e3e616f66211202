import csv
import shlex
from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError
from benchmark.experiments.planning.points import parse_fractions
from benchmark.store.results import Store
from support import bench, bench_json, made_up, scores, write, write_splits


def cached(results):
    return [run.cached for run in results.runs]


def predictions(folder):
    store = Store(folder)
    return {record.spec.key: store.predictions(record) for record in store.records()}


def test_a_curve_is_72_runs_and_repeats_none(here):
    first = benchmark.curve("yoruba-sample", features="WIF,WEF,CF", jobs=1)
    assert cached(first) == [False] * 72
    again = benchmark.curve("yoruba-sample", features="WIF,WEF,CF")
    assert cached(again) == [True] * 72
    assert scores(again) == scores(first)
    assert cached(benchmark.run("yoruba-sample")) == [True] * 3
    assert (here / "results/plots/curve-yoruba-sample.png").read_bytes().startswith(b"\x89PNG")
    assert "(plots/curve-yoruba-sample.png)" in first.board.read_text("utf-8")


@pytest.mark.parametrize(
    "change",
    [
        {"settings": {"epochs": 3}},
        {"features": "CF-affixes"},
        {"diacritics": "strip-tones"},
        {"test_diacritics": "strip-all"},
        {"map": "PER=NAME"},
        {"unit": "character"},
        {"strict": True},
        {"folds": 2},
        {"force": True},
    ],
    ids=str,
)
def test_what_changes_predictions_or_scores_is_run_again(corpus, change):
    benchmark.run(corpus, seeds=1)
    assert cached(benchmark.run(corpus, seeds=1, **change)) == [False]


def test_changed_data_is_run_again_but_another_name_or_format_is_not(corpus, here):
    benchmark.run(corpus, seeds=1)
    (here / "corpus/train.txt").unlink()
    write(here / "corpus/train.jsonl", made_up(60), "jsonl")
    assert cached(benchmark.run(corpus, seeds=1, name="mine", settings={"epochs": 20})) == [True]
    assert {row["system"] for row in benchmark.leaderboard().rows} == {"crf:CF", "mine"}
    write(here / "corpus/train.jsonl", made_up(59), "jsonl")
    assert cached(benchmark.run(corpus, seeds=1)) == [False]


def test_a_row_shows_the_recipe_last_asked_for_and_never_mixes_two(here):
    def row(epochs, seeds):
        results = benchmark.run("yoruba-sample", name="x", settings={"epochs": epochs}, seeds=seeds)
        (found,) = benchmark.leaderboard().rows
        assert found["f1"] == pytest.approx(sum(run.f1 for run in results.runs) / seeds)
        return found["seeds"]

    assert [row(1, 3), row(9, 1), row(1, 3)] == [3, 1, 3]


def test_predictions_do_not_depend_on_jobs_or_the_hash_seed(here):
    arguments = "curve", "-d", "yoruba-sample", "-m", "crf,lookup", "--fractions", "50,100"
    bench(*arguments, "--jobs", 1, "--out", "a", PYTHONHASHSEED="1")
    bench(*arguments, "--jobs", 2, "--out", "b", PYTHONHASHSEED="2")
    assert len(predictions("a")) == 6 + 4
    assert predictions("a") == predictions("b")


def test_a_rows_command_repeats_it(here):
    options = {"folds": 2, "diacritics": "strip-all", "map": "MISC=O", "name": "my system"}
    benchmark.run("yoruba-sample", features="WIF", settings={"rate": 0.1}, seeds=2, **options)
    (row,) = benchmark.leaderboard().rows
    bench(*shlex.split(row["command"])[1:], "--out", "again")
    assert predictions("again") == predictions("results")


def test_folds_pool_one_prediction_for_every_sentence(corpus):
    (run,) = benchmark.run(corpus, "lookup", folds=4).runs
    entities = sum(sum(s.entities.values()) for s in benchmark.check(corpus).splits.values())
    assert sum(score["gold"] for score in run.by_type.values()) == entities
    assert (run.train_sentences, run.f1) == (75, 1)
    assert len(benchmark.curve(corpus, folds=4, fractions="50,100", seeds=2).runs) == 4
    assert benchmark.compare("crf", "lookup", corpus, folds=4).seeds == (2, 1)


def test_stripping_test_alone_hurts_and_stripping_both_does_not(corpus):
    def f1(**options):
        return benchmark.run(corpus, "lookup", **options).runs[0].f1

    assert [f1(), f1(test_diacritics="strip-all"), f1(diacritics="strip-all")] == [1, 0, 1]
    assert len({row["test_hash"] for row in benchmark.leaderboard().rows}) == 1


def test_mending_an_illegal_tag_changes_the_strict_score(corpus, here):
    test = here / corpus / "test.txt"
    legal = test.read_text("utf-8")
    test.write_text(legal.replace("B-", "I-", 1), "utf-8")
    assert benchmark.run(corpus, "lookup", strict=True).runs[0].precision < 1
    test.write_text(legal, "utf-8")
    assert benchmark.run(corpus, "lookup", strict=True).runs[0].precision == 1


def test_without_pos_wef_is_refused_and_cf_says_so(corpus):
    with pytest.raises(BenchError, match="WEF needs POS"):
        benchmark.run(corpus, features="WEF")
    assert benchmark.run(corpus, seeds=1).runs[0].uses == ["without POS"]


def test_one_corpus_in_four_formats_gives_one_score(here):
    datasets = pytest.importorskip("datasets", reason="needs the hub extra")
    from benchmark.corpus.schemes import encode
    from benchmark.options import Options
    from benchmark.registry.datasets import find_source

    sample = find_source("yoruba-sample", Options()).corpus.splits["all"]
    sentences = [replace(sentence, pos=None) for sentence in sample]
    tags = [encode(s.spans, len(s)) for s in sentences]
    with (here / "c.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("sentence", "token", "tag")]
            + [(n, *row) for n, s in enumerate(sentences) for row in zip(s.tokens, tags[n])]  # noqa: B905
        )
    columns = {"tokens": [s.tokens for s in sentences], "ner_tags": tags}
    datasets.Dataset.from_dict(columns).save_to_disk("saved")
    paths = [write(here / "c.conll", sentences), write(here / "c.jsonl", sentences, "jsonl")]
    found = [benchmark.run(p, seeds=1, force=True).runs[0].f1 for p in [*paths, "c.csv", "saved"]]
    assert found == [found[0]] * 4
    assert 0.3 < found[0] < 1


def test_a_dry_run_writes_nothing(corpus, here):
    runs = bench_json("curve", "-d", corpus, "--dry-run", "--seeds", 2)["runs"]
    assert [run["train_sentences"] for run in runs[:3]] == [18, 18, 24]
    assert not (here / "results").exists()


def test_a_subset_without_entities_scores_zero(here):
    bare = [replace(sentence, spans=()) for sentence in made_up(40)]
    write_splits(here / "c", train=bare + made_up(1, 5), test=made_up(5, 1))
    runs = benchmark.curve("c", "crf,crfsuite,lookup", fractions="5", seeds=1, jobs=1).runs
    assert {run.f1 for run in runs} == {0}


def test_replacing_a_row_is_announced(corpus, caplog):
    caplog.set_level("INFO")
    benchmark.run(corpus, "lookup", name="x")
    benchmark.run(corpus, "lookup", name="x")
    assert not caplog.text
    benchmark.curve(corpus, name="x", fractions="50", seeds=1)
    assert "x on corpus had runs of other code, data or settings" in caplog.text


def test_fractions():
    assert parse_fractions("100,30,55%") == parse_fractions([0.3, 0.55, 1]) == [0.3, 0.55, 1]
    for wrong in ("0", "120", "half", "0.5,50", "nan", ""):
        with pytest.raises(BenchError, match="fractions"):
            parse_fractions(wrong)


@pytest.mark.parametrize(("settings", "least"), [({"unmarked": 0}, 0.77), ({}, 0.76)])
def test_yoruba_keeps_its_score(mirror, here, settings, least):
    runs = benchmark.run("yoruba", settings=settings).runs
    assert sum(run.f1 for run in runs) / 3 >= least
    assert runs[0].uses == ["POS from MasakhaPOS"]


def test_predicted_pos_follows_the_changed_text(mirror, here):
    def test_pos(**options):
        path = benchmark.export("yoruba-gv", out=str(len(options)), **options).files["test"]
        return [s.pos for s in benchmark.read_corpus(path).splits["all"]]

    assert test_pos() != test_pos(test_diacritics="strip-all")


def test_a_run_of_an_earlier_release_gets_todays_f1_novel_without_training(here):
    train = made_up(30)
    write_splits(here / "c", train=train, test=[*train[:4], *made_up(9, 1, {"PER": ["Anna"]})])
    benchmark.run("c", "lookup")
    store = Store("results")
    (record,) = store.records()
    store.save_again(replace(record, versions={}, test_in_train=0, novel=None), record.spec)
    assert cached(benchmark.run("c", "lookup")) == [True]
    assert benchmark.leaderboard().rows[0]["f1_novel"] == 0 < record.score().f1
