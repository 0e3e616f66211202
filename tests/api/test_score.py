"""`score` on Python objects."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

import benchmark
from benchmark import BenchError, Corpus, Sentence, Span
from benchmark.corpus.schemes import encode
from support import made_up, write

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
TAG = st.sampled_from(TAGS)
PAIRS = st.lists(st.lists(st.tuples(TAG, TAG), max_size=8), max_size=5)
GOLD = made_up(30)
FOUND = [replace(sentence, spans=sentence.spans[:1]) for sentence in GOLD]


def tags(sentences, scheme="BIO"):
    return [encode(sentence.spans, len(sentence), scheme) for sentence in sentences]


def counts(scores):
    return scores.gold, scores.predicted, scores.correct


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("strict", [False, True])
@given(PAIRS)
def test_lists_of_tags_score_as_in_seqeval(strict, pairs):
    plainly_bio = ["B-PER", "O", "B-PER"]
    gold, found = ([plainly_bio, *([p[side] for p in s] for s in pairs)] for side in (0, 1))
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    theirs = classification_report(gold, found, output_dict=True, zero_division=0, **mode)
    for row in benchmark.score(gold, found, strict=strict).rows:
        expected = theirs["micro avg" if row["type"] == "all" else row["type"]]
        assert [row[key] for key in ("precision", "recall", "f1", "gold")] == pytest.approx(
            [expected[key] for key in ("precision", "recall", "f1-score", "support")]
        )


def test_every_form_of_either_side_scores_as_two_files_do(here):
    files = write(here / "gold.txt", GOLD), write(here / "found.txt", FOUND)
    expected = benchmark.score(*files)
    assert expected.gold > expected.predicted == expected.correct == 30

    def forms(sentences):
        in_schemes = [tags(sentences, scheme) for scheme in ("BIO", "BIOES", "BILOU")]
        return [sentences, Corpus({"all": tuple(sentences)}), *in_schemes]

    for gold in [files[0], *forms(GOLD)]:
        for found in [str(files[1]), *forms(FOUND), [sentence.spans for sentence in FOUND]]:
            assert benchmark.score(gold, found, strict=True).by_type == expected.by_type


def test_an_entity_may_start_with_i_only_against_iob1_gold():
    found = tags(FOUND, "IOB1")
    assert benchmark.score(tags(GOLD, "IOB1"), found, strict=True).correct == 30
    assert benchmark.score(tags(GOLD), found, strict=True).correct == 0
    assert benchmark.score(tags(GOLD), found).correct == 30


@pytest.mark.parametrize("labels", [TAGS, dict(enumerate(TAGS)), ",".join(TAGS)])
def test_integers_are_named_by_labels(labels):
    gold, found = np.array([[1, 2, 0], [3, 0, 1]]), [np.array([1, 2, 0]), list(np.array([3, 4, 0]))]
    assert counts(benchmark.score(gold, found, labels=labels)) == (3, 2, 1)


def test_types_are_mapped_and_respelled_as_in_files():
    gold, found = [["B-PER", "O", "B-DATE", "B-LOC"]], [["B-per", "O", "B-TIME", "O"]]
    assert counts(benchmark.score(gold, found)) == (3, 2, 1)
    assert counts(benchmark.score(gold, found, map={"TIME": "DATE", "LOC": "O"})) == (2, 2, 2)


def test_scores_print_as_a_table():
    scores = benchmark.score([["B-PER", "B-LOC"]], [["B-PER", "O"]])
    assert [row["type"] for row in scores.rows] == ["LOC", "PER", "all"]
    assert "66.67" in repr(scores)
    assert "<table" in scores._repr_html_()


ONE = [["B-PER", "O"]]


@pytest.mark.parametrize(
    ("gold", "found", "options", "message"),
    [
        (ONE, None, {}, "Give the predictions too"),
        (ONE, [], {}, "predictions holds no sentences"),
        (ONE[0], ONE[0], {}, r"gold\[0\] is 'B-PER', not a list"),
        (ONE, [1, 0], {}, r"predictions\[0\] is 1, not a list"),
        (ONE, [{"tags": ONE[0]}], {}, "not a list"),
        (ONE, ONE * 2, {}, "2 sentences in predictions and 1 in gold"),
        (ONE * 2, [*ONE, ["O"]], {}, "index 1 has 1 tags in predictions and 2 in gold"),
        (ONE, [[1, 0]], {}, r"predictions\[0\]\[0\]: the tags are integers"),
        (ONE, [[1, -100]], {"labels": TAGS}, r"predictions\[0\]\[1\]: tag '-100' has no name"),
        (ONE, [[1, 0]], {"labels": {"O": 0}}, "from numbers to names"),
        (ONE, [["B-PER", None]], {}, r"predictions\[0\]\[1\]: None is not a tag"),
        (ONE, [[0.9, 0.1]], {}, "0.9 is not a tag"),
        (ONE, [["B-PER", "went"]], {}, r"predictions\[0\]\[1\]: 'went' is not a tag"),
        (ONE, [["Adé", "lọ"]], {}, "'Adé' is not a tag"),
        (ONE, [[Span(1, 3, "PER")]], {}, r"predictions\[0\]: .* past the 2 tokens"),
        ([["O", "O"]], ONE, {}, "gold data has no entities"),
        (ONE, ONE, {"columns": "token,tag"}, "neither side is one"),
        (ONE, ONE, {"unit": "character"}, "need tokens on both sides"),
        (Corpus({"train": GOLD, "test": GOLD}), FOUND, {}, r"splits\['test'\]"),
        ([Sentence(("Adé", "lọ"))], [Sentence(("Èkó", "dé"))], {}, "sentence 1 .* is other text"),
    ],
)
def test_mistakes_are_refused(gold, found, options, message):
    with pytest.raises(BenchError, match=message):
        benchmark.score(gold, found, **options)


def test_an_export_scores_where_a_token_starts_with_a_mark(here):
    sentences = [*GOLD, Sentence(("Àbẹ̀bi", "\u0301Ọmọ", "dé"), (Span(0, 2, "PER"),))]
    exported = write(here / "test.jsonl", sentences, "jsonl")
    assert benchmark.score(exported, exported).f1 == 1
