"""A mean, or a test across datasets, is of one system under one protocol."""

import shlex
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError
from support import bench, copy_plugin, made_up, write, write_splits


@pytest.fixture(autouse=True)
def two_corpora(here):
    for name, seed in ("a", 0), ("b", 10):
        sizes = enumerate({"train": 40, "dev": 10, "test": 25}.items(), seed)
        write_splits(here / name, **{split: made_up(size, n) for n, (split, size) in sizes})


def mean_on_the_board(system):
    summary = benchmark.leaderboard().path.read_text("utf-8").split("## F1 across")[1]
    row = next(line for line in summary.splitlines() if line.startswith(f"| {system} |"))
    return row.split(" | ")[3]


def refused_until_mended(system, reason):
    """No command and no page averages it, until the command that the refusal names has run."""
    assert mean_on_the_board(system) == "–"
    assert "No mean: " in Path("results/LEADERBOARD.md").read_text("utf-8")
    for call in (
        lambda: benchmark.compare(system, system, "a,b"),
        lambda: benchmark.plot("a,b", systems=system),
        lambda: benchmark.table("a,b", systems=system),
    ):
        with pytest.raises(BenchError, match=reason) as refused:
            call()
    bench(*shlex.split(str(refused.value).partition("Run: bench")[2]))
    *_, mean = benchmark.table("a,b", systems=system).rows
    assert mean_on_the_board(system) == f"{100 * mean['score']:.2f}"


def test_old_code_is_not_averaged_with_new():
    model = copy_plugin("memory", "m.py")
    benchmark.curve("a,b", model, fractions="50,100", seeds=1)
    copy_plugin("silent", "m.py")
    benchmark.curve("b", model, fractions="50,100", seeds=1)
    refused_until_mended("Tagger", "Tagger on a is not the system .* the code of Tagger")
    assert {row["score"] for row in benchmark.plot("a,b").rows} == {0}  # Silent finds nothing.


@pytest.mark.parametrize(
    "option", [{"folds": 2}, {"map": "LOC=O"}, {"strict": True}, {"group": "sentence"}], ids=str
)
def test_two_protocols_are_not_averaged(option):
    benchmark.run("a", "lookup")
    benchmark.run("b", "lookup", **option)
    refused_until_mended("lookup", f"more than one protocol.*--{next(iter(option))}")


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"model": "lookup"}, "the model"),
        ({"features": "WIF"}, "--features"),
        ({"settings": "epochs=2"}, "the setting epochs"),
        ({"test_diacritics": "strip-all"}, "--test-diacritics"),
    ],
    ids=str,
)
def test_one_name_does_not_make_one_system(other, reason):
    benchmark.run("a", name="mine", seeds=1)
    benchmark.run("b", name="mine", seeds=1, **other)
    refused_until_mended("mine", f"they differ in {reason}")


@pytest.mark.parametrize("way", ["gazetteer", "add_train", "opened"])
def test_a_file_that_changed_between_runs_makes_another_system(here, way):
    options = {"model": copy_plugin("listed_people")} if way == "opened" else {way: "people.txt"}
    for number, (datasets, person) in enumerate([("a,b", "Adé"), ("b", "Túndé")]):
        if way == "add_train":
            write(here / "people.txt", made_up(5, 50 + number))
        else:
            (here / "people.txt").write_text(f"{person}\tPER\n", "utf-8")
        benchmark.run(datasets, name="mine", seeds=1, **options)
    refused_until_mended("mine", "the content of .*people.txt")


def test_what_belongs_to_a_dataset_may_differ_in_one_system(here):
    write_splits(here / "c", train=made_up(40, 20), test=made_up(25, 21, {"PER": ["Adé"]}))
    for name, where in ("a", {}), ("ynner", {"data_dir": "b"}):
        (here / f"{name}.txt").write_text("Adé\tPER\n", "utf-8")
        benchmark.run(name, name="mine", seeds=1, gazetteer=f"{name}.txt", **where)
    assert mean_on_the_board("mine") != "–"
    assert "different files for" in benchmark.leaderboard().path.read_text("utf-8")

    benchmark.run("a,b", seeds=1, transfer_from="a,b,c", settings="epochs=1,8", name="x", out="o")
    assert benchmark.table("a,b", out="o").rows[-1]["column"] == "Mean"


def test_a_renaming_that_one_corpus_has_no_use_for_is_still_one_protocol(here):
    people = {"PER": ["Adé", "Bọ́lá Òjó"]}
    write_splits(here / "c", train=made_up(40, 20, people), test=made_up(25, 21, people))
    benchmark.run("a,c", "lookup", map="LOC=O")
    *_, mean = benchmark.table("a,c", map="LOC=O").rows
    assert mean_on_the_board("lookup") == f"{100 * mean['score']:.2f}"


def test_the_public_corpus_does_not_answer_for_a_users_own_copy():
    benchmark.run("yoruba", "lookup,crf", data_dir="a", seeds=1)
    with pytest.raises(BenchError, match=r"your own copy.*--data-dir a"):
        benchmark.compare("crf", "lookup", "yoruba")
    assert benchmark.compare("crf", "lookup", "yoruba", data_dir="a").dataset == "own:yoruba@a"


def test_a_zero_shot_matrix_does_not_mix_old_code_with_new():
    model = copy_plugin("memory", "m.py")
    benchmark.run("a", model, train_on="b", seeds=1)
    copy_plugin("silent", "m.py")
    page = benchmark.run("b", model, train_on="a", seeds=1).board.read_text("utf-8")
    assert "| b | – | – |" in page
    assert "Left out: b → a. There, Tagger is not the system of its latest run" in page


def test_two_revisions_of_an_encoder_are_not_averaged(here, monkeypatch):
    pytest.importorskip("transformers")
    from tiny_encoders import tiny_encoder

    from benchmark.annotators import encoder

    (here / "tiny").mkdir()
    options = {"encoder": tiny_encoder(here / "tiny", made_up(50)), "seeds": 1, "device": "cpu"}
    for dataset, commit in ("a", "first"), ("b", "second"):
        monkeypatch.setattr(encoder, "_revision", lambda _, commit=commit: commit)
        benchmark.run(dataset, "idcnn-crf", settings={"epochs": 1}, name="net", **options)
    with pytest.raises(BenchError, match="differ in the revision of --encoder"):
        benchmark.table("a,b")
