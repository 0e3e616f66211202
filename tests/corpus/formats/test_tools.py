"""What annotation tools and libraries write, beyond the samples in `tool_files`."""

import json

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError
from support import read_scored

TAGGED = Sentence(("Adé", "lọ"), (Span(0, 1, "PER"),), ("PROPN", "VERB"))
OBJECTS = [
    {"id": 1, "text": "Adé", "upos": "PROPN", "ner": "S-PER", "multi_ner": ["S-PER"]},
    {"id": 2, "text": "lọ", "upos": "VERB", "feats": "A=b", "ner": "O"},
]
SPACY = [{"orth": "Adé", "tag": "PROPN", "ner": "U-PER"}, {"orth": "lọ", "tag": "VERB", "ner": "O"}]
TWICE = {
    "stanza.json": json.dumps([[], OBJECTS, OBJECTS], indent=1),
    "stanza.jsonl": [OBJECTS, OBJECTS],
    "objects.jsonl": [{"text": "Adé lọ", "tokens": OBJECTS}] * 2,
    "spacy.json": [{"id": 0, "paragraphs": [{"sentences": [{"tokens": SPACY}]}] * 2}],
    "spacy.iob": "Adé|PROPN|I-PER lọ|VERB|O\n\n" * 2,
    "columns.iob": "Adé|PROPN|B-PER\nlọ|VERB|O\n\n" * 2,
}


@pytest.mark.parametrize("name", TWICE)
def test_tokens_with_pos(name, read):
    assert read(name, TWICE[name]) == (TAGGED, TAGGED)


def test_stanzas_multiword_token_has_the_tag(read):
    words = [{"id": 1, "text": "ní"}, {"id": 2, "text": "Èkó"}]
    tokens = [
        {"id": [1, 2], "text": "lÉkó", "ner": "S-LOC"},
        *words,
        {"id": 3, "text": "ni", "ner": "O"},
    ]
    assert read("a.json", json.dumps([tokens])) == (Sentence(("lÉkó", "ni"), (Span(0, 1, "LOC"),)),)


def test_spacys_pos_is_never_taken_for_entities(read):
    tokens = [{"orth": "Adé", "tag": "NNP"}, {"orth": "lọ", "tag": "VB"}]
    with pytest.raises(BenchError, match="found no tag"):
        read("a.json", [{"paragraphs": [{"sentences": [{"tokens": tokens}]}]}])


def test_spacys_document_json(names):
    tokens = [{"id": 0, "start": 0, "end": 3, "tag": "NNP"}, {"id": 1, "start": 4, "end": 6}]
    ents, sents = [{"start": 0, "end": 3, "label": "PER"}], [{"start": 0, "end": 6}]
    record = {"text": "Adé lọ", "ents": ents, "sents": sents, "tokens": tokens}
    assert names("a.jsonl", [record]) == ["Adé/PER"]


def test_iob_words_may_hold_a_bar_but_need_a_tag(read):
    assert read("a.iob", "Adé|B-PER ||O a|b|O lọ|O sí|O\n")[0].tokens[:3] == ("Adé", "|", "a|b")
    with pytest.raises(BenchError, match=r"a.iob:2: 'sí' is not word\|TAG"):
        read("a.iob", "Adé|B-PER lọ|O\nAdé|B-PER lọ|O sí\n")


def test_gliner_and_cluener_include_the_end(names):
    gliner = [{"tokenized_text": ["Ó", "dé"], "ner": []}]
    gliner += [{"tokenized_text": ["Adé", "Òjó", "lọ"], "ner": [[0, 1, "person"]]}]
    assert names("a.json", json.dumps(gliner)) == ["Adé Òjó/person"]
    cluener = [
        {"text": "ꀒꁧ", "label": {}},
        {"text": "ꉢꀒꎂꉢꀒ", "label": {"X": {"ꉢꀒ": [[0, 1], [3, 4]]}}},
    ]
    assert names("a.json", cluener) == ["ꉢ ꀒ/X"] * 2


def answer(verdict, kind, **more):
    tokens = [{"text": "Adé", "start": 0, "end": 3, "id": 0}, {"text": "lọ", "start": 4, "end": 6}]
    spans = [{"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": kind, **more}]
    return {"text": "Adé lọ", "_input_hash": 1, "tokens": tokens, "spans": spans, "answer": verdict}


def test_prodigy_keeps_one_accepted_answer_for_each_text(names, read):
    answers = [answer("reject", "LOC"), answer("ignore", "X"), *[answer("accept", "PER")] * 2]
    assert names("a.jsonl", answers) == ["Adé/PER"]
    assert names("a.jsonl", [answer("accept", "LOC", answer="reject")]) == []
    with pytest.raises(BenchError, match=r"a.jsonl:5: .*a.jsonl:3 disagree"):
        read("a.jsonl", [*answers, answer("accept", "ORG")])
    with pytest.raises(BenchError, match=r"no sentences.* 'reject'"):
        read("a.jsonl", answers[:1])


def test_prodigys_binary_answers_are_reported(write):
    notes = read_corpus(write("a.jsonl", [answer("accept", "PER") | {"_view_id": "ner"}])).notes
    assert notes[0].kind == "binary-answer"


@pytest.mark.parametrize("separator", ",\t")
def test_label_studios_tables_have_a_row_for_each_annotation(separator, write):
    label = json.dumps([{"start": 0, "end": 3, "text": "Adé", "labels": ["PER"]}]).replace(
        '"', '""'
    )
    rows = [("annotation_id", "annotator", "id", "who", "text")]
    rows += [(number, number, "1", f'"{label}"', "Adé lọ") for number in "12"]
    rows += [("", "", "2", "", "Bísí dé"), ("3", "1", "3", "", "Ó dé")]
    corpus = read_corpus(write("a.csv", "".join(separator.join(row) + "\n" for row in rows)))
    assert [(s.tokens[0], len(s.spans)) for s in corpus.splits["all"]] == [("Adé", 1), ("Ó", 0)]
    assert [note.kind for note in corpus.notes] == ["repeated-task", "unannotated", "schema"]


def test_label_studios_taxonomy(names):
    def result(kind, start, **value):
        return {"type": kind, "value": {"start": start, "end": start + 3, **value}}

    results = [result("labels", 0, labels=["PER"]), result("taxonomy", 0, taxonomy=[["Farmer"]])]
    results += [
        result("taxonomy", 4, taxonomy=[["LOC", "Town"]]),
        result("choices", 4, choices=["x"]),
    ]
    results += [{"type": "taxonomy", "value": {"taxonomy": [["News"]]}}]
    task = {"data": {"text": "Adé Èkó"}, "annotations": [{"result": results}]}
    assert names("a.json", [task]) == ["Adé/PER", "Èkó/LOC/Town"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train.spacy", "x\0", "DocBin.* python -c"),
        ("a.xml", '<?xml version="1.0"?>\n<xmi:XMI>', "XMI.* WebAnno TSV 3"),
        ("a.json", '{"%TYPES": {}}', "UIMA's JSON.* WebAnno TSV 3"),
        ("a.tsv", " # de.tudarmstadt.x.NamedEntity | value\n1-1\tAdé\tB-PER\n", "older WebAnno"),
        ("a.txt", 'Mo rí <ENAMEX TYPE="PER">Adé</ENAMEX>', "XML"),
        ("a.conll.xz", "x\0", "Unpack"),
    ],
)
def test_formats_that_are_not_read_are_named(name, content, message, read):
    with pytest.raises(BenchError, match=f"{name} is .*{message}"):
        read(name, content)


def test_prodigys_spans_are_scored_as_predictions(write):
    files = write("gold.txt", "Adé B-PER\nlọ O\n"), write("p.jsonl", [answer("accept", "LOC")])
    assert read_scored(*files)[1][0].spans == (Span(0, 1, "LOC"),)
