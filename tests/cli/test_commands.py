import io
import subprocess
import sys
from contextlib import redirect_stderr

import pytest

import benchmark
from benchmark.cli import output
from support import bench, bench_json

HEAVY = {"torch", "numba", "sklearn", "matplotlib"}


def test_json_has_the_promised_keys(corpus):
    (run,) = bench_json("run", "--dataset", corpus, "--seeds", 1)["runs"]
    promised = "dataset model features fraction seed train_sentences precision recall f1"
    assert {*promised.split(), "train_seconds", "cached"} <= set(run)
    test = f"{corpus}/test.txt"
    assert bench_json("import", test, "--dataset", corpus, "--name", "gold")["runs"][0]["f1"] == 1
    assert {"precision", "recall", "f1", "gold", "predicted", "correct"} <= set(
        bench_json("score", test, test)
    )
    compared = bench_json("compare", "gold", "crf:CF", "--dataset", corpus)
    assert compared["difference"] == pytest.approx(1 - run["f1"])
    assert {"interval", "p_value"} <= set(compared)
    checked = bench_json("check", corpus)
    assert {"test_in_train", "hash"} <= set(checked)
    assert set(checked["splits"]["dev"]) == {"sentences", "tokens", "entities"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run -d yoruab", "Did you mean 'yoruba'"),
        ("run -d masakhaner:yro", "Did you mean 'masakhaner:yor'"),
        ("run -d corpus -m crff", "Did you mean 'crf'"),
        ("run -d corpus -f CFF", "Did you mean 'CF'"),
        ("run -d corpus --set epoch=3", "Did you mean 'epochs'"),
        ("run -d corpus --set epochs=0", "must be from 1"),
        ("run -d corpus --diacritics strip", "strip-all"),
        ("run -d corpus --seeds 0", "--seeds"),
        ("run -d corpus --out bad.txt", "not a writable folder"),
        ("run -d corpus -m lookup --gazetteer bad.txt", "crf, crfsuite"),
        ("run -d missing.csv", "no file or folder"),
        ("run -d bad.txt", "bad.txt:2"),
        ("compare a b -d corpus", "no such table"),
        ("tag corpus", "holds no model"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(corpus, here, arguments, message):
    (here / "bad.txt").write_text("Adé B-PER\nKánòB-LOC\n. O\n", "utf-8")
    done = bench(*arguments.split(), status=2)
    assert message in done.stderr
    assert (len(done.stderr.splitlines()), done.stdout) == (1, "")
    assert not (here / "results").exists()


def python(program, *arguments):
    code = f"import sys, atexit\n{program}\nfrom benchmark.cli import main\nmain()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("arguments", ["--help", "list", "run -d yoruba-sample"])
def test_light_commands_import_nothing_heavy(here, arguments):
    benchmark.run("yoruba-sample")
    done = python(
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr))", *arguments.split()
    )
    assert done.returncode == 0
    assert "click" in done.stderr.split()
    assert HEAVY.isdisjoint(done.stderr.split())


def test_without_torch_the_crf_runs_and_a_neural_model_names_its_extra(corpus):
    no_torch = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
"""
    assert python(no_torch, "run", "-d", corpus).returncode == 0
    done = python(no_torch, "run", "-d", corpus, "-m", "crf,bilstm-crf")
    assert done.returncode == 2
    assert 'pip install ".[neural]"' in done.stderr


def test_a_long_job_says_how_much_is_left(monkeypatch):
    monkeypatch.setattr(output.time, "monotonic", iter([0, 0, 500, 560]).__next__)
    with redirect_stderr(io.StringIO()) as shown, output.progress() as report:
        report(0, 4, 0)
        report(1, 4, 0.25)
        report(2, 4, 0.5)
    monkeypatch.undo()
    assert shown.getvalue() == "2/4 runs, 50%, about 0:02:00 left\n"
