"""Which runs make a row, and what a row may claim."""

import csv
import json
import re
import time
from dataclasses import replace

import pytest

import benchmark
from benchmark.evaluation.scores import Score
from benchmark.reports.rows import board
from benchmark.store.records import WholeRun
from benchmark.store.results import Store
from support import bench, made_up, write, write_splits


def curve(fractions, model, **options):
    """Runs of one name, so that another model is another recipe. Returns F1 by fraction."""
    results = benchmark.curve("corpus", model, fractions=fractions, name="m", seeds=1, **options)
    return {run.fraction: run.f1 for run in results.runs}


def shown_curves():
    """The page's curve table, by line and share, with the recipe's hash cut from names."""
    page = benchmark.leaderboard().path.read_text("utf-8")
    table = page.split("F1 by share of train\n\n")[1].split("\n\n")[0].splitlines()
    header, _, *rows = (line[2:-2].split(" | ") for line in table)
    return {
        name.split(" recipe")[0].replace("(", ""): {r[0]: r[at] for r in rows if r[at] != "–"}
        for at, name in enumerate(header[2:], 2)
    }


def cells(f1_by_fraction):
    return {f"{fraction:.0%}": f"{100 * f1:.2f}" for fraction, f1 in f1_by_fraction.items()}


def exported_points(here):
    with (here / "results/export/curves.csv").open(encoding="utf-8") as file:
        return [(row["system"][:8], float(row["fraction"])) for row in csv.DictReader(file)]


def store_copy(record, spec=None, **changes):
    store = Store("results")
    copy = replace(
        record, spec=replace(record.spec, **spec or {}), stored_at=time.time(), **changes
    )
    store.save(WholeRun(copy, store.evaluations(record), store.predictions(record)))


def test_a_one_point_curve_leaves_the_ranked_row_and_its_curve(corpus, here):
    earlier, newer = curve("5,100", "lookup"), curve("5", "crf")
    assert [(row["system"], row["f1"]) for row in benchmark.leaderboard().rows] == [
        ("m", earlier[1])
    ]
    assert shown_curves() == {"m": cells(earlier), "m newer": cells(newer)}
    assert exported_points(here) == [("m", 0.05), ("m", 1), ("m (newer", 0.05)]
    (svg,) = here.glob("results/export/curve-*.svg")
    assert "newer recipe" in svg.read_text("utf-8")
    benchmark.run(corpus, "lookup")
    assert any("newer recipe" in note for note in benchmark.compare("m", "lookup", corpus).notes)


def test_a_one_point_curve_leaves_a_bundled_baseline(corpus, monkeypatch):
    (baseline,) = curve("100", "lookup", out="public").values()
    monkeypatch.setattr(board, "bundled_store", lambda: Store("public"))
    ours = curve("5", "crf")
    assert [(row["bundled"], row["f1"]) for row in benchmark.leaderboard().rows] == [
        (True, baseline)
    ]
    assert benchmark.compare("m", "m", corpus).f1[0] == baseline
    assert benchmark.compare("m", "m", corpus, fraction=0.05).f1[0] == ours[0.05]


def test_a_later_run_takes_the_row_and_the_curve_stays_outside_the_exports(corpus, here):
    earlier = curve("5,10,100", "lookup")
    (run,) = benchmark.run(corpus, name="m", seeds=1).runs
    found = benchmark.leaderboard()
    assert [(row["f1"], "crf" in row["command"]) for row in found.rows] == [(run.f1, True)]
    assert shown_curves() == {"m earlier": cells(earlier)}
    assert not any("curve" in path.name for path in found.exports)

    later = curve("5,10,100", "crf")
    assert shown_curves() == {"m": cells(later)}


def test_a_row_holds_the_latest_record_of_a_fraction_and_seed(corpus):
    benchmark.run(corpus, "lookup")
    (record,) = Store("results").records()
    store_copy(record, {"key": "0" * 20}, scores={**record.scores, "test": {"PER": Score(4, 4, 1)}})
    assert [(row["seeds"], row["f1"]) for row in benchmark.leaderboard().rows] == [(1, 0.25)]


@pytest.mark.parametrize("latest", [0, 3, 5])
def test_f1_novel_is_only_for_rows_that_left_out_what_the_latest_run_did(here, latest):
    write_splits(here / "leaky", train=made_up(30), test=made_up(4) + made_up(20, 1))
    benchmark.run("leaky", "lookup")
    (record,) = Store("results").records()
    novel = Score(4, 4, 1) if latest else None
    store_copy(record, {"system": "later"}, test_in_train=latest, novel=novel)
    found = benchmark.leaderboard()
    expected = {"later": 0.25 if latest else record.score().f1, "lookup": None}
    assert {row["system"]: row["f1_novel"] for row in found.rows} == expected
    page = found.path.read_text("utf-8")
    assert (f"leaves out the {latest} test" in page) == ("F1 novel" in page) == bool(latest)
    if latest:
        rows = [line.split(" | ") for line in page.splitlines() if line.count(" | ") > 7]
        assert [row[7] for row in rows] == ["F1 novel", "--:", "25.00", "–"]


@pytest.mark.parametrize("with_entities", [1, 19])
def test_too_few_sentences_get_no_interval_dagger_or_verdict(here, with_entities):
    plain = [replace(sentence, spans=()) for sentence in made_up(30, 2)]
    test = made_up(with_entities, 1) + plain[: 2 * (with_entities - 1)]
    write_splits(here / "tiny", train=made_up(8), test=test)
    benchmark.curve("tiny", "lookup,crf", fractions="25,50,75,100", seeds=2, jobs=1)
    benchmark.import_predictions("tiny/test.txt", dataset="tiny", name="gold")
    compared = benchmark.compare("gold", "lookup", "tiny")
    assert (compared.interval, compared.p_value) == (None, None)
    printed = bench("compare", "gold", "lookup", "-d", "tiny").stdout + bench("leaderboard").stdout
    printed += (here / "results/LEADERBOARD.md").read_text("utf-8")
    printed += (here / "results/export/leaderboard.tex").read_text("utf-8")
    assert "too few for an interval" in printed
    for claim in ("p =", "better", "told", "†", "dagger", "| [", "twice the data"):
        assert claim not in printed
    rows = json.loads((here / "results/export/leaderboard.json").read_bytes())["rows"]
    assert {row[key] for row in rows for key in ("f1_low", "f1_high", "ties_with_best")} == {None}


def test_scores_that_never_vary_get_no_interval_dagger_or_verdict(corpus, here):
    write_splits(here / "empty", test=[replace(s, spans=()) for s in made_up(25, 2)])
    for name, folder in (("all", corpus), ("twin", corpus), ("none", "empty")):
        benchmark.import_predictions(f"{folder}/test.txt", dataset=corpus, name=name)
    for other, difference in (("none", 1), ("twin", 0)):
        found = benchmark.compare("all", other, corpus)
        assert (found.difference, found.interval, found.p_value) == (difference, None, None)
    found = benchmark.leaderboard()
    assert [(row["f1_low"], row["ties_with_best"]) for row in found.rows] == [
        (None, True),
        (None, None),
        (None, None),
    ]
    assert "†" not in found.path.read_text("utf-8")


def test_a_curve_is_set_against_a_run_of_an_earlier_command_and_its_forecast_adds_up(here):
    write(here / "other.txt", made_up(60, 5))
    benchmark.run("yoruba-sample", seeds=1)
    options = {"transfer_from": "other.txt", "seeds": 1}
    assert "transfer saves " in str(benchmark.curve("yoruba-sample", fractions="50,100", **options))
    shown = str(benchmark.curve("yoruba-sample", "lookup", seeds=20))
    gain, start, end = map(float, re.search(r"bring (\S+) F1, from (\S+) to (\S+)", shown).groups())
    assert start + gain == pytest.approx(end)
    assert start == pytest.approx(float(re.search(r"100% +\d+ +(\S+)", shown)[1]), abs=0.051)
