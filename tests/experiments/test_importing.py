import json
import os
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from threading import current_thread, main_thread

import pytest

import benchmark
from benchmark import BenchError
from support import made_up, write


def answers(path, exported, change=lambda entities: entities):
    """Gold, as a language model would give it."""
    rows = [json.loads(line) for line in exported.read_text("utf-8").splitlines()]
    lines = [
        {
            "id": r["id"],
            "entities": change([{k: e[k] for k in ("text", "type")} for e in r["entities"]]),
        }
        for r in reversed(rows)
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path


def test_export_writes_the_subset_that_models_see(corpus, here):
    class Recording:
        def fit(self, train, dev, context):
            write(here / f"seen{context.seed}.txt", train)

        def predict(self, sentences):
            return [[] for _ in sentences]

    options = {"diacritics": "strip-tones"}
    benchmark.curve(corpus, Recording, fractions="40", seeds=2, jobs=1, **options)
    exported = benchmark.export(corpus, fraction=0.4, seed=1, **options).files["train"]
    assert benchmark.check(exported).hash == benchmark.check("seen1.txt").hash
    assert benchmark.check(exported).hash != benchmark.check("seen0.txt").hash


def test_subsets_are_nested(corpus):
    paths = [benchmark.export(corpus, fraction=f, out=str(f)).files["train"] for f in (30, 60)]
    small, large = ({s.tokens for s in benchmark.read_corpus(p).splits["all"]} for p in paths)
    assert (len(small), len(large), small < large) == (18, 36, True)


def test_a_string_that_is_not_found_is_a_false_positive(corpus, here):
    test = benchmark.export(corpus, format="jsonl").files["test"]
    path = answers(here / "llm.jsonl", test, lambda e: [*e, {"text": "Paris", "type": "LOC"}])
    (run,) = benchmark.import_predictions(
        path, dataset=corpus, name="llm", uses="a chat model"
    ).runs
    gold = sum(len(sentence.spans) for sentence in made_up(25, 2))
    assert (run.recall, run.precision) == (1, gold / (gold + 25))
    assert benchmark.errors("llm", dataset=corpus)["counts"]["spurious"] == 25
    assert benchmark.leaderboard().rows[0]["uses"] == "a chat model"


def test_importing_again_replaces_its_split_and_keeps_the_other(corpus, here, caplog):
    files = benchmark.export(corpus, format="jsonl").files
    right = answers(here / "right.jsonl", files["test"])
    empty = answers(here / "empty.jsonl", files["test"], lambda entities: [])
    benchmark.import_predictions([empty, empty, empty], dataset=corpus, name="a")
    benchmark.import_predictions(files["dev"], dataset=corpus, name="a", split="dev")
    benchmark.import_predictions(right, dataset=corpus, name="a")
    assert [(row["seeds"], row["f1"]) for row in benchmark.leaderboard().rows] == [(1, 1)]
    assert benchmark.errors("a", dataset=corpus, split="dev")["counts"]["missed"] == 0
    benchmark.import_predictions(files["test"], dataset=corpus, name="b")
    assert "identical to those of 'a'" in caplog.text


def test_one_bad_file_stores_none(corpus, here):
    good = benchmark.export(corpus, out="splits").files["test"]
    with pytest.raises(BenchError, match=r"other\.txt:\d+"):
        files = [good, write(here / "other.txt", made_up(25, 9))]
        benchmark.import_predictions(files, dataset=corpus, name="x")
    assert not (here / "results").exists()


def test_folds_come_back_as_one_file(corpus, here):
    files = benchmark.export(corpus, folds=3, format="jsonl").files
    pooled = here / "pooled.jsonl"
    pooled.write_bytes(b"".join(files[f"fold{n}/test"].read_bytes() for n in (3, 1, 2)))
    assert benchmark.import_predictions(pooled, dataset=corpus, name="x", folds=3).runs[0].f1 == 1


def test_published_systems_on_yoruba(mirror, here):
    runs = benchmark.import_predictions(dataset="yoruba", published=True).runs
    assert {run.system: round(100 * run.f1, 2) for run in runs} == {
        "cnn-bilstm-crf": 66.7,
        "mbert": 78.84,
        "xlm-r-base": 78.58,
    }
    assert "MISC" in runs[0].by_type
    clear = benchmark.compare("xlm-r-base", "cnn-bilstm-crf", "yoruba")
    assert clear.difference > 0
    assert clear.p_value < 0.01
    assert "these runs only" in clear.notes[0]
    assert benchmark.compare("xlm-r-base", "mbert", "yoruba").p_value > 0.05


def test_a_type_in_another_letter_case_is_the_same_type(corpus, here):
    clean, test = benchmark.check(corpus).hash, here / corpus / "test.txt"
    text = test.read_text("utf-8")
    (here / "lower.txt").write_text(text.replace("-PER", "-per"), "utf-8")
    assert benchmark.score(test, "lower.txt").f1 == 1
    assert benchmark.import_predictions("lower.txt", dataset=corpus, name="x").runs[0].f1 == 1
    test.write_text(text.replace("-LOC", "-Loc"), "utf-8")
    assert benchmark.check(corpus).hash == clean
    assert any("Loc as LOC" in note.message for note in benchmark.check(corpus).notes)


def test_mapping_only_the_predictions_types_keeps_one_table(corpus, here):
    text = (here / corpus / "test.txt").read_text("utf-8")
    (here / "theirs.txt").write_text(text.replace("-PER", "-PERSON"), "utf-8")
    benchmark.run(corpus, "lookup")
    benchmark.import_predictions("theirs.txt", dataset=corpus, name="x", map="PERSON=PER")
    assert benchmark.compare("x", "lookup", corpus).f1 == (1, 1)


@pytest.mark.parametrize("step", range(1, 7))
def test_an_interrupted_import_leaves_the_old_row_or_the_new(corpus, here, monkeypatch, step):
    test = benchmark.export(corpus, format="jsonl").files["test"]
    empty = answers(here / "empty.jsonl", test, lambda entities: [])
    benchmark.import_predictions([empty] * 4, dataset=corpus, name="a")
    steps, fsync = count(1), os.fsync

    def interrupting(descriptor):
        if next(steps) == step:
            raise KeyboardInterrupt
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", interrupting)
        benchmark.import_predictions([test] * 3, dataset=corpus, name="a")
    assert [(r["seeds"], r["f1"]) for r in benchmark.leaderboard().rows] in ([(4, 0)], [(3, 1)])


def test_the_board_waits_for_an_import(corpus, here, monkeypatch):
    test = benchmark.export(corpus, format="jsonl").files["test"]
    empty = answers(here / "empty.jsonl", test, lambda entities: [])
    benchmark.import_predictions([empty] * 3, dataset=corpus, name="a")
    boards, fsync = [], os.fsync

    def asking_for_the_board(descriptor):
        if current_thread() is main_thread():
            boards.append(others.submit(benchmark.leaderboard))
            wait(boards[-1:], timeout=0.2)
        fsync(descriptor)

    with ThreadPoolExecutor() as others:
        monkeypatch.setattr(os, "fsync", asking_for_the_board)
        benchmark.import_predictions([test] * 3, dataset=corpus, name="a")
    assert {board.result().rows[0]["f1"] for board in boards} <= {0, 1}


def test_columns_choose_gold_too_where_one_file_holds_both(here):
    rows = "1\tAdé{n}\tB-PER\tB-PER\n2\tlọ\tO\tO\n3\tÈkó\tO\tB-LOC\n\n"
    (here / "both").mkdir()
    for split, numbers in (("train", range(5)), ("test", range(5, 10))):
        text = "".join(rows.format(n=n) for n in numbers)
        (here / "both" / f"{split}.tsv").write_text(text, "utf-8")
    given = {"dataset": "both", "name": "mine"}
    file, columns = "both/test.tsv", "token=2,tag=4,pred=3"
    (run,) = benchmark.import_predictions(file, columns=columns, **given).runs
    # Column 3 has one of each two entities of column 4, and no other: P is 1, and R a half.
    assert run.f1 == benchmark.score(file, columns=columns).f1 == pytest.approx(2 / 3)
    with pytest.raises(BenchError, match="columns 3 and 4 all hold tags"):
        benchmark.import_predictions(file, columns="pred=3", **given)


@pytest.mark.parametrize("columns", ["token,tag,pred", "token=1,tag=2,pred=3"])
def test_columns_of_the_predictions_alone_leave_the_table_as_it_is(corpus, here, columns):
    lines = (here / corpus / "test.txt").read_text("utf-8").split("\n")
    text = "\n".join(line and f"{line}\t{line.split()[-1]}" for line in lines)
    (here / "mine.txt").write_text(text, "utf-8")
    given = {"dataset": corpus, "name": "mine", "columns": columns}
    assert benchmark.import_predictions("mine.txt", **given).runs[0].f1 == 1
    benchmark.run(corpus, "lookup")
    assert benchmark.compare("mine", "lookup", corpus).f1[0] == 1
