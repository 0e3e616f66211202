"""Code that is not ours changes neither another fit, nor the command that runs it."""

import json
import subprocess
from pathlib import Path

import pytest

import benchmark
from support import MEMORY, SILENT, articles, bench, command, example, plugin, write

SHARED_STATE = MEMORY.replace("self.known = {s", "self.known |= {s") + "    known = {}\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_state_of_a_class_does_not_reach_the_next_fold(here, jobs):
    write(here / "news.txt", articles(80, length=1))
    model = plugin(here / "m.py", SHARED_STATE)
    assert benchmark.run("news.txt", model, folds=4, jobs=jobs).runs[0].f1 == 0


def test_two_plugins_each_get_their_own_neighbour(corpus, here):
    for folder in "ab":
        noting = "import util; arguments[2].details['folder'] = util.FOLDER"
        plugin(here / folder / "m.py", SILENT + f"# {folder}", fit=noting)
        (here / folder / "util.py").write_text(f"FOLDER = '{folder}'")
    runs = benchmark.run(corpus, "a/m.py:Tagger,b/m.py:Tagger", jobs=1).runs
    assert [run.details["folder"] for run in runs] == ["a", "b"]


@pytest.mark.parametrize("where", ["top", "fit"])
def test_a_rude_plugin_moves_breaks_and_blocks_nothing(corpus, here, where):
    (here / "elsewhere").mkdir()
    rude = (
        "import os, threading, time; os.chdir('elsewhere'); os.write(1, b'noise'); "
        "threading.Thread(target=time.sleep, args=[600]).start()"
    )
    words = command("run", "-d", corpus, "-m", plugin(here / "m.py", SILENT, **{where: rude}))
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
    odd = "{'loss': float('nan'), (1, 2): [float('inf')], 'best': numpy.float32(0.5), 'me': Tagger}"
    model = plugin(
        here / "m.py", SILENT, top="import numpy", fit=f"arguments[2].details.update({odd})"
    )
    for _ in ("trained", "from the store"):
        printed = bench("run", "-d", corpus, "-m", model, "--json").stdout
        details = json.loads(printed, parse_constant=pytest.fail)["runs"][0]["details"]
        assert (details["loss"], details["(1, 2)"], details["best"]) == (None, [None], 0.5)


def test_a_file_that_a_plugin_leaves_open_is_written_out(corpus, here):
    model = plugin(here / "m.py", SILENT, fit="Tagger.log = open('log', 'w'); self.log.write('x')")
    benchmark.run(corpus, model)
    assert (here / "log").read_text() == "x"


@pytest.mark.parametrize("together", [True, False])
def test_two_classes_of_one_name_are_two_rows(corpus, here, together):
    models = [plugin(here / "a.py", MEMORY), plugin(here / "b.py", SILENT)]
    for chosen in [models] if together else models:
        benchmark.run(corpus, chosen)
    benchmark.run(corpus, plugin(here / "b.py", SILENT + "# Edited."))
    rows = {row["system"]: row["f1"] > 0 for row in benchmark.leaderboard().rows}
    assert rows == {"Tagger": True, "b.py:Tagger": False}
    assert benchmark.compare("Tagger", "b.py:Tagger", corpus).difference > 0.5


def test_a_class_cannot_take_a_built_in_models_row(corpus, here):
    plugin(here / "m.py", SILENT + "lookup = Tagger")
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
    source = SILENT + "    def __init__(self, prompt=''): self.prompt = prompt\n"
    model = plugin(here / "m.py", source, fit="arguments[2].details['length'] = len(self.prompt)")
    (run,) = benchmark.run(corpus, model, settings={"prompt": "~ọ" * 3000}).runs
    assert run.details == {"length": 6000}


def test_two_copies_of_a_plugin_each_read_their_own_files(corpus, here):
    reading = "arguments[2].details['beside'] = open(__file__ + '.txt').read()"
    for folder in "ab":
        plugin(here / folder / "m.py", SILENT, fit=reading)
        (here / folder / "m.py.txt").write_text(folder)
    runs = benchmark.run(corpus, "a/m.py:Tagger,b/m.py:Tagger").runs
    assert [run.details["beside"] for run in runs] == ["a", "b"]


def test_a_share_of_unknown_tokens_that_is_nan_does_not_break_the_board(corpus, here):
    source = SILENT + "    resources = ['pretrained encoder']\n"
    noting = "arguments[2].details['unknown_token_share'] = float('nan')"
    board = benchmark.run(corpus, plugin(here / "m.py", source, fit=noting)).board
    assert "| Tagger |" in board.read_text("utf-8")
