"""A suite is summed up wherever it is shown, and a curve may start at no labelled sentence."""

import shlex
from statistics import fmean

import pytest

import benchmark
from benchmark import BenchError
from benchmark.adapters.world import WORLD
from benchmark.reports.pages.overview import Overview
from benchmark.store.results import Store
from made_up_runs import store_runs
from support import bench, made_up, write_splits

# Eight in Latin letters, two in Devanagari, and two in scripts of their own.
LANGUAGES = "afr bam dan eus ewe fin hau yor hin nep tha amh".split()  # noqa: SIM905
PART = f"world:{'+'.join(LANGUAGES)}"


@pytest.fixture
def suite(here):
    """`good` has 80 in Latin letters and 50 elsewhere, and half of that at 0. `flat` has 60."""
    for language in LANGUAGES:
        name, script = f"world:{language}", WORLD.members[language].script
        f1 = 0.8 if script == "Latn" else 0.5
        store_runs(name, "good", f1, (0.0, 0.2, 1.0), seeds=1, script=script)
        store_runs(name, "flat", 0.6, seeds=1, script=script)


def overview(system):
    store = Store("results")
    return Overview([run for run in store.records() if run.spec.system == system], store)


def test_a_suite_has_a_mean_means_by_script_and_its_weakest_datasets(suite):
    (found,) = overview("good").suites()
    none, _, whole = found.as_dicts()
    assert (none["train_sentences"], none["f1"]) == (0, pytest.approx(0.35))
    assert whole["f1_low"] < whole["f1"] == pytest.approx((8 * 0.8 + 4 * 0.5) / 12)
    others = dict.fromkeys(["non-Latn", "Deva", "Ethi", "Thai"], 0.5)
    assert whole["by_script"] == pytest.approx({"Latn": 0.8, **others})
    assert whole["is_part"]
    assert [one["difference"] for one in whole["weakest"]] == pytest.approx([-0.1] * 4 + [0.2])

    (curve,) = overview("good").blocks()
    assert curve.header == ["Sentences", "0", "300", "1500"]
    assert sum("labels of" in note for note in curve.notes) == 1
    assert any("a part of world, 12 of its 53" in note for note in curve.notes)
    headline, _, behind = overview("flat").blocks()
    assert headline.rows[0][:2] == ["flat", "60.00"]
    assert behind.rows[0][3:] == ["good", "-20.0"]


def test_the_board_has_one_figure_for_a_suite_and_no_mean_of_an_incomplete_row(suite, here):
    store_runs("world:hin", "partial", 0.9, seeds=1, script="Deva")
    board = benchmark.leaderboard()
    assert [path.name for path in here.glob("results/plots/*")] == ["suite-world.png"]
    assert [path.name for path in board.exports if path.suffix == ".pdf"] == ["suite-world.pdf"]
    for page in board.path, here / "results/families/world.md":
        assert "suite-world.png" in page.read_text("utf-8")
        assert "No mean: partial ran on 1 of the 12 datasets." in page.read_text("utf-8")
    assert len(board.blocks()) == 2


def test_compare_table_and_plot_go_by_script(suite):
    comparison = benchmark.compare("good", "flat", PART)
    assert [one.difference for one in comparison.scripts] == pytest.approx([0.2] + [-0.1] * 4)
    assert "B is ahead on 4 dataset(s)" in repr(comparison)
    assert len(comparison.datasets) == len(LANGUAGES)
    assert benchmark.compare("good", "good", PART, fraction=0).f1[0] == pytest.approx(0.35)
    with pytest.raises(BenchError, match=r"flat has no .* bench curve .*--sizes 0"):
        benchmark.compare("good", "flat", PART, fraction=0)

    columns = ["System", "Latn", "non-Latn", "Deva", "Ethi", "Thai", "Mean", "95% CI"]
    assert list(benchmark.table(PART).table.header) == columns
    assert "hin" in benchmark.table(PART, by="dataset").table.header
    assert list(benchmark.table(PART, by="share").table.header) == ["System", "0", "300", "All"]

    at_zero = {row["dataset"]: row["score"] for row in benchmark.plot(PART).rows if not row["x"]}
    assert at_zero == pytest.approx({"All (12)": 0.35, "Latin (8)": 0.4, "Not Latin (4)": 0.25})


def test_a_forecast_leaves_out_the_point_at_zero(here):
    fractions = (0.2, 0.4, 0.6, 0.8, 1.0)
    forecasts = []
    for dataset, points in ("with", (0.0, *fractions)), ("without", fractions):
        store_runs(dataset, "a", 0.7, points)
        rows = benchmark.plot(dataset, format="png").rows
        forecasts.append([row["score"] for row in rows if row["kind"] == "forecast"])
    assert forecasts[0]
    assert forecasts[0] == pytest.approx(forecasts[1])


def test_the_command_of_a_run_without_labels_repeats_it(corpus, here):
    write_splits(here / "other", train=made_up(40, 11), test=made_up(9, 12))
    results = benchmark.curve(corpus, transfer_from="other", sizes="0", seeds=1)
    assert results.blocks()[0].rows[0][:2] == ["0%", "0"]
    (record,) = Store("results").records()
    bench(*shlex.split(record.spec.command)[1:], "--out", "again")
    assert [run.spec.key for run in Store("again").records()] == [record.spec.key]


@pytest.mark.parametrize("split", ["test", "dev"])
def test_a_run_on_a_part_of_the_suite_gives_its_summary(mirror, here, split):
    results = benchmark.run("world:hin+nep+tha+yor", "lookup", seeds=1, split=split)
    (summary,) = results.as_dict()["summary"]
    assert summary["f1"] == pytest.approx(fmean(run.f1 for run in results.runs))
    assert summary["by_script"]["Thai"] == results.runs[2].f1
    assert summary["weakest"][0]["f1"] == min(run.f1 for run in results.runs)
    assert "world, 4 of 53 datasets" in results.blocks()[0].title
