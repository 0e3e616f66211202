"""Code that is not ours changes neither another fit, nor the command that runs it."""

import json
import subprocess
from pathlib import Path

import pytest

import benchmark
from support import articles, bench, command, copy_plugin, example, write


@pytest.mark.parametrize("jobs", [1, 2])
def test_state_of_a_class_does_not_reach_the_next_fold(here, jobs):
    write(here / "news.txt", articles(80, length=1))
    model = copy_plugin("shared_state")
    assert benchmark.run("news.txt", model, folds=4, jobs=jobs).runs[0].f1 == 0


def test_two_plugins_each_get_their_own_neighbour(corpus, here):
    for folder in "ab":
        copy_plugin("noting", here / folder / "m.py")
        (here / folder / "util.py").write_text(f"FOLDER = '{folder}'")
    runs = benchmark.run(corpus, "a/m.py:Neighbour,b/m.py:Neighbour", jobs=1).runs
    assert [run.details["folder"] for run in runs] == ["a", "b"]


@pytest.mark.parametrize("plugin", ["rude_on_import", "rude"])
def test_a_rude_plugin_moves_breaks_and_blocks_nothing(corpus, here, plugin):
    (here / "elsewhere").mkdir()
    words = command("run", "-d", corpus, "-m", copy_plugin(plugin))
    done = subprocess.run([*words, "--json"], capture_output=True, timeout=60)
    assert json.loads(done.stdout)["runs"][0]["f1"] == 0
    assert (here / "results/LEADERBOARD.md").exists()
    assert not any((here / "elsewhere").iterdir())


def test_a_dataset_plugin_is_kept_apart_too(here):
    (here / "elsewhere").mkdir()
    file = example(here, "my_dataset.py")
    file.write_text(file.read_text("utf-8") + "import os; os.chdir('elsewhere')", "utf-8")
    benchmark.run("my_dataset.py:FIELD_NOTES", "lookup")
    assert Path.cwd() == here


def test_any_detail_becomes_strict_json(corpus, here):
    model = copy_plugin("noting:OddDetails")
    for _ in ("trained", "from the store"):
        printed = bench("run", "-d", corpus, "-m", model, "--json").stdout
        details = json.loads(printed, parse_constant=pytest.fail)["runs"][0]["details"]
        assert (details["loss"], details["(1, 2)"], details["best"]) == (None, [None], 0.5)


def test_a_file_that_a_plugin_leaves_open_is_written_out(corpus, here):
    model = copy_plugin("noting:OpenLog")
    benchmark.run(corpus, model)
    assert (here / "log").read_text() == "x"


@pytest.mark.parametrize("together", [True, False])
def test_two_classes_of_one_name_are_two_rows(corpus, here, together):
    models = [copy_plugin("memory", "a.py"), copy_plugin("silent", "b.py")]
    for chosen in [models] if together else models:
        benchmark.run(corpus, chosen)
    with (here / "b.py").open("a") as file:
        file.write("# Edited.")
    benchmark.run(corpus, models[1])
    rows = {row["system"]: row["f1"] > 0 for row in benchmark.leaderboard().rows}
    assert rows == {"Tagger": True, "b.py:Tagger": False}
    assert benchmark.compare("Tagger", "b.py:Tagger", corpus).difference > 0.5


def test_a_class_cannot_take_a_built_in_models_row(corpus, here):
    copy_plugin("false_lookup", "m.py")
    benchmark.run(corpus, "m.py:lookup,lookup")
    assert [row["system"] for row in benchmark.leaderboard().rows] == ["lookup", "m.py:lookup"]


def test_two_objects_of_one_class_are_two_rows(corpus):
    class Constant:
        deterministic = True

        def __init__(self, kind):
            self.kind = kind

        def fit(self, train, dev, context):
            pass

        def predict(self, sentences):
            return [[(1, 2, self.kind)] for _ in sentences]

    benchmark.run(corpus, [Constant("PER"), Constant("LOC")])
    assert {row["system"] for row in benchmark.leaderboard().rows} == {"Constant", "Constant-2"}


def test_a_setting_may_be_longer_than_a_file_name(corpus, here):
    model = copy_plugin("noting:PromptLength")
    (run,) = benchmark.run(corpus, model, settings={"prompt": "~ọ" * 3000}).runs
    assert run.details == {"length": 6000}


def test_two_copies_of_a_plugin_each_read_their_own_files(corpus, here):
    for folder in "ab":
        copy_plugin("noting", here / folder / "m.py")
        (here / folder / "m.py.txt").write_text(folder)
    runs = benchmark.run(corpus, "a/m.py:FileBeside,b/m.py:FileBeside").runs
    assert [run.details["beside"] for run in runs] == ["a", "b"]


def test_a_share_of_unknown_tokens_that_is_nan_does_not_break_the_board(corpus, here):
    board = benchmark.run(corpus, copy_plugin("noting:UnknownShare")).board
    assert "| UnknownShare |" in board.read_text("utf-8")
