"""A model's pre-labels are no gold until someone has checked them."""

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.problems import BenchError
from support import read_scored

RECORD = {"text": "Adé lọ", "model_labels_checked": "no", "model_labels": "0:3:PER"}
KEPT = {"text": "Bísí dé", "label": [[0, 4, "PER"]]}


@pytest.mark.parametrize(
    ("exported", "found"),
    [
        ({"label": [[0, 3, "PER"]], "Comments": []}, []),
        ({"label": [[0, 3, "PER"]], "Comments": ["not ok"]}, []),
        ({"label": [], "Comments": []}, []),
        ({"label": [[0, 3, "LOC"]]}, ["Adé/LOC"]),
        ({"label": [[0, 3, "PER"]], "Comments": [{"id": 1, "comment": "Ok."}]}, ["Adé/PER"]),
        ({"label": [[0, 3, "PER"]], "model_labels_checked": "yes"}, ["Adé/PER"]),
    ],
)
def test_doccano_counts_a_correction_a_comment_or_a_yes(exported, found, names):
    assert names("a.jsonl", [RECORD | exported, KEPT]) == [*found, "Bísí/PER"]


def test_a_sheet_that_was_saved_as_csv(write):
    rows = ["sentence;token;tag;Model labels checked", "1;Adé;B-PER;No", "1;lọ;O;", ";;;"]
    rows += ["2;Bísí;B-PER;x", "2;dé;O;", "3;Ó;O;", "3;dé;O;"]
    corpus = read_corpus(write("a.csv", "\n".join(rows)))
    assert [sentence.tokens for sentence in corpus.splits["all"]] == [("Bísí", "dé")]
    places = [note.place[-7:] for note in corpus.notes if note.kind == "unchecked"]
    assert places == ["a.csv:2", "a.csv:7"]


def test_a_full_width_number_cuts_no_sentence(names):
    rows = "sentence,token,tag,model_labels_checked\n"
    rows += "１,Ilé,B-LOC,yes\n1,Ifẹ̀,I-LOC,\n2,Ó,O,no\n2,dé,O,\n"
    assert names("a.csv", rows) == ["Ilé Ifẹ̀/LOC"]


def test_pre_labels_can_be_scored_but_are_no_gold(write):
    file = write("model.conll", "# model_labels_checked = no\nAdé\tB-PER\nlọ\tO\n")
    with pytest.raises(BenchError, match="Change model_labels_checked from no to yes"):
        read_corpus(file)
    assert (
        read_scored(write("gold.conll", "Adé\tB-LOC\nlọ\tO\n"), file)[1][0].spans[0].type == "PER"
    )


def test_a_sentence_in_capitals_is_no_list_of_tags(names):
    rows = "token,tag,model_labels_checked,as written\nADÉ,B-PER,yes,ADÉ LỌ\nLỌ,O,,\n"
    assert names("a.csv", rows) == ["ADÉ/PER"]


def test_a_task_without_annotations_is_not_one_without_entities(read):
    task = {"data": {"text": "Adé lọ"}, "predictions": [{"result": []}]}
    done = {"data": {"text": "Ó dé"}, "annotations": [{"result": []}]}
    assert [sentence.tokens for sentence in read("a.json", [task, done])] == [("Ó", "dé")]
