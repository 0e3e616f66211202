import csv
import gzip
import json
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import benchmark
from benchmark import BenchError
from benchmark.reports.render import latex, markdown
from benchmark.reports.render.tables import Command
from benchmark.reports.rows import board
from support import NAMES, bench, made_up, write_splits

HOSTILE = "<b>|=1+1_%[red]"
HTML = MarkdownIt().enable(["table", "strikethrough"])


@pytest.fixture
def hostile(here):
    names = {HOSTILE: NAMES["PER"], "=地名": NAMES["LOC"]}
    write_splits(here / "Ọ̀yọ́_$x$", train=made_up(40, 0, names), test=made_up(9, 1, names))
    for name in (HOSTILE, "=Ẹ̀kọ́ ꀒ\\{"):
        benchmark.curve("Ọ̀yọ́_$x$", name=name, fractions="50,100", seeds=2, jobs=1)
    return benchmark.leaderboard()


def test_names_stay_text_in_every_output(hostile, here):
    page = HTML.render(hostile.path.read_text("utf-8"))
    escaped = "&lt;b&gt;|=1+1_%[red]"
    assert "<b>" not in page
    assert f"<td>{escaped}</td>" in page
    assert f">{escaped}</th>" in page
    with (here / "results/export/leaderboard.csv").open(encoding="utf-8") as file:
        assert {row["system"] for row in csv.DictReader(file)} == {HOSTILE, "'=Ẹ̀kọ́ ꀒ\\{"}
    (svg,) = here.glob("results/export/curve-oyo-x-*.svg")
    assert "<b>" not in svg.read_text("utf-8")
    assert HOSTILE in bench("leaderboard").stdout
    assert bench("errors", HOSTILE, "-d", "Ọ̀yọ́_$x$").stdout.count(HOSTILE) >= 3


@pytest.mark.parametrize("kind", [str, Command])
@pytest.mark.parametrize(
    "text", ["*a* _b_ `c`", "[x](y) ![i](j)", "[1.0, 2.0](z)", "a\\|b &amp; ~~c~~", "# <i>"]
)
def test_markdown_renders_text_as_it_is(text, kind):
    (inline,) = HTML.parseInline(markdown.text(kind(text)))
    assert "".join(t.content for t in inline.children if t.type != "html_inline") == text


def test_control_characters_do_not_reach_the_terminal(corpus):
    output = bench("run", "-d", corpus, "-m", "lookup", "--name", "a\x1b[31m\nb").stdout
    assert "\x1b" not in output
    assert r"a\x1b[31m\nb" in output


def test_yoruba_letters_become_latex_accents():
    assert latex.text("ẹ̀ṣ") == r"\d{\`{e}}\d{s}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(hostile, here):
    (here / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{results/export/leaderboard.tex}\end{document}"
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout[-1500:]


def test_ties_overlap_and_incomplete_rows(here):
    write_splits(here / "leaky", train=made_up(30), test=made_up(4) + made_up(9, 1))
    benchmark.run("leaky,yoruba-sample", "lookup")
    page = benchmark.run("yoruba-sample", features="CF,CF-length").board.read_text("utf-8")
    ties = {r["system"]: r["ties_with_best"] for r in benchmark.leaderboard().rows[1:]}
    assert ties == {"crf:CF": True, "crf:CF-length": True, "lookup": False}
    assert "leaves out the 4 test sentence(s)" in page
    summary = [line for line in page.splitlines() if line.startswith("| crf:CF |")][0]  # noqa: RUF015
    assert summary.endswith("| – |")


def test_a_changed_test_set_gets_a_table_of_its_own(corpus, here):
    benchmark.run(corpus, "lookup")
    write_splits(here / corpus, test=made_up(10, 7))
    assert "earlier test set" in benchmark.run(corpus).board.read_text("utf-8")
    with pytest.raises(BenchError, match="different test sets"):
        benchmark.compare("crf", "lookup", corpus)


def test_a_published_board_holds_no_text_and_serves_as_baselines(corpus, here, monkeypatch):
    benchmark.run(f"{corpus},yoruba-sample")
    benchmark.import_predictions(f"{corpus}/test.txt", dataset=corpus, name="theirs")
    benchmark.leaderboard(publish="public")
    files = [path for path in here.glob("public/**/*") if path.is_file()]
    content = b"".join(
        (gzip.decompress if p.suffix == ".gz" else bytes)(p.read_bytes()) for p in files
    )
    assert b"yoruba-sample" not in content
    for word in ("Ìbàdàn", "Túndé", "Òṣogbo"):
        assert word in (here / corpus / "test.txt").read_text("utf-8")
        assert word.encode() not in content
        assert json.dumps(word)[1:-1].encode() not in content
    assert content.count(b'"spans"') == 3 * 2

    monkeypatch.setattr("benchmark.reports.rows.board.bundled_store", lambda: board.Store("public"))
    benchmark.run(corpus, "lookup", out="mine")
    rows = {row["system"]: row["bundled"] for row in benchmark.leaderboard("mine").rows}
    assert rows == {"lookup": False, "crf:CF": True, "theirs": True}
    assert benchmark.compare("lookup", "crf", corpus, out="mine").seeds == (1, 3)

    write_splits(here / corpus, train=made_up(10))
    benchmark.run(corpus, "lookup", out="other")
    assert [row["system"] for row in benchmark.leaderboard("other").rows] == ["lookup"]
