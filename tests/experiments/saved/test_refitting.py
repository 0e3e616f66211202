"""What each fit of `--save` trains on, and the calibration that comes of it."""

import json
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from support import copy_plugin, made_up, write, write_splits


def named(split, count, share):
    spans = [(Span(0, 1, "PER"),) if n % 10 < 10 * share else () for n in range(count)]
    return [Sentence((f"{split}{n}", "came"), one) for n, one in enumerate(spans)]


@pytest.mark.parametrize(
    ("with_dev", "refit", "fits", "chance"),
    [
        (True, False, [1000], 0.7),
        (True, True, [1000, 1500], 0.7),
        (False, False, [1000, 900], 0.5),
        (False, True, [1000, 900, 1300], 0.5),
    ],
)
def test_confidences_are_calibrated_on_neither_train_nor_test(here, with_dev, refit, fits, chance):
    dev = {"dev": named("dev", 200, 0.7)} if with_dev else {}
    write_splits(here / "c", train=named("train", 1000, 0.5), test=named("test", 300, 0.1), **dev)
    model = copy_plugin("boaster")
    (run,) = benchmark.run("c", model, save="model", refit=refit).runs
    assert list(map(int, Path("fits").read_text().split())) == fits
    assert run.precision == pytest.approx(0.1)
    new, tested = benchmark.tag("model", ["new came", "test5 came"], trust_code=True)
    assert new.entities[0].confidence == pytest.approx(chance, abs=0.02)
    assert bool(tested.entities) != refit


def test_no_fit_is_spent_on_a_model_without_confidences(here):
    write(here / "one.txt", made_up(60))
    model = copy_plugin("saving:CountsFits")
    benchmark.run("one.txt", model, save="model")
    assert Path("fits").read_text() == "x"


def test_a_refitted_model_is_another_model_and_claims_no_score(corpus):
    benchmark.run(corpus, "lookup", save="model", refit=True)
    index = json.loads(Path("model/bench-model.json").read_bytes())
    assert (index["scores"], set(index["scores_before_refit"])) == ({}, {"dev", "test"})
    with pytest.raises(BenchError, match=r"another model.*refitted"):
        benchmark.run(corpus, "lookup", save="model")


def test_folds_may_be_followed_by_a_refit(here):
    write(
        here / "one.txt",
        [*made_up(30, names={"PER": ["Adé"]}), *made_up(30, names={"LOC": ["Èkó"]})],
    )
    with pytest.raises(BenchError, match="Add --refit"):
        benchmark.run("one.txt", folds=2, save="model")
    (run,) = benchmark.run("one.txt", folds=2, seeds=1, save="model", refit=True).runs
    assert run.f1 == 0
    assert [e.type for e in benchmark.load("model")("rí Adé ní Èkó lọ dé.")] == ["PER", "LOC"]


def test_a_refit_that_cannot_work_is_refused(corpus, here):
    with pytest.raises(BenchError, match="--save DIR"):
        benchmark.run(corpus, refit=True)
    with pytest.raises(BenchError, match="--train-on"):
        benchmark.run(corpus, train_on="yoruba-sample", save="model", refit=True)
    assert not (here / "results").exists()


def test_a_model_that_does_not_load_here_is_saved_with_a_warning(corpus, here, caplog):
    model = copy_plugin("saving:NeedsKey")
    benchmark.run(corpus, model, save="model")
    assert "trial of the saved model failed" in caplog.text
    Path("key").touch()
    assert benchmark.load("model", trust_code=True)("Adé dé")
