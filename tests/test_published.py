"""The published board in `leaderboard/` belongs to today's code."""

import random
import shlex

import pytest

import benchmark
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.runner import Runner
from benchmark.experiments.sweeps.plan_file import read_plan
from benchmark.experiments.sweeps.search import Sweep
from benchmark.options import Options
from benchmark.reports.rows.board import bundled_store, sections_of
from benchmark.store.results import Store
from support import ROOT, bench


def test_it_is_small_and_holds_no_text_or_outside_predictions():
    files = [path for path in ROOT.glob("leaderboard/**/*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 10_000_000
    assert not (ROOT / "leaderboard/corpora").exists()
    store = bundled_store()
    imported = [record for record in store.records() if record.spec.imported]
    assert imported
    assert not any(map(store.predictions, imported))


def test_its_runs_are_those_of_the_bundled_plan(mirror, here):
    pytest.importorskip("flair", reason="needs the flair extra")
    runner = Runner(Options({"device": "cpu"}))
    studies, _ = read_plan("leaderboard", {}, RowNames(runner.store))
    # An encoder's key needs the hub, and depends on the processor.
    tasks = Sweep([study for study in studies if not study.options["encoder"]], runner).tasks()
    specs = (record.spec for record in bundled_store().records())
    published = {spec.key for spec in specs if not spec.imported and "encoder" not in spec.options}
    assert {spec.key for task in tasks for spec in task.specs} == published


def test_random_rows_repeat_from_their_commands(mirror, here):
    bundle = bundled_store()
    rows = [row for section in sections_of(bundle.records(), bundle) for row in section.rows]
    quick = [row for row in rows if row.name in ("lookup", "crf:CF", "mbert")]
    for number, row in enumerate(random.Random(0).sample(quick, 4)):
        bench(*shlex.split(row.spec.command)[1:], "--out", number)
        again = [r for r in Store(str(number)).records() if r.spec.system == row.name]
        assert {r.spec.key: r.predictions_hash for r in again} == {
            r.spec.key: r.predictions_hash for r in row.runs
        }


def test_a_users_model_meets_the_baselines_without_training_them(mirror, here):
    board = benchmark.run("yoruba", "lookup", name="mine").board.read_text("utf-8")
    assert "| bilstm-crf |" in board
    assert benchmark.compare("bilstm-crf", "mine", "yoruba").p_value < 0.001
    assert benchmark.errors("bilstm-crf", "mine", dataset="yoruba")["differences"]["only_a"] > 100
    assert len(Store("results").files()) == 1
