"""The networks with `--transfer-from`."""

import logging

import pytest

import benchmark
from benchmark import Context, Sentence, Span
from benchmark.annotators import transfer
from benchmark.models.neural.catalogue import BILSTM_CRF, IDCNN_CRF
from support import articles, copy_plugin, made_up, write

pytest.importorskip("torch", reason="needs the 'neural' extra")


TRAINED_ON_SOURCES = "sentences of other languages"


@pytest.mark.parametrize("info", [BILSTM_CRF, IDCNN_CRF])
def test_a_network_starts_as_the_one_that_the_sources_trained(build, info, f1):
    sources = made_up(200, 1, {"DATE": ["ọ̀la"], "PER": ["Musa", "Amina Bello"]})
    train = [Sentence(("x", "Y"), (Span(1, 2, "LOC"),)), Sentence(("Zed",), (Span(0, 1, "PER"),))]
    test = made_up(20, 2, {"PER": ["Musa", "Amina Bello"]})

    def score(source_epochs):
        model = build(info, epochs=1, hidden=32, source_epochs=source_epochs)
        model.fit(train, [], Context(device="cpu", other_languages=sources))
        return f1(model, test)

    assert score(0) < 0.5
    assert score(6) > 0.9


def test_all_seeds_and_points_share_one_training_on_the_sources(corpus, here, caplog, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    caplog.set_level(logging.INFO)
    write(here / "source.txt", articles(3))
    options = {"transfer_from": "source.txt", "seeds": 2, "jobs": 1, "device": "cpu"}
    small = {"hidden": 16, "epochs": 3}

    def histories(**more):
        runs = benchmark.curve(corpus, "idcnn-crf", fractions="50,100", **options, **more).runs
        return [run.details["dev_f1_by_epoch"] for run in runs]

    first = histories(settings=small)
    assert histories(settings=small, force=True) == first
    assert caplog.text.count(TRAINED_ON_SOURCES) == 1
    histories(settings=small | {"hidden": 8})
    assert caplog.text.count(TRAINED_ON_SOURCES) == 2


def test_sources_are_capped_and_share_alike(corpus, here, monkeypatch):
    monkeypatch.setattr(transfer, "_TOKENS_TO_LEND", 600)
    for name, count in [("big", 400), ("other", 100), ("small", 5)]:
        sentences = [
            Sentence((f"{name}{n}x" * 3, name), (Span(1, 2, "PER"),)) for n in range(count)
        ]
        write(here / f"{name}.txt", sentences)
    model = copy_plugin("language_reader")
    (run,) = benchmark.run(corpus, model, transfer_from="big.txt,other.txt,small.txt").runs
    assert [run.details["got"].count(name) for name in ("big", "other", "small")] == [195, 100, 5]


def test_a_plugin_keeps_what_it_trained_on_the_sources(corpus, here):
    model = copy_plugin("keeper")
    benchmark.run(corpus, model, jobs=2)
    assert (here / "trainings").read_text() == "x"
    with (here / "keeper.py").open("a") as file:
        file.write("# Edited.")
    benchmark.run(corpus, model, seeds=1)
    assert (here / "trainings").read_text() == "xx"
