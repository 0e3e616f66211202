import errno
import os
import random
import subprocess
import sys
import time

import pytest

import benchmark
from benchmark import BenchError
from benchmark.store.results import Store
from support import bench, bench_json, command, made_up, scores, write


def test_a_damaged_record_is_named_skipped_and_run_again(corpus, caplog):
    first = benchmark.run(corpus)
    damaged = Store("results").files()[0]
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert benchmark.leaderboard().rows[0]["seeds"] == 2
    assert damaged.name in caplog.text
    again = benchmark.run(corpus)
    assert sorted(run.cached for run in again.runs) == [False, True, True]
    assert scores(again) == scores(first)


@pytest.mark.parametrize("damage", ["{", "[]", '{"a": 1}', '{"LEADERBOARD.md": ""}', "\0\0"])
def test_a_damaged_list_of_pending_changes_is_named_and_changes_nothing(corpus, here, damage):
    benchmark.run(corpus, "lookup")
    (pending := here / "results/.bench-pending.json").write_text(damage)
    with pytest.raises(BenchError, match=r"\.bench-pending\.json is damaged"):
        benchmark.leaderboard()
    pending.unlink()
    assert len(benchmark.leaderboard().rows) == 1


def test_a_full_disk_is_a_clear_error_and_loses_nothing(corpus, here, monkeypatch):
    benchmark.run(corpus, "lookup")
    before = {path: path.read_bytes() for path in here.rglob("*") if path.is_file()}

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BenchError, match="No space left"):
        benchmark.run(corpus)
    assert {path: path.read_bytes() for path in here.rglob("*") if path.is_file()} == before


def test_two_commands_share_a_folder(corpus, here):
    processes = [
        subprocess.Popen(command("curve", "-d", corpus, "-f", group, "--fractions", "50,100"))
        for group in ("WIF", "CF")
    ]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(list(Store("results").records())) == 12
    assert [path.name for path in here.glob("results/*.md")] == ["LEADERBOARD.md"]
    board = (here / "results/LEADERBOARD.md").read_text("utf-8")
    assert "crf:WIF" in board
    assert "crf:CF" in board


def test_a_killed_curve_resumes_with_the_same_scores_and_repeats_nothing(here):
    arguments = "curve", "-d", "yoruba-sample", "--jobs", 1
    store, chance = Store("results"), random.Random(0)
    finished = {}
    for enough in (1, 7, 15):
        with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL) as process:
            while len(store.files()) < enough and process.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.random() * 0.03)
            process.kill()
        finished = {path: path.read_bytes() for path in store.files()} | finished
    resumed = bench_json(*arguments)["runs"]
    assert sum(run["cached"] for run in resumed) == len(finished) >= 15
    assert all(path.read_bytes() == content for path, content in finished.items())
    undisturbed = benchmark.curve("yoruba-sample", out="other", jobs=1).runs
    assert [run["f1"] for run in resumed] == [run.f1 for run in undisturbed]


def test_files_that_we_did_not_write_are_left_alone(corpus, here):
    names = ["LEADERBOARD.md", "runs/notes.gz", "plots/mine.png", "export/leaderboard.csv"]
    theirs = [here / "results" / name for name in names] + [here / "model/parts-1/names.json"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    for model in ("crf", "lookup"):
        results = benchmark.run(corpus, model, seeds=1, save="model", force=True)
    edited = benchmark.leaderboard().exports[2]
    edited.write_text("mine")
    benchmark.leaderboard(remove="lookup")
    assert {path.read_text() for path in [*theirs, edited]} == {"mine"}
    assert results.board.name == "LEADERBOARD-1.md"
    assert "lookup" not in results.board.read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a file name")
def test_a_file_name_that_is_not_utf8_breaks_nothing(corpus, here):
    name = os.fsdecode(b"caf\xe9.txt")
    write(here / name, made_up(200))
    (here / f"PER-{name}").write_text("Adé\n", "utf-8")
    options = "--seeds", 1, "--gazetteer", f"PER-{name}"
    bench("curve", "-d", name, "--fractions", "50,100", *options)
    bench("run", "-d", name, "--save", "model", "--name", name, *options)
    bench("run", "-d", corpus, "-m", "lookup")
    bench("errors", name, "-d", name)
    bench("tag", "model", stdin="Adé")
    assert {row["dataset"] for row in bench_json("leaderboard")["rows"]} == {
        corpus,
        "caf\\xe9.txt",
    }
