"""`compare` and `errors`, and finding the rows that they are given."""

import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.reports.rows.names import pairs_of, spellings_of, split_systems
from support import articles, made_up, write, write_splits

STRANGER = Sentence(("rí", "<b>", "Kofi", "ní", "Èkó"), (Span(2, 3, "PER"), Span(4, 5, "LOC")))


def test_names_are_read_against_the_known_ones():
    known = spellings_of(["crf:CF", "crf:CF:a=1,2", "crf:CF+x", "m:CF", "m", "m:CFG", "2", "m,2"])
    assert [known[name] for name in ("crf", "crf+x", "m")] == ["crf:CF", "crf:CF+x", "m"]
    assert "mG" not in known
    assert split_systems("crf:a=1,2,2", known) == ["crf:a=1,2", "2"]
    assert split_systems(["m,2", "m", "2"], known) == ["m,2", "m", "2"]
    with pytest.raises(BenchError, match="two ways"):
        split_systems("m,2,crf", known)
    assert pairs_of("crf:a=1,2=b=c", known, "", "") == {"crf:CF:a=1,2": "b=c"}


def test_one_test_set_is_compared_whatever_was_trained_on(corpus, here):
    write_splits(here / "small", train=made_up(2), test=made_up(25, 2))
    f1 = {run.dataset: run.f1 for run in benchmark.run("corpus,small", "lookup").runs}
    benchmark.run(corpus, "lookup", train_on="small")
    benchmark.run("small", "lookup", name="mine")
    for other in ("lookup@small", "mine", "lookup:train-on=small"):
        found = benchmark.compare("lookup", other, corpus)
        assert found.f1 == (f1["corpus"], f1["small"])
        assert found.p_value < 0.05
    assert "mine ran on different train or dev data, of small." in repr(
        benchmark.compare("lookup", "mine", corpus)
    )
    with pytest.raises(BenchError, match="SYSTEM@"):
        benchmark.compare("lookup", "lookup", "corpus,small")
    write_splits(here / "third", train=made_up(5), test=made_up(25, 2))
    benchmark.run("third", "lookup", name="mine")
    with pytest.raises(BenchError, match="mine@small; mine@third"):
        benchmark.compare("lookup", "mine", corpus)


def test_runs_on_dev_alone_are_found_with_split_dev(here):
    write(here / "all.txt", articles(12))
    (run,) = benchmark.run("all.txt", "lookup", split="dev").runs
    benchmark.curve("all.txt", "lookup", name="curve", fractions="50,100", split="dev", seeds=1)
    assert benchmark.compare("lookup", "curve", "all.txt", split="dev").f1 == (run.f1, run.f1)
    assert benchmark.table("all.txt", split="dev").rows[-1]["score"] == run.f1
    assert benchmark.plot("all.txt", split="dev", format="svg").figure.y_title == "Dev F1"
    lines = (here / "all.txt").read_text("utf-8").split("\n")
    rows = benchmark.errors("lookup", dataset="all.txt", split="dev").rows
    assert rows
    assert all(lines[row["line"] - 1].split()[0] == row["gold"] for row in rows)
    with pytest.raises(BenchError, match=r"Run: bench run --dataset all\.txt$"):
        benchmark.compare("lookup", "curve", "all.txt")


def test_rows_with_different_dev_sets_are_refused(corpus, here):
    benchmark.run(corpus, "lookup")
    write_splits(here / corpus, train=made_up(5))
    benchmark.run(corpus, "lookup", name="less")
    assert benchmark.compare("lookup", "less", corpus, split="dev").difference > 0
    write_splits(here / corpus, dev=made_up(15, 9))
    benchmark.run(corpus, "lookup", name="other")
    with pytest.raises(BenchError, match="different train or dev"):
        benchmark.compare("lookup", "other", corpus, split="dev")


def test_every_mistake_is_on_the_page_with_its_line(corpus, here):
    other = replace(STRANGER, tokens=("rí", "a", "Ama", "ní", "Èkó"))
    write_splits(here / corpus, test=[STRANGER, *made_up(20, 2), STRANGER, other])
    benchmark.run(corpus, "lookup")
    benchmark.import_predictions("corpus/test.txt", dataset=corpus, name="<gold>")
    found = benchmark.errors("lookup", "<gold>", dataset=corpus, top=1)
    lines = (here / "corpus/test.txt").read_text("utf-8").split("\n")
    places = [f"corpus/test.txt:{n}" for n, line in enumerate(lines, 1) if line[:4] == "Kofi"]
    (commonest,) = found["commonest"]
    assert [one["place"] for one in commonest["occurrences"]] == places
    assert places[0] in repr(found)
    assert [row["gold"] for row in found.rows] == ["Kofi", "Kofi", "Ama"]
    page = Path(found["page"]).read_text("utf-8")
    assert re.findall('<mark class="gold">(\\w+)', page) == ["Kofi", "Kofi", "Ama"] * 2
    assert all(page.count(f">{place}<") == 2 for place in places)
    assert "<b>" not in page
    assert html.escape("<gold>") in page
    assert (here / "results/errors/.gitignore").exists()

    write_splits(here / corpus, test=[*made_up(20, 2), STRANGER])
    changed = benchmark.errors("lookup", dataset=corpus)
    assert {row["place"] for row in changed.rows} == {None}
    assert "has changed since" in repr(changed)
    (here / corpus).rename("moved")
    assert "cannot be read" in repr(benchmark.errors("lookup", dataset=corpus))


def test_places_hold_in_folds_and_in_a_users_copy(here):
    write(here / "all.txt", articles(10))
    lines = (here / "all.txt").read_text("utf-8").split("\n")
    benchmark.run("all.txt", "lookup", folds=2)
    benchmark.run("ynner", "lookup", data_dir="all.txt", unit="token")
    for dataset in ("all.txt", "own:ynner@all.txt"):
        rows = benchmark.errors("lookup", dataset=dataset).rows
        assert {lines[row["line"] - 1].split()[0] == row["gold"] for row in rows} == {True}
