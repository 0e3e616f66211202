"""What a release stored must open in every later one. Never make these files again."""

import shutil

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from support import ROOT, made_up, write_splits

STORED = ROOT / "tests/stored/format-1"
ROWS = {"everything": (2, 0.8333), "lookup": (1, 0.5), "outside": (1, 0.0)}


def test_results_open_whole(here):
    shutil.copytree(STORED / "results", "results")
    rows = benchmark.leaderboard().rows
    assert {row["system"]: (row["seeds"], round(row["f1"], 4)) for row in rows} == ROWS
    assert benchmark.compare("everything", "lookup", "corpus").seeds == (2, 1)
    assert benchmark.errors("outside", dataset="corpus")["counts"]["spurious"] == 1


@pytest.mark.parametrize("model", ["crf", "crfsuite", "lookup", "bilstm-crf"])
def test_models_tag_as_they_did(model):
    if model == "bilstm-crf":
        pytest.importorskip("torch", reason="needs the neural extra")
    (tagged,) = benchmark.tag(STORED / model, "ọjà rí Bọ́lá Òjó ní Èkó lọ dé.")
    assert [entity[:3] for entity in tagged.entities] == [(7, 16, "PER"), (20, 23, "LOC")]


def test_a_model_of_format_1_keeps_the_fixed_rules():
    (tagged,) = benchmark.tag(STORED / "lookup", "Adé-Òjó፡Èkó...")
    assert tagged.sentence.tokens == ("Adé-Òjó", "፡", "Èkó", "...")


@pytest.mark.parametrize(
    ("model", "text", "entity"),
    [
        ("crf", "ọjà፡rí Osei-Tutu lọ dé.", (7, 16, "PER", "Osei-Tutu", 0.9986)),
        ("unspaced", "วันนี้สมชายใจดีไปตลาด", (6, 15, "PER", "สมชายใจดี", None)),
    ],
)
def test_models_of_format_2_tag_as_they_did(model, text, entity):
    (found,) = benchmark.load(STORED.with_name("format-2") / model)(text)
    assert found == pytest.approx(entity, abs=0.001)


def test_a_model_of_format_2_knows_what_it_trained_on(here):
    seen = "dé", "ní", "Osei", "-", "Tutu", "lọ", "."
    write_splits(here / "c", train=made_up(5), test=[Sentence(seen, (Span(2, 5, "PER"),))])
    with pytest.raises(BenchError, match="was trained on 1 of"):
        benchmark.run("c", STORED.with_name("format-2") / "crf")
