"""What a reader must know to trust a number stands beside it, wherever it is printed."""

import csv
import re
from pathlib import Path

import benchmark
from made_up_runs import store_runs
from support import made_up, write_splits

CURVE = (0.2, 0.4, 0.6, 0.8, 1.0)


def exported(name):
    benchmark.leaderboard()
    return Path("results/export", name).read_text("utf-8")


def captions(dataset):
    """As `compare`, `table`, `plot` and the LaTeX export give them."""
    return [
        repr(benchmark.compare("mine", "lookup", dataset)),
        benchmark.table(dataset).as_dict()["caption"],
        " ".join(benchmark.plot(dataset).notes),
        exported("leaderboard.tex").replace("{}", ""),
    ]


def test_a_name_does_not_hide_that_the_test_text_was_changed(corpus):
    benchmark.run(corpus, "lookup")
    options = {"name": "mine", "test_diacritics": "strip-all", "fractions": "50,100", "seeds": 1}
    results = benchmark.curve(corpus, "lookup", **options)
    page = results.board.read_text("utf-8")
    for text in (repr(results), page, exported("leaderboard.csv"), *captions(corpus)):
        assert "other marks (--test-diacritics strip-all)" in text


def test_what_a_row_used_stands_beside_it(corpus, here):
    (here / "PER.txt").write_text("Adé\n", "utf-8")
    benchmark.run(corpus, "lookup")
    options = {"name": "mine", "gazetteer": "PER.txt", "seeds": 1}
    shown = [
        repr(benchmark.run(corpus, split="dev", **options)),
        repr(benchmark.curve(corpus, fractions="50", **options)),
        repr(benchmark.run(corpus, **options)),
    ]
    for text in (*shown, exported("leaderboard.csv"), exported("curves.csv"), *captions(corpus)):
        assert "name lists: PER.txt" in text


def test_a_long_caveat_that_differs_by_dataset_is_shown_whole(here):
    for folder, seed, name in ("a", 0, "Kofi"), ("b", 10, "Ama"):
        test = made_up(25, seed + 1, {"PER": [name]})
        write_splits(here / folder, train=made_up(40, seed), test=test)
    (here / "PER.txt").write_text("Kofi\n", "utf-8")
    results = benchmark.run("a,b", gazetteer="PER.txt", seeds=1)
    on_a, on_b = (run.uses for run in results.runs)
    (caveat,) = set(on_a) - set(on_b)
    assert f"{caveat} (a)" in benchmark.table("a,b").as_dict()["caption"]
    assert caveat in repr(results)
    assert caveat in exported("leaderboard.csv")


def test_test_sentences_that_are_in_train_stand_beside_the_score(here):
    """`lookup` finds the names of the four repeated sentences, and none of the strangers."""
    strangers = made_up(20, 1, {"PER": ["Kofi"]})
    write_splits(here / "leaky", train=made_up(30), test=made_up(4) + strangers)
    benchmark.curve("leaky", "lookup", name="mine", fractions="50,100", seeds=1)
    results = benchmark.run("leaky", "lookup")
    for text in (repr(results), *captions("leaky")):
        assert re.search(r"4 test sentence\(s\) are also in train. F1 without them: \w+ 0\.0", text)
    assert results.runs[0].f1 > results.runs[0].f1_novel == 0
    row = next(csv.DictReader(exported("leaderboard.csv").splitlines()))
    assert (row["test_in_train"], row["f1_novel"]) == ("4", "0.0")


def test_a_corpus_that_was_learnt_from_is_cited(mirror, corpus):
    benchmark.run(corpus, transfer_from="masakhaner:luo", seeds=1)
    benchmark.run(corpus, "lookup")
    assert "MasakhaNER" in exported("datasets.bib").replace("{", "").replace("}", "")


def test_a_caption_of_one_seed_claims_no_seeds(here):
    for system in ("a", "b"):
        store_runs("c", system, 0.7, CURVE, seeds=1)
    assert "covers test sentences." in benchmark.table("c").text
    assert "paired test over sentences;" in benchmark.table("c", baseline="a").text
    assert "span the seeds" not in repr(benchmark.plot("c"))
    assert "over seeds" not in exported("leaderboard.tex")


def test_a_lucky_last_point_forecasts_no_loss_and_the_band_has_width(here):
    store_runs("c", "mine", 0.7, [n / 20 for n in range(2, 21)], lucky=1)
    page = benchmark.leaderboard().path.read_text("utf-8")
    assert float(re.search(r"would bring (\S+) F1", page)[1]) > 0
    rows = benchmark.plot("c").rows
    last = [row for row in rows if row["kind"] == "measured"][-1]
    band = [row for row in rows if row["kind"] == "forecast"]
    assert (band[0]["x"], band[0]["score"]) == (last["x"], last["score"])
    assert all(row["high"] - row["low"] > 0.005 for row in band)


def test_escape_codes_do_not_reach_the_csv_exports(corpus):
    benchmark.curve(corpus, "lookup", name="a\x1b[31mb", fractions="50,100", seeds=1)
    for name in ("leaderboard.csv", "curves.csv"):
        assert "\x1b" not in exported(name)
        assert r"a\x1b[31mb" in exported(name)
