"""Which field is scored."""

import re
import shlex

import pytest

import benchmark
from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.problems import BenchError

WORDS = ["Adé", "lọ", "sí", "Èkó"]
RIGHT = ["B-PER", "O", "O", "B-LOC"]
HALF = ["B-PER", "O", "O", "B-ORG"]
WRONG = ["O", "B-PER", "O", "O"]


def table(header, *columns, separator=","):
    rows = [header.split(","), *zip(WORDS, *columns, strict=True)]
    return "".join(separator.join(row) + "\n" for row in rows).lstrip("\n")


def record(**fields):
    return [{"tokens": WORDS, **fields}]


@pytest.fixture
def gold(write):
    return write("gold.txt", table("", RIGHT, separator=" "))


def imported_f1(gold, path, columns=None):
    [sentence] = read_corpus(gold).splits["all"]
    [spans] = read_predictions(path, [sentence], ["test-1"], options=ReadOptions(columns)).spans
    return 2 * len(set(spans) & set(sentence.spans)) / (len(spans) + len(sentence.spans))


def advice(attempt):
    with pytest.raises(BenchError) as refusal:
        attempt()
    return [shlex.split(o)[0] for o in re.findall(r"--columns ('.*?'|\S+)", str(refusal.value))]


BY_NAME = {
    "token-predictions.jsonl": record(ner_tags=RIGHT, token_predictions=HALF),
    "proposed.jsonl": record(ner_tags=RIGHT, proposed=HALF),
    "sorted.jsonl": record(model_output=HALF, ner_tags=RIGHT),
    "confident.jsonl": record(ner_tags=RIGHT, high_conf_tags=HALF),
    "reference.jsonl": record(tags=HALF, reference=RIGHT),
    "model-first.csv": table("word,model,gold", HALF, RIGHT),
    "tag-and-truth.csv": table("word,tag,ground_truth", HALF, RIGHT),
    "rows.csv": f"text,model,tags\n{' '.join(WORDS)},{' '.join(HALF)},{' '.join(RIGHT)}\n",
}
BY_CONTENT = {
    "gold-last.txt": table("", HALF, RIGHT, separator=" "),
    "unknown-names.csv": table("word,a,b", HALF, RIGHT),
    "usual-names.jsonl": record(labels=HALF, ner_tags=RIGHT),
    "misleading.jsonl": record(ner_tags=HALF, original=RIGHT),
    "offsets.jsonl": record(text=" ".join(WORDS), mine=[[0, 3, "PER"], [4, 6, "X"]], tags=RIGHT),
}


@pytest.mark.parametrize("name", BY_NAME | BY_CONTENT)
def test_the_field_that_is_not_gold_is_scored(name, gold, write):
    path = write(name, (BY_NAME | BY_CONTENT)[name])
    assert benchmark.score(gold, path).f1 == imported_f1(gold, path) == 0.5


@pytest.mark.parametrize("name", BY_NAME)
def test_names_tell_the_two_apart_in_one_file(name, write):
    path = write(name, BY_NAME[name])
    for scores in (benchmark.score(path), benchmark.score(path, path)):
        assert (scores.f1, scores.by_type["LOC"]["gold"]) == (0.5, 1)


SEVERAL = {
    "two-systems.txt": table("", RIGHT, HALF, WRONG, separator="\t"),
    "two-systems.csv": table("word,gold,my crf,my lstm", RIGHT, HALF, WRONG),
    "two-named.jsonl": record(ner_tags=RIGHT, pred=HALF, pred_2=WRONG),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_several_candidates_are_refused_with_options_that_work(name, gold, write):
    path = write(name, SEVERAL[name])
    options = advice(lambda: benchmark.score(gold, path))
    assert [benchmark.score(gold, path, columns=o).f1 for o in options] == [1, 0.5, 0]
    options = advice(lambda: imported_f1(gold, path))
    assert [imported_f1(gold, path, o) for o in options] == [1, 0.5, 0]
    options = advice(lambda: benchmark.score(path))
    assert [benchmark.score(path, columns=o).f1 for o in options[:2]] == [0.5, 0]


@pytest.mark.parametrize(
    "output", [[], {"PER": ["Adé"]}, '[{"text": "Adé", "type": "PER"}]', [7, 7, 7, 2]]
)
def test_gold_is_not_scored_beside_output_that_is_not_understood(output, gold, write):
    path = write("p.jsonl", record(llm=output, ner_tags=RIGHT))
    assert advice(lambda: benchmark.score(gold, path)) == ["pred=llm", "pred=ner_tags"]


@pytest.mark.parametrize("columns", ["pred=modle", "token,pred,_,_"])
def test_a_choice_that_does_not_fit_is_not_ignored(columns, gold, write):
    with pytest.raises(BenchError, match="does not fit"):
        imported_f1(gold, write("p.csv", BY_NAME["model-first.csv"]), columns)


def test_gold_is_not_scored_beside_a_column_that_looks_like_chunks(gold, write):
    path = write("p.csv", table("word,model,gold", ["B-NP", "O", "O", "O"], RIGHT))
    assert advice(lambda: benchmark.score(gold, path)) == ["pred=model", "pred=gold"]


def test_a_choice_of_prediction_leaves_gold_its_own_columns(gold, write):
    path = write("p.txt", SEVERAL["two-systems.txt"])
    assert benchmark.score(gold, path, columns="token,_,pred,_").f1 == 0.5
    options = advice(lambda: benchmark.score(path, path, columns="token,tag,_,_"))
    assert [benchmark.score(path, path, columns=o).f1 for o in options] == [1, 0.5, 0]


def test_an_older_gold_column_is_known_by_its_place_only_if_it_is_the_closer(write):
    gold = write("gold.txt", "Adé B-PER\n\n" * 20)
    usual = write("usual.txt", "Adé B-PER O\n\n" * 19 + "Adé O B-PER\n")
    assert benchmark.score(gold, usual).correct == 1
    swapped = write("swapped.txt", "Adé O B-PER\n\n" * 19 + "Adé B-PER O\n")
    assert advice(lambda: benchmark.score(gold, swapped)) == ["pred=2", "pred=3"]


@pytest.mark.parametrize(
    ("name", "content", "scored"),
    [
        ("p.jsonl", record(tags=RIGHT, model="crf", scores=[0.5] * 4), "pred=tags"),
        ("p.txt", table("", RIGHT, RIGHT, separator=" "), "pred=3"),
    ],
)
def test_a_perfect_prediction_is_scored_and_its_field_is_said(name, content, scored, gold, write):
    path = write(name, content)
    scores = benchmark.score(gold, path).as_dict()
    assert (scores["f1"], scores["scored"]) == (1, f"--columns {scored}")
    [note] = read_predictions(path, read_corpus(gold).splits["all"], ["test-1"]).notes
    assert note.message.endswith(f"--columns {scored}")


def test_gold_does_not_stand_in_where_a_record_lacks_the_predicted_key(write):
    row = {"text": "Adé lọ", "entities": [[0, 3, "PER"]]}
    gold, path = (
        write("g.jsonl", [row, row]),
        write("p.jsonl", [row | {"spans": [[4, 6, "X"]]}, row]),
    )
    assert benchmark.score(gold, path, columns="pred=spans").correct == 0


def test_gold_without_entities_is_refused(gold, write):
    with pytest.raises(BenchError, match=r"blank.txt: .* no entities"):
        benchmark.score(write("blank.txt", table("", ["O"] * 4, separator=" ")), gold)
