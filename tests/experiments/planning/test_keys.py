"""A stored run is reused only while all that decided its predictions is unchanged."""

import json
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import benchmark
from benchmark.corpus import splitting
from benchmark.models import catalogue
from support import articles, bench_json, copy_plugin, made_up, write_splits


def cached(results):
    return [run.cached for run in results.runs]


def test_other_subsets_are_run_again(corpus, monkeypatch):
    benchmark.curve(corpus, "lookup", fractions="50,100", seeds=1)
    rank = splitting._rank
    monkeypatch.setattr(splitting, "_rank", lambda salt, text: rank(salt + "x", text))
    assert cached(benchmark.curve(corpus, "lookup", fractions="50,100", seeds=1)) == [False, True]


def test_another_dev_split_of_train_is_run_again(here, monkeypatch):
    write_splits(here / "c", train=made_up(50), test=made_up(9, 1))
    model = copy_plugin("recording:NeedsDev")
    assert cached(benchmark.run("c", model)) + cached(benchmark.run("c", model)) == [False, True]
    monkeypatch.setattr(splitting, "DEV_SHARE", 0.3)
    assert cached(benchmark.run("c", model)) == [False]


def test_the_kind_of_device_counts_where_a_model_can_use_it(corpus, here, monkeypatch):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    models = ["lookup", copy_plugin("silent")]
    benchmark.run(corpus, models, device="cpu")
    assert cached(benchmark.run(corpus, models, device="cuda", dry_run=True)) == [True, False]
    for found in (False, True):
        monkeypatch.setattr(torch.cuda, "is_available", lambda found=found: found)
        monkeypatch.setattr(torch.cuda, "device_count", lambda found=found: int(found))
        assert cached(benchmark.run(corpus, models, dry_run=True)) == [True, not found]


def test_a_new_revision_of_a_hub_model_is_run_again(corpus, here):
    pytest.importorskip("flair", reason="needs the flair extra")
    from tiny_encoders import tiny_tagger

    (folder := here / "files").mkdir()
    tiny_tagger(folder, made_up(60))
    revision = ["a" * 40]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = folder / self.path.rpartition("/")[2]
            content = file.read_bytes() if "/resolve/" in self.path and file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", revision[0])
            self.send_header("ETag", file.name)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(here / "hf")}
        hub |= {"HF_HUB_CACHE": str(here / "hf"), "NO_PROXY": "127.0.0.1", "HF_HUB_OFFLINE": "0"}

        def is_cached(*options):
            words = "run", "-d", corpus, "-m", "hf-tagger", "--set", "model=some/tagger", *options
            return bench_json(*words, **hub)["runs"][0]["cached"]

        assert [is_cached(), is_cached("--dry-run")] == [False, True]
        revision[0] = "b" * 40
        assert not is_cached("--dry-run")
        server.shutdown()


@pytest.mark.parametrize("reading", ["InWorkingFolder", "BesideItself", "WholeFolder"])
def test_a_file_that_a_plugin_opens_itself_counts(corpus, here, reading):
    model = copy_plugin(f"opening_files:{reading}")
    (here / "lists").mkdir()
    (here / "lists/wanted.txt").write_text("PER")
    first = benchmark.run(corpus, model, seeds=2)
    assert cached(benchmark.run(corpus, model, seeds=2)) == [True, True]
    (here / "lists" / ("more.txt" if reading == "WholeFolder" else "wanted.txt")).write_text(
        "PER LOC"
    )
    (second,) = benchmark.run(corpus, model, seeds=1).runs
    assert second.f1 > first.runs[0].f1
    assert [(row["seeds"], row["f1"]) for row in benchmark.leaderboard().rows] == [(1, second.f1)]


def test_what_a_plugin_writes_does_not_count(corpus, here):
    model = copy_plugin("opening_files:OwnLog")
    benchmark.run(corpus, model, jobs=1)
    assert cached(benchmark.run(corpus, model)) == [True] * 3
    assert benchmark.leaderboard().rows[0]["seeds"] == 3


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_class_that_was_edited_but_not_reloaded_is_known_by_its_old_code(
    corpus, here, monkeypatch, jobs
):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edit(plugin):
        copy_plugin(plugin, "edited.py")
        with (here / "edited.py").open("a") as file:
            print("Tagger.deterministic = False", file=file)

    edit("memory")

    def imported():
        monkeypatch.delitem(sys.modules, "edited", raising=False)
        return __import__("edited").Tagger

    old = imported()
    edit("silent")
    assert benchmark.run(corpus, old, seeds=2, jobs=jobs).runs[0].f1 > 0.5
    assert benchmark.run(corpus, imported(), seeds=2, jobs=jobs).runs[0].f1 == 0
    assert cached(benchmark.run(corpus, imported(), seeds=2)) == [True, True]


def test_a_class_that_cannot_be_copied_runs_as_it_is_on_disk(corpus, here, monkeypatch):
    monkeypatch.syspath_prepend(here)
    copy_plugin("locking")
    model = __import__("locking").Tagger
    assert benchmark.run(corpus, model).runs[0].f1 > 0.5
    with (here / "locking.py").open("a") as file:
        print("FINDS_NAMES = False", file=file)
    assert benchmark.run(corpus, model).runs[0].f1 == 0


def test_each_zero_shot_target_has_its_own_details(here):
    for size, name in enumerate("abc", 3):
        kinds = {"PER": [name.upper() * 7], name: [name * 9]}
        write_splits(here / name, train=made_up(9, size, kinds), test=made_up(size, 9, kinds))
    model = copy_plugin("recording:CountsTagged")
    for run, size in zip(benchmark.run("a,b", model, train_on="c").runs, (3, 4), strict=True):
        assert run.details["sentences"] == size
        assert all(f"{run.dataset} " in line for line in run.details["unmatched_types"])


def test_an_export_follows_train_on(corpus, here):
    source = articles(2)
    write_splits(here / "source", train=source, test=made_up(3))
    files = benchmark.export(corpus, train_on="source").files
    assert list(benchmark.read_corpus(files["train"]).splits["all"]) == source
    assert list(benchmark.read_corpus(files["test"]).splits["all"]) == made_up(25, 2)


def test_going_back_to_an_earlier_test_set_makes_it_the_current_one(corpus, here):
    for size in (25, 20, 25):
        write_splits(here / corpus, test=made_up(size, 2))
        board = benchmark.run(corpus, "lookup").board.read_text("utf-8")
        current = board.partition("## corpus\n")[2]
        assert current.partition(" sentences")[0].endswith(f": {size}")


def test_a_saved_model_knows_the_version_of_its_features(corpus, here):
    benchmark.run(corpus, seeds=1, save="model")
    index = json.loads((here / "model/bench-model.json").read_bytes())
    index["versions"]["features"] += "0"
    (here / "model/bench-model.json").write_text(json.dumps(index))
    with pytest.raises(benchmark.BenchError, match="other features"):
        benchmark.tag("model", "Adé dé")


def test_a_plugin_is_run_again_when_a_model_that_it_may_build_on_changes(corpus, monkeypatch):
    model = copy_plugin("silent")
    assert cached(benchmark.run(corpus, model)) + cached(benchmark.run(corpus, model)) == [
        False,
        True,
    ]
    monkeypatch.setattr(catalogue, "CRF", replace(catalogue.CRF, version="next"))
    assert cached(benchmark.run(corpus, model)) == [False]
