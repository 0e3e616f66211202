"""Gold and predicted files for `bench score`."""

import pytest

import benchmark
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Span
from benchmark.problems import BenchError
from support import read_scored

GOLD = "Adé B-PER\nlọ O\nsí O\nÈkó B-LOC\n\nÓ O\ndé O\n"
WORDS = ["Adé", "lọ", "sí", "Èkó"]
RIGHT = ["B-PER", "O", "O", "B-LOC"]
GUESS = ["O", "O", "O", "B-ORG"]


def rows(row, guesses=GUESS):
    lines = zip(WORDS, RIGHT, guesses, strict=True)
    return "".join(row.format(w=word, g=gold, p=guess) + "\n" for word, gold, guess in lines)


def counts(gold, predicted, strict=False):
    kept = [
        {
            (n, span)
            for n, s in enumerate(side)
            for span in s.spans
            if not (strict and span.repaired)
        }
        for side in (gold, predicted)
    ]
    return len(kept[0]), len(kept[1]), len(kept[0] & kept[1])


BOTH = {
    "three.txt": rows("{w} {g} {p}"),
    "conlleval.txt": rows("{w} NN B-NP {g} {p}"),
    "confidence.txt": rows("{w} {g} {p} 0.98"),
    "named.csv": "word,prediction,gold\n" + rows("{w},{p},{g}"),
    "integers.txt": rows("{w} {g} {p}", [1, 1, 1, 0]),
    "unnamed-model.txt": rows("{w} {g} LABEL_{p}", [1, 1, 1, 0]),
    "keys.jsonl": [{"tokens": WORDS, "predictions": GUESS, "ner_tags": RIGHT}],
    "own-key.jsonl": [{"tokens": WORDS, "ner_tags": RIGHT, "my_model": GUESS}],
}


@pytest.mark.parametrize("name", BOTH)
def test_a_copy_of_gold_is_never_taken_for_the_prediction(name, write):
    path, options = write(name, BOTH[name]), ReadOptions(labels="B-ORG,O")
    for files in [(path, None), (write("gold.txt", rows("{w} {g}")), path)]:
        [gold], [predicted], _ = read_scored(*files, options)
        assert gold.spans == (Span(0, 1, "PER"), Span(3, 4, "LOC"))
        assert predicted.spans == (Span(3, 4, "ORG"),)


def test_columns_of_gold_do_not_choose_the_predicted_column(write):
    files = write("gold.txt", rows("{w} {g} N")), write("p.txt", rows("{w} {g} {p}"))
    assert counts(*read_scored(*files, ReadOptions(columns="token,tag,pos"))[:2]) == (2, 1, 0)


def test_a_last_column_that_holds_no_tags_is_refused(write):
    with pytest.raises(BenchError, match=r"p.txt:1: .*'none'.* --columns"):
        read_scored(write("gold.txt", rows("{w} {g}")), write("p.txt", rows("{w} {g} none")))


@pytest.mark.parametrize("row", ["{w} {g}", "{w} NN B-NP {g}"])
def test_one_file_needs_two_entity_columns(row, write):
    with pytest.raises(BenchError, match="gold and predicted"):
        read_scored(write("gold.txt", rows(row)))


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD + "o O\n", r"p.txt:6: sentence 2 \(.*gold.txt:6\) has 3 tokens"),
        (GOLD + "\no O\n", r"p.txt:9: 3 predicted sentences against 2 .* sentence 3"),
        (rows("{w} {g}"), r"1 predicted sentences against 2 .* sentence 2"),
        (rows("{w} {g}") + "\nhe O\ncame O\n", r"p.txt:6: sentence 2 .* other text"),
    ],
)
def test_files_that_do_not_line_up_are_refused(predicted, message, write):
    with pytest.raises(BenchError, match=message):
        read_scored(write("gold.txt", GOLD), write("p.txt", predicted))


def test_other_spellings_are_counted(write):
    predicted = "ade B-PER\nlo O\nsi O\n[UNK] B-LOC\n\nÓ O\ndé O\n"
    *sides, [note] = read_scored(write("gold.txt", GOLD), write("p.txt", predicted))
    assert (counts(*sides), note.kind, note.count) == ((2, 2, 2), "respelled", 4)


def test_starting_with_inside_is_legal_only_where_gold_is_iob1(write):
    bio, iob1 = write("bio.txt", GOLD), write("iob1.txt", GOLD.replace("B-", "I-"))
    assert counts(*read_scored(iob1, iob1)[:2], strict=True) == (2, 2, 2)
    assert counts(*read_scored(iob1, bio)[:2], strict=True) == (2, 2, 2)
    assert counts(*read_scored(bio, iob1)[:2], strict=True) == (2, 0, 0)


def test_a_stray_end_tag_does_not_make_a_file_bioes(write):
    gold = write("gold.txt", "Adé B-PER\n\n" * 20)
    predicted = write("p.txt", "Adé B-PER\n\n" * 19 + "Adé E-PER\n")
    assert counts(*read_scored(gold, predicted)[:2], strict=True) == (20, 19, 19)


def test_offsets_that_cut_words_otherwise_are_compared_by_character(write):
    gold = write("gold.jsonl", [{"text": "eKapa Adé", "label": [[1, 5, "LOC"], [6, 9, "PER"]]}])
    predicted = write("p.jsonl", [{"text": "eKapa Adé", "label": [[2, 5, "LOC"], [6, 9, "PER"]]}])
    assert counts(*read_scored(gold, predicted)[:2]) == (2, 2, 1)


def test_conlleval_example(shared):
    gold, predicted, _ = read_scored(shared / "scoring" / "conll2000-tags.txt")
    assert counts(gold, predicted) == (459, 539, 371)
    assert counts(gold, predicted, strict=True) == (459, 455, 322)


def test_published_predictions(published, mirror):
    for row in published:
        files = mirror / row["gold"], mirror / row["predictions"]
        if not row["f1_on_this_gold"]:
            with pytest.raises(BenchError, match=r":\d+: sentence \d+"):
                read_scored(*files)
            continue
        gold, predicted, correct = counts(*read_scored(*files)[:2])
        assert round(200 * correct / (gold + predicted), 2) == float(row["f1_on_this_gold"])


def test_other_text_is_scored_on_request(write):
    gold = write("gold.txt", GOLD)
    files = gold, write("p.txt", rows("x {p}", ["B-PER", "O", "O", "O"]) + "\nhe O\ncame O\n")
    with pytest.raises(BenchError, match=r"other text.* --accept-other-text"):
        benchmark.score(*files)
    assert benchmark.score(*files, accept_other_text=True).recall == 0.5
    with pytest.raises(BenchError, match="has 3 tokens"):
        benchmark.score(gold, write("p.txt", GOLD + "o O\n"), accept_other_text=True)
    with pytest.raises(BenchError, match="needs two files"):
        benchmark.score(gold, accept_other_text=True)


def test_gold_whose_entities_are_cut_into_one_token_sentences_is_refused(write):
    with pytest.raises(BenchError, match="one token each"):
        read_scored(write("both.txt", "Adé B-PER B-PER\n\nÒjó I-PER O\n\n" * 3))
