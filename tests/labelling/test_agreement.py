import csv
import json
import random
from dataclasses import replace

import pytest
from seqeval.metrics import classification_report, f1_score
from sklearn.metrics import cohen_kappa_score

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.corpus.schemes import encode
from support import bench, bench_json, made_up, write

TEXT = "Adé lọ sí Èkó"
ADE, EKO = (0, 3, "PER"), (10, 13, "LOC")
DONE = [(1, "a", [ADE, EKO]), (1, "b", [ADE, (10, 13, "ORG")]), (2, "a", [ADE])]
"""Task, annotator and entities."""


def slipped(sentences):
    chance = random.Random(0)

    def changed(span):
        shorter = replace(span, end=span.start + 1)
        return chance.choice([[span]] * 4 + [[], [shorter], [replace(span, type="ORG")]])

    return [replace(s, spans=tuple(x for e in s.spans for x in changed(e))) for s in sentences]


def test_figures_equal_seqevals_and_sklearns(here):
    sides = made_up(80), slipped(made_up(80))
    write(here / "a.txt", sides[0])
    write(here / "b.jsonl", sides[1][::-1], "jsonl")
    found = bench_json("review", "a.txt", "b.jsonl")
    tags = [[list(encode(s.spans, len(s))) for s in side] for side in sides]
    flat = [[tag for row in side for tag in row] for side in tags]
    assert 0.3 < found["f1"] == pytest.approx(f1_score(*tags))
    assert found["kappa"] == pytest.approx(cohen_kappa_score(*flat))
    theirs = classification_report(*tags, output_dict=True, zero_division=0)
    assert set(found["by_type"]) == {"LOC", "ORG", "PER"}
    for kind, ours in found["by_type"].items():
        assert ours["f1"] == pytest.approx(theirs[kind]["f1-score"])
    assert len(found["disagreements"]) == found["by_first"] - found["by_both"]
    lines = (here / "a.txt").read_text("utf-8").split("\n")
    for row in found["disagreements"]:
        assert lines[row["line"] - 1] == f"{row['first'].split()[0]}\tB-{row['first_type']}"
        assert row["second_file"] == "b.jsonl"


def test_a_word_that_one_annotator_split_still_lines_up(here):
    (here / "a.txt").write_text("Ó\tO\ndé\tO\nlÉkó\tB-LOC\nAdé\tB-PER\n", "utf-8")
    record = {"text": "Ó dé lÉkó Adé", "label": [[6, 9, "LOC"], [10, 13, "per"]]}
    (here / "b.jsonl").write_text(json.dumps(record))
    found = benchmark.review("a.txt", "b.jsonl")
    [row] = found.rows
    assert (row["kind"], row["second"], row["line"]) == ("boundary", "Ékó", 3)
    assert found.total.entities.f1 == 0.5


def test_files_that_do_not_line_up(here):
    sentences = made_up(10)
    write(here / "a.txt", sentences)
    write(here / "b.txt", sentences[1:])
    write(here / "c.txt", made_up(10, 5))
    said = bench("review", "a.txt", "b.txt", status=2).stderr
    assert "b.txt lacks 1 sentence(s) of a.txt, first a.txt:1" in said
    assert "--shared" in said
    found = benchmark.review("a.txt", "b.txt", shared=True)
    assert (found.total.sentences, found.total.kappa, found.spreadsheet) == (9, 1, None)
    with pytest.raises(BenchError, match="share no sentence"):
        benchmark.review("a.txt", "c.txt", shared=True)


def test_no_entities_give_no_figures(here):
    plain = [Sentence(("Ó", "dé"))]
    found = benchmark.review(plain, write(here / "b.txt", plain)).as_dict()
    assert (found["f1"], found["kappa"]) == (None, None)


def regions(entities):
    return [{"start": a, "end": b, "text": TEXT[a:b], "labels": [kind]} for a, b, kind in entities]


def whole_tasks(done):
    tasks = {task: {"id": task, "data": {"text": TEXT}, "annotations": []} for task, _, _ in done}
    for task, who, entities in done:
        result = [{"type": "labels", "value": region} for region in regions(entities)]
        tasks[task]["annotations"].append({"completed_by": who, "result": result})
    tasks[1]["annotations"].append({"completed_by": "z", "result": [], "was_cancelled": True})
    return list(tasks.values())


def rows(done):
    return [
        {"id": task, "text": TEXT, "label": regions(found), "annotator": who, "annotation_id": n}
        for n, (task, who, found) in enumerate(done)
    ]


def answers(done):
    return [
        {"text": TEXT, "_input_hash": task, "_annotator_id": who, "answer": "accept"}
        | {"spans": [{"start": a, "end": b, "label": kind} for a, b, kind in entities]}
        for task, who, entities in done
    ]


@pytest.mark.parametrize(
    ("layout", "name"),
    [(whole_tasks, "a.json"), (rows, "a.json"), (rows, "a.csv"), (answers, "a.json")],
)
def test_an_export_with_several_annotations(layout, name, here):
    records = layout(DONE)
    with (here / name).open("w", encoding="utf-8", newline="") as file:
        if name == "a.csv":
            table = csv.DictWriter(file, records[0])
            table.writeheader()
            table.writerows(row | {"label": json.dumps(row["label"])} for row in records)
        else:
            json.dump(records, file)
    found = benchmark.review(name)
    assert list(found.pairs) == [("annotator a", "annotator b")]
    assert (found.total.sentences, found.total.entities.f1) == (1, 0.5)
    assert [(r["first_type"], r["second_type"], r["file"]) for r in found.rows] == [
        ("LOC", "ORG", name)
    ]
    with pytest.raises(BenchError, match=r"disagree.*bench review"):
        benchmark.review(name, rank=True)


def test_each_pair_is_compared_on_its_own_tasks(here):
    done = [*DONE, (2, "c", [ADE]), (2, "c", [])]
    (here / "a.json").write_text(json.dumps(whole_tasks(done)))
    pairs = benchmark.review("a.json", map="ORG=LOC").pairs
    assert {
        " ".join(names).replace("annotator ", ""): p.entities.f1 for names, p in pairs.items()
    } == {
        "a b": 1,
        "a c": 1,
        "a c (2)": 0,
        "c c (2)": 0,
    }


def test_characters(here):
    first = Sentence(tuple("我在北京市"), (Span(2, 5, "LOC"),))
    write(here / "a.txt", [first])
    write(here / "b.txt", [replace(first, spans=(Span(2, 4, "LOC"),))])
    [row] = benchmark.review("a.txt", "b.txt").rows
    assert (row["first"], row["second"], row["context"]) == ("北京市", "北京", "我在[北京市]")
