"""The board's pages, and the parts of them that are kept between runs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import benchmark
from benchmark.reports.pages import leaderboard
from benchmark.reports.pages.leaderboard import refresh_board
from benchmark.reports.render.files import code_hash
from benchmark.store.results import Store
from made_up_runs import LANGUAGES, store_runs
from support import made_up, write_splits

PUBLISHED = [{"system": "Theirs", "f1": 0.6, "source": "A paper"}]


def pages(here):
    return {path.name: path.read_text("utf-8") for path in here.glob("results/**/*.md")}


def test_a_large_board_opens_with_a_full_table_and_has_a_page_for_each_family(here):
    for dataset in LANGUAGES[:3]:
        for system, f1 in ("good", 0.8), ("poor", 0.5):
            store_runs(dataset, system, f1, published=PUBLISHED)
    store_runs(LANGUAGES[0], "partial", 0.9, (0.5, 1.0), published=PUBLISHED)
    for dataset in ("many:a", "many:b", "many:c", "many:d", "mine"):
        store_runs(dataset, "good", 0.8, seeds=1)
    front = benchmark.leaderboard().path.read_text("utf-8")
    rows = [line[2:-2].split(" | ") for line in front.splitlines() if line.startswith("| ")]
    assert [row[0] for row in rows[2:]] == ["good", "poor", "Theirs (published)"]
    assert (rows[2][4], rows[2][6], rows[4][4]) == ("80.00", "7.2", "60.00")
    low, high = map(float, rows[2][5].strip("[]").split(", "))
    assert 75 < low < 80 < high < 85
    assert "–" not in front
    assert "(plots/f1-by-time.png)" in front
    assert set(pages(here)) == {"LEADERBOARD.md", "masakhaner.md", "many.md", "other_datasets.md"}
    assert "| partial |" in pages(here)["masakhaner.md"]
    for page in here.glob("results/**/*.md"):
        for link in re.findall(r"\]\((.*?)\)", page.read_text("utf-8")):
            assert (page.parent / link).is_file()

    (here / "results/families/many.md").write_text("edited")
    for system in ("good", "poor"):
        benchmark.leaderboard(remove=system)
    assert pages(here).keys() == {"LEADERBOARD.md", "many.md"}
    assert pages(here)["many.md"] == "edited"
    assert "## masakhaner:amh" in pages(here)["LEADERBOARD.md"]
    assert not (here / "results/plots/f1-by-time.png").exists()


def test_a_run_reads_no_other_table_and_writes_what_a_rebuild_would(corpus, here, monkeypatch):
    for system in ("a", "b"):
        store_runs("large", system, 0.7)
    benchmark.leaderboard()
    made, make = [], leaderboard.outline_with_page
    monkeypatch.setattr(
        leaderboard, "outline_with_page", lambda s, files: made.append(s.title) or make(s, files)
    )
    for test in (made_up(25, 2), made_up(25, 3), made_up(25, 2)):
        write_splits(here / corpus, test=test)
        made.clear()
        page = benchmark.run(corpus, "lookup").board.read_text("utf-8")
        assert made
        assert "large" not in made
        assert page == benchmark.leaderboard().path.read_text("utf-8")
    for path in Store("results").files():
        if path.name.startswith(benchmark.leaderboard().rows[0]["test_hash"][:8]):
            path.unlink()
            break
    assert "earlier test set" not in refresh_board(Store("results")).read_text("utf-8")


@pytest.mark.parametrize("damage", ["{", "[]", '{"states": {}, "outlines": {"0": [{}]}}'])
def test_damaged_parts_are_made_again(here, damage):
    store_runs("c", "a", 0.7)
    page = benchmark.leaderboard().path.read_text("utf-8")
    (here / "results/.bench-board.json").write_text(damage)
    assert refresh_board(Store("results")).read_text("utf-8") == page


def test_the_caches_watch_all_code_that_draws_the_board(monkeypatch):
    read = []
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(path) or b"")
    code_hash.__wrapped__()
    assert set(read) > set(Path(leaderboard.__file__).parents[1].rglob("*.py"))


def test_dev_stands_beside_test(corpus, here):
    results = benchmark.run(corpus, "lookup")
    board = benchmark.leaderboard()
    assert board.rows[0]["dev_f1"] == results.runs[0].dev_f1
    tex = (here / "results/export/leaderboard.tex").read_text("utf-8")
    for text in (repr(results), board.path.read_text("utf-8"), tex):
        assert "Dev F1" in text


def test_reporting_a_run_does_not_import_scipy(corpus):
    program = "import benchmark, sys; print(benchmark.run('corpus', 'lookup'), *sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert "95% interval" in done.stdout
    assert "scipy" not in done.stdout.split()
