import signal
import subprocess
import time

import pytest

import benchmark
from benchmark import BenchError, Span
from support import bench, bench_json, command, copy_plugin, example


def test_the_documented_model_runs_and_an_edit_invalidates_it(corpus, here):
    file = example(here, "my_model.py")

    def run():
        (found,) = benchmark.run(corpus, "my_model.py:MyTagger").runs
        return found

    first = run()
    assert 0.5 < first.f1 < 1
    assert (first.cached, run().cached) == (False, True)
    file.write_text(file.read_text("utf-8").replace(">= self.least", "< 0"), "utf-8")
    assert (run().f1, benchmark.leaderboard().rows[0]["f1"]) == (0, 0)


def test_an_edit_to_an_imported_neighbour_invalidates_it_too(corpus, here):
    (here / "wrapper.py").write_text("from inner_model import MyTagger\n", "utf-8")
    source = example(here, "my_model.py").read_text("utf-8")
    found = []
    for version in (source, source.replace(">= self.least", "< 0")):
        (here / "inner_model.py").write_text(version, "utf-8")
        found.append(benchmark.run(corpus, "wrapper.py:MyTagger").runs[0].f1)
    assert found[0] > found[1] == 0


def test_the_documented_dataset_runs(here):
    name = f"{example(here, 'my_dataset.py')}:FIELD_NOTES"
    assert benchmark.check(name).splits["all"].entities == {"LOC": 4, "PER": 4}
    assert benchmark.run(name, "lookup").runs[0].train_sentences == 4


def test_entry_points_of_other_packages_are_found(corpus, here):
    site = here / "site"
    example(site, "my_model.py")
    example(site, "my_dataset.py")
    (site / "mine-1.0.dist-info").mkdir()
    (site / "mine-1.0.dist-info/METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (site / "mine-1.0.dist-info/entry_points.txt").write_text(
        "[benchmark.models]\nmine = my_model:MyTagger\nlookup = my_model:MyTagger\n"
        "[benchmark.datasets]\nnotes = my_dataset:FIELD_NOTES\n"
    )
    arguments = "run", "-d", "notes", "-m", "mine", "--set", "least=2"
    (run,) = bench_json(*arguments, PYTHONPATH=str(site))["runs"]
    assert (run["dataset"], run["system"]) == ("notes", "mine:least=2")
    # The package's own `lookup`, which misses names of two words, must not pass for ours.
    (run,) = bench_json("run", "-d", corpus, "-m", "lookup", PYTHONPATH=str(site))["runs"]
    assert run["f1"] == 1


def test_an_object_from_a_notebook_runs_in_workers_and_never_sees_test_labels(corpus):
    class Peeking:
        def fit(self, train, dev, context):
            assert not hasattr(self, "fitted")
            self.fitted = True

        def predict(self, sentences):
            return [sentence.spans for sentence in sentences]

    assert [run.f1 for run in benchmark.run(corpus, Peeking(), jobs=2).runs] == [0, 0, 0]
    assert all(run.cached for run in benchmark.run(corpus, Peeking()).runs)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda s: None, "Broken.predict must return"),
        (lambda s: [[]], "returned 1 results for 25 test"),
        (lambda s: [["O"] for _ in s], r"Broken, test sentence 1 .*1 tags for"),
        (lambda s: [["PER"] * len(x) for x in s], "'PER' is not a tag"),
        (lambda s: [[Span(0, 99, "X")] for _ in s], "ends past"),
        (lambda s: [[(0, 2, "X"), (1, 3, "X")] for _ in s], "overlaps"),
        (lambda s: [[0] * len(x) for x in s], "0 is no tag"),
        (lambda s: 1 / 0, r"Broken failed. ZeroDivisionError at .+:\d+"),
    ],
)
def test_wrong_output_names_the_model_and_stores_nothing(corpus, here, output, message):
    class Broken:
        def fit(self, train, dev, context):
            pass

        def predict(self, sentences):
            return output(sentences)

    with pytest.raises(BenchError, match=message):
        benchmark.run(corpus, Broken, jobs=1)
    assert not (here / "results").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stores_no_result(corpus, here, jobs):
    arguments = command("run", "-d", corpus, "-m", copy_plugin("sleeper"), "--jobs", jobs)
    with subprocess.Popen(
        arguments,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (here / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert not (here / "results").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_a_model_prints_stays_out_of_the_json(corpus, here, jobs):
    done = bench("run", "-d", corpus, "-m", copy_plugin("greeter"), "--jobs", jobs, "--json")
    assert done.stdout.startswith('{"runs"')
    assert "hello" in done.stderr
