"""A mean covers different corpora, each once, and superseded tables count nowhere."""

import json
import shutil

import pytest

import benchmark
from benchmark.reports.rows.board import load_board
from benchmark.store.results import Store
from support import NAMES, made_up, write, write_splits

STRANGERS = {"PER": [*NAMES["PER"], "Kofi", "Ama"], "LOC": [*NAMES["LOC"], "Kumasi"]}


def own_corpus(folder, seed):
    return write_splits(folder, train=made_up(40, seed), test=made_up(25, seed + 1, STRANGERS))


def summary(out="results"):
    """The cells of the board's one summary, by column, or None."""
    page = benchmark.leaderboard(out).path.read_text("utf-8")
    if "## F1 across" not in page:
        return None
    assert page.count("## F1 across") == 1
    header, _, row = page.split("## F1 across")[1].splitlines()[2:5]
    return dict(zip(header[2:-2].split(" | "), row[2:-2].split(" | "), strict=True))


def lookup_f1(dataset, **options):
    return benchmark.run(dataset, "lookup", **options).runs[0].f1


def test_protocols_and_versions_of_one_file_have_no_mean(here):
    write(here / "twi.conll", made_up(200))
    lookup_f1("twi.conll")
    write(here / "twi.conll", made_up(260))
    for options in ({}, {"folds": 3}, {"strict": True}, {"map": "PER=NAME"}):
        lookup_f1("twi.conll", **options)
    assert summary() is None


def test_a_mean_takes_each_corpus_once_by_its_usual_table(here):
    own_corpus(here / "a", 0)
    lookup_f1("a")
    own_corpus(here / "a", 10)
    own_corpus(here / "b", 20)
    first, second = lookup_f1("a"), lookup_f1("b")
    lookup_f1("a", folds=3)
    found = summary()
    assert list(found) == ["System", "a", "b", "Mean", "95% interval"]
    assert found["Mean"] == f"{50 * (first + second):.2f}"
    assert "leaves out: a (folds=3)." in (here / "results/LEADERBOARD.md").read_text("utf-8")


@pytest.mark.parametrize("options", [{}, {"folds": 3}, {"map": "PER=NAME"}, {"unit": "character"}])
def test_one_corpus_under_two_names_has_no_mean(here, options):
    shutil.copytree(own_corpus(here / "a", 0), "copy")
    lookup_f1("a")
    lookup_f1("copy", **options)
    lookup_f1("ynner", data_dir="a")
    assert summary() is None


def test_a_corpus_that_grew_under_another_name_has_no_mean(here):
    lookup_f1(write(here / "v1.conll", made_up(150)))
    lookup_f1(write(here / "v2.conll", made_up(500)))
    assert summary() is None


def test_a_board_without_text_still_knows_a_corpus_with_renamed_types(here):
    shutil.copytree(own_corpus(here / "a", 0), "copy")
    lookup_f1("a")
    lookup_f1("copy", map="PER=NAME")
    lookup_f1(own_corpus(here / "b", 20))
    shutil.rmtree("results/corpora")
    assert list(summary()) == ["System", "a", "b", "Mean", "95% interval"]


def test_yoruba_is_masakhaner_yor(mirror, here):
    lookup_f1("yoruba")
    lookup_f1("masakhaner:yor", folds=2)
    assert summary() is None
    lookup_f1("yoruba-gv")
    assert list(summary()) == ["System", "yoruba", "yoruba-gv", "Mean", "95% interval"]


def test_a_superseded_table_is_on_the_board_and_nowhere_else(here):
    own_corpus(here / "source", 20)
    own_corpus(here / "a", 0)
    benchmark.curve("a", "lookup", fractions="50,100", seeds=1, name="old")
    lookup_f1("a", train_on="source", name="old")
    own_corpus(here / "a", 10)
    f1 = lookup_f1("a")
    board = benchmark.leaderboard()
    assert [(row["dataset"], row["f1"]) for row in board.rows] == [("a", f1)]
    assert {path.stem for path in board.exports} == {"leaderboard", "datasets"}
    assert not any("earlier" in path.read_text("utf-8") for path in board.exports)
    assert json.loads((here / "results/export/leaderboard.json").read_bytes())["rows"] == board.rows
    page = board.path.read_text("utf-8")
    assert "Zero-shot" not in page
    assert "Superseded" in page.split("earlier test set")[1]
    assert "| old |" in page


def test_the_latest_record_says_which_test_set_is_current(here):
    own_corpus(here / "a", 0)
    lookup_f1("a")
    store = Store("results")
    (first,) = store.records()
    own_corpus(here / "a", 10)
    lookup_f1("a")
    store.save_again(first, first.spec)
    now, earlier = load_board(store)
    assert (now.test_set, now.superseded, earlier.superseded) == (first.spec.test_set, False, True)
