"""`table` and `plot`: what a paper takes unedited."""

import csv
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from statistics import fmean

import pytest
from markdown_it import MarkdownIt

import benchmark
from benchmark import BenchError
from made_up_runs import LANGUAGES, store_runs
from support import bench, made_up, write_splits

LONG = "ensemble:transfer-from=masakhaner:all,masakhaner2:all:encoder=FacebookAI/xlm-roberta-base"
SYSTEMS = {"lookup": 0.45, "crf:CF": 0.7, "crf:CF:epochs=4,8": 0.7, LONG: 0.85}
HOSTILE = r"=_\textbf{x} 100% & <b>|$a$ -- [1](u) Ẹ̀kọ́ ꀒ #^~"
CURVE = (0.1, 0.2, 0.4, 0.7, 1.0)
ACL = r"""\documentclass[11pt,a4paper,twocolumn]{article}
\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}\usepackage{booktabs,graphicx}
\begin{document}Text.%s\end{document}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made := tmp_path_factory.mktemp("paper"))
        for number, dataset in enumerate(LANGUAGES):
            for system, f1 in SYSTEMS.items():
                fractions = CURVE if number > 7 and system != "lookup" else [1.0]
                store_runs(dataset, system, f1 + number / 100, fractions)
    return made


@pytest.fixture
def ten(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return "masakhaner:all"


def compile_paper(tables, figures=()):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    shown = [rf"\begin{{figure}}\includegraphics{{{path}}}\end{{figure}}" for path in figures]
    Path("paper.tex").write_text(ACL % "\n".join([*tables, *shown]), "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.findall("Overfull.*|Float too large.*|.*multiply defined", log)


def test_the_main_table_an_ablation_and_a_curve_fit_two_columns(ten):
    main = bench("table", "-d", ten).stdout
    ablation = bench("table", "-d", ten, "--baseline", "crf", "--label", f"{LONG}=Ours").stdout
    bench("plot", "-d", LANGUAGES[-1], "--baseline", "lookup", "--output", "curve.pdf")
    assert r"\begin{table*}" in main
    assert r"\label{tab:masakhaner}" in main
    assert "Ours & +" in ablation
    assert main.count(r"\toprule") == ablation.count(r"\toprule") == 1
    compile_paper([main, ablation], ["curve.pdf"])


def test_any_labels_and_any_size_fit(ten):
    one, wide = (
        LANGUAGES[-1],
        {"crf": "W" * 90, "lookup": HOSTILE, "amh": "长" * 20, "masakhaner:hau": "m" * 40},
    )
    choices = [
        {"dataset": one, "systems": "crf,lookup", "baseline": "crf"},
        {"dataset": one, "by": "type", "baseline": "crf", "caption": HOSTILE + "x" * 200},
        {"dataset": one, "by": "share", "sd": True},
        {"dataset": ten, "sd": True, "label": wide},
        {"dataset": ten, "baseline": LONG, "label": wide},
    ]
    tables = [benchmark.table(**c, latex_label=f"t{n}").text for n, c in enumerate(choices)]
    assert r"\begin{table}" in tables[0]
    assert tables[3].count(r"\toprule") > 1
    compile_paper(tables)


def test_a_table_higher_than_the_page_goes_on(here):
    for number in range(70):
        store_runs("c", f"system {number}", 0.7, seeds=1)
    text = benchmark.table("c").text
    assert text.count(r"\begin{tabular}") == 2
    assert len(re.findall(r"^system \d+ &", text, re.MULTILINE)) == 70
    compile_paper([text])


def test_its_figures_are_the_boards_and_those_of_compare(ten):
    board = [row["f1"] for row in benchmark.leaderboard().rows if row["system"] == LONG]
    table = benchmark.table(ten, systems=[LONG], baseline="crf")
    *cells, mean = (row for row in table.rows if row["system"] == LONG)
    assert [cell["score"] for cell in cells] == pytest.approx(board)
    assert mean["score"] == pytest.approx(fmean(board))
    compared = benchmark.compare(LONG, "crf", ten)
    assert [cell["p_value"] for cell in [*cells, mean]] == [row["p_value"] for row in compared.rows]
    assert (mean["difference_low"], mean["difference_high"]) == compared.interval
    assert compared.difference == pytest.approx(fmean(one.difference for one in compared.datasets))
    assert compared.interval[0] < 0.15 < compared.interval[1]
    assert "on average" in repr(compared)


def test_only_a_significant_difference_has_a_star(ten):
    lines = benchmark.table(ten, baseline="crf", format="markdown").text.splitlines()
    stars = {line.split(" | ")[0][2:8]: line.count("*") for line in lines[4:8]}
    assert stars == {"crf:CF": 0, "ensemb": 11, "lookup": 11}


def test_names_with_commas_and_equals_signs_are_picked_ordered_and_labelled(ten):
    shown = bench(
        *("table", "-d", LANGUAGES[0], "--format", "csv"),
        *("--systems", f"crf:epochs=4,8,{LONG}, lookup", "--systems", "crf"),
        *("--label", "crf:epochs=4,8=tuned, a=b", "--label", "crf=CRF"),
    ).stdout
    rows = list(csv.DictReader(shown.splitlines()))
    assert [row["System"] for row in rows] == ["tuned, a=b", LONG, "lookup", "CRF"]
    assert [float(row["F1"]) for row in rows] == [70, 85, 45, 70]


def test_labels_stay_text(ten):
    def table(format):
        return benchmark.table(ten, systems="crf", label={"crf": HOSTILE}, format=format)

    page = MarkdownIt().enable("table").render(table("markdown").text)
    assert HOSTILE.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") in page
    assert list(csv.reader(table("csv").text.splitlines()))[1][0] == "'" + HOSTILE
    assert r"\textbf{x}" not in table("latex").text
    assert "<b>" not in table("latex")._repr_html_()
    plot = benchmark.plot(LANGUAGES[-1], systems="crf", label={"crf": "_$a$ <b>"}, format="svg")
    assert "<!-- _$a$ &lt;b&gt; -->" in plot.path.read_text("utf-8")


def test_columns_by_type_by_share_and_on_dev(ten):
    def scores(**choices):
        found = benchmark.table(LANGUAGES[-2:], systems="crf", **choices)
        return {row["column"]: row["score"] for row in found.rows}

    by_type = scores(by="type")
    assert by_type["All"] == pytest.approx(fmean([by_type["PER"], by_type["LOC"]]))
    assert by_type["All"] == scores()["Mean"] == pytest.approx(0.785, abs=0.003)
    assert list(scores(by="share")) == ["10%", "20%", "40%", "70%", "100%"]
    by_share = scores(by="share", fractions="20,100")
    assert scores(by="share", sizes="300,all") == {"300": by_share["20%"], "All": by_share["100%"]}
    assert scores(split="dev")["Mean"] == pytest.approx(0.735, abs=0.003)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"systems": "crf,lokup"}, "Did you mean 'lookup'.*bench run --dataset"),
        ({"systems": "crf,crf:CF"}, "twice"),
        ({"systems": "crf", "label": "lookup=x"}, "Unknown name to label 'lookup'"),
        ({"label": "crf"}, "SYSTEM=TEXT"),
        ({"by": "share", "systems": "crf", "fractions": 0.2}, "bench curve .*--fractions 20%"),
        ({"fractions": 50}, "--by share"),
        ({"caption": "x", "format": "csv"}, "no caption"),
        ({"latex_label": "a}b"}, "letters"),
    ],
)
def test_a_mistake_says_what_to_do(ten, choices, message):
    with pytest.raises(BenchError, match=message):
        benchmark.table(ten, **choices)


@pytest.mark.parametrize("split", ["test", "dev"])
def test_the_command_for_a_missing_cell_fills_it(here, split):
    for name, seed in ("a", 0), ("b", 10):
        write_splits(here / name, train=made_up(40, seed), test=made_up(25, seed + 1))
    benchmark.run("a", "lookup", name="my row", split=split)
    with pytest.raises(BenchError, match=f"my row has no {split} scores on b") as refused:
        benchmark.table("a,b", systems="my row", split=split)
    bench(*shlex.split(str(refused.value).partition("Run: bench")[2]))
    assert len(benchmark.table("a,b", split=split).rows) == 3


def test_rows_of_different_test_sets_or_one_corpus_twice_are_refused(corpus, here):
    benchmark.run(corpus, "lookup", name="old")
    write_splits(here / corpus, test=made_up(25, 7))
    shutil.copytree(corpus, "copy")
    benchmark.run("corpus,copy", "lookup")
    for systems in ("lookup,old", "old"):
        with pytest.raises(BenchError, match=r"different test sets.*Run: bench run .*--name old"):
            benchmark.table(corpus, systems=systems)
    with pytest.raises(BenchError, match="one corpus"):
        benchmark.table("corpus,copy")


def test_a_plot_has_sentences_a_forecast_and_lasting_colours(ten):
    def plot(systems):
        found = benchmark.plot(LANGUAGES[-1], systems=systems, format="svg")
        return found, dict(zip(systems, found.figure.styles, strict=True))

    (both, styles), (alone, again) = plot(["crf", LONG]), plot([LONG])
    assert again[LONG] == styles[LONG]
    assert again[LONG].colour.lower() in alone.path.read_text("utf-8")
    assert not set(styles["crf"]) & set(styles[LONG])
    assert both.path != alone.path
    assert 'width="218.2' in alone.path.read_text("utf-8")  # 7.7 cm
    assert [row["x"] for row in alone.rows[:5]] == [150, 300, 600, 1050, 1500]
    last = alone.rows[-1]
    assert (last["kind"], last["x"]) == ("forecast", 3000)
    assert last["low"] < 0.94 + 0.1 - 0.1 / 2**0.4 < last["high"]


def test_selected_sentences_are_plotted_against_tokens(here):
    store_runs("c", "crf:CF:select=uncertain", 0.7, CURVE, select="uncertain")
    plot = benchmark.plot("c")
    assert plot.figure.x_title == "Training tokens"
    assert [row["x"] for row in plot.rows] == [30_000 * fraction for fraction in CURVE]
    assert "train's tokens" in benchmark.table("c", by="share").text


def test_a_curve_of_one_seed_says_so(here):
    store_runs("c", "short", 0.7, (0.2, 0.5), seeds=1)
    assert "With one seed" in benchmark.table("c", by="share").text


def test_a_plot_needs_a_curve_and_leaves_a_users_file(ten, folder):
    with pytest.raises(BenchError, match=r"--baseline.*bench curve"):
        benchmark.plot(LANGUAGES[-1], systems="lookup")
    with pytest.raises(BenchError, match=r"must end in \.svg"):
        benchmark.plot(LANGUAGES[-1], output="a.pdf", format="svg")
    (folder / "mine.svg").write_text("mine")
    assert benchmark.plot(LANGUAGES[-2:], output="mine.svg").path.name == "mine-1.svg"
    assert (folder / "mine.svg").read_text() == "mine"
