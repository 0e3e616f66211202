import ast
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import benchmark
from benchmark import BenchError
from benchmark.models.neural.catalogue import FLAIR
from support import ROOT, bench, blocks, command, copy_plugin, example, scores


def plan(here, text):
    (here / "plan.toml").write_text(text, "utf-8")
    return "plan.toml"


def test_only_the_winner_on_dev_enters_the_board(here):
    text = """datasets = ["yoruba-sample"]\nseeds = 2\nfractions = [50, 100]
    [settings]\ncrf.rate = [0.0001, 0.2]\nepochs = 3"""
    results = benchmark.sweep(plan(here, text), jobs=1)
    points = [(trial.get("fraction"), trial.get("seed")) for trial in results.search[::2]]
    assert points == [(0.5, 0), (0.5, 1), (None, None)]
    loser, winner = sorted(results.search[-2:], key=lambda trial: trial["dev_f1"])
    assert (loser["won"], winner["won"]) == (False, True)
    assert {run.system for run in results.runs} == {"crf:CF:epochs=3:rate=0.0001,0.2"}
    (row,) = benchmark.leaderboard().rows
    assert "rate=0.2 chosen on dev" in row["uses"]
    assert all(run.cached for run in benchmark.sweep("plan.toml").runs)


def test_failed_and_crashed_runs_stop_no_others(corpus, here):
    copy_plugin("faulty")
    (here / "bad.txt").write_text("a O\nbB-PER\n")
    text = f"""datasets = ["bad.txt", "{corpus}"]\nseeds = 1\nfeatures = ["WEF", "CF"]
    models = ["faulty.py:Crashes", "lookup", "faulty.py:Raises", "crf"]"""
    found = json.loads(bench("sweep", plan(here, text), "--json", status=1).stdout)
    assert [run["system"] for run in found["runs"]] == ["lookup", "crf:CF"]
    errors = " ".join(failure["error"] for failure in found["failures"])
    assert len(found["failures"]) == 4
    assert all(cause in errors for cause in ("worker died", "no luck", "bad.txt:2", "needs POS"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('datasets = "weibo"\nmodles = "crf"', "Did you mean 'models'"),
        ('datasets = "weibo"\nsettings.epoch = 1', "Did you mean 'epochs'"),
        ('datasets = "weibo"\nseeds = [1, 2]', "whole number"),
        ("datasets = 3", "plan.toml"),
        ("datasets = [", "plan.toml"),
    ],
)
def test_a_mistaken_plan_is_refused_before_any_work(here, text, message):
    with pytest.raises(BenchError, match=message):
        benchmark.sweep(plan(here, text))


def test_the_papers_study_runs_on_ones_own_corpus(here):
    shutil.copy(ROOT / "adapters/data/yoruba-sample.tsv", "mine.tsv")
    results = benchmark.sweep("yoruba-paper", data_dir="mine.tsv", seeds=2)
    assert len(results.runs) == 2 * 3 * 8
    report = results.report.read_text("utf-8")
    assert all(part in report for part in ("76.27", "own:yoruba@mine.tsv", "of 2", "| MISC |"))
    assert benchmark.leaderboard().rows == []


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, in a folder without the study's files.

    The first worker stalls in the plug-in, and says so in the file that is returned.
    """
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    folder = tmp_path_factory.mktemp("cluster")
    file, processes = folder / "scheduler.json", []

    def start(*arguments, **environment):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        words = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", str(file)]
        environment = {**os.environ, "BENCH_CACHE": str(folder / "cache"), **environment}
        processes.append(subprocess.Popen(words, cwd=folder, env=environment))

    try:
        start("scheduler", "--port", "0")
        start("worker", "--nthreads", "1", "--no-nanny", VICTIM=str(folder / "stalled"))
        start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[1], folder / "stalled"
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_scores_even_if_a_worker_is_killed(corpus, here, cluster):
    address, victim, stalled = cluster
    example(here, "my_model.py")
    copy_plugin("pausing")
    (here / "note.txt").write_text("xx")
    text = f"""datasets = ["{corpus}", "yoruba-sample"]\nmodels = ["pausing.py:Pausing", "crf"]
    fractions = [50, 100]\nsettings.note = "note.txt" """
    with ThreadPoolExecutor() as background:
        remote = background.submit(benchmark.sweep, plan(here, text), cluster=address, out="far")
        while not stalled.exists() and not remote.done():
            time.sleep(0.05)
        victim.send_signal(signal.SIGKILL)
        results = remote.result(timeout=120)
    assert stalled.exists()
    assert (len(results.runs), results.failures) == (24, [])
    assert scores(results) == scores(benchmark.sweep("plan.toml"))


def test_a_run_says_so_when_its_workers_are_gone(corpus, here, cluster):
    from distributed import Client

    address, _, stalled = cluster
    copy_plugin("stalling", "m.py")
    words = command("run", "-d", corpus, "-m", "m.py:Tagger", "--cluster", address)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not stalled.with_name("began").exists() and process.poll() is None:
                time.sleep(0.05)
            with Client(address) as client:
                for worker in client.run(os.getpid).values():
                    os.kill(worker, signal.SIGKILL)
            assert select.select([process.stderr], [], [], 30)[0]
            assert "no workers" in process.stderr.readline()
        finally:
            process.kill()


def test_the_documented_cluster_recipes_use_every_core_and_replace_workers():
    jobqueue = pytest.importorskip("dask_jobqueue", reason="needs the cluster extra")
    shell, script = (
        b.text for b in blocks(ROOT / "docs/studies.md") if b.note == "needs a cluster"
    )
    assert "--nworkers -1" in shell
    recipe = ast.parse(script).body[-1]
    options = {k.arg: ast.literal_eval(k.value) for k in recipe.items[0].context_expr.keywords}
    job = jobqueue.slurm.SLURMJob("tcp://127.0.0.1:1", name="job", **options)
    assert "--nthreads 1 " in job.job_script()
    assert "--lifetime " in job.job_script()
    assert 0.95 * job.worker_memory / job.worker_processes > 1e9 * FLAIR.memory_gb
    assert ".adapt(" in script
