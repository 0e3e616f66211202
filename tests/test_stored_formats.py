"""What a release stored must open in every later one. Never make these files again."""

import shutil

import pytest

import benchmark
from support import ROOT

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
