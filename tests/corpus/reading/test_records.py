"""Files with a sentence to a record or a row."""

import json
import unicodedata

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError

TEXT = "Adé lọ sí Èkó."
TOKENS = ["Adé", "lọ", "sí", "Èkó", "."]
TAGS = ["B-PER", "O", "O", "B-LOC", "O"]
OFFSETS = [[0, 3, "PER"], [10, 13, "LOC"]]
SENTENCE = Sentence(tuple(TOKENS), (Span(0, 1, "PER"), Span(3, 4, "LOC")))


def result(offsets):
    values = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [kind]} for a, b, kind in offsets]
    return {"result": [{"type": "relation"}, *({"type": "labels", "value": v} for v in values)]}


def task(*annotations):
    return {"id": 1, "annotations": annotations, "predictions": [], "data": {"text": TEXT}}


FILES = {
    "words.jsonl": [{"labels": TAGS, "chunk_tags": ["B-NP"] * 5, "words": TOKENS}],
    "unknown-keys.jsonl": [{"ọ̀rọ̀": TOKENS, "àmì": TAGS}],
    "strings.jsonl": [{"text": " ".join(TOKENS), "tags": " ".join(TAGS)}],
    "array.json": json.dumps([{"tokens": TOKENS, "tags": TAGS}], indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": [{"tokens": TOKENS, "tags": TAGS}]}),
    "no-suffix": [{"text": TEXT, "label": OFFSETS[::-1]}],
    "doccano-relations.jsonl": [
        {
            "text": TEXT,
            "entities": [{"label": t, "start_offset": a, "end_offset": b} for a, b, t in OFFSETS],
            "relations": [],
        }
    ],
    "spacy.json": json.dumps([[TEXT, {"entities": OFFSETS}]]),
    "label-studio.json": json.dumps([task(result(OFFSETS)), task()]),
    "ground-truth.json": json.dumps([task(result([]), result(OFFSETS) | {"ground_truth": True})]),
    "label-studio-min.json": json.dumps(
        [{"text": TEXT, "label": [item["value"] for item in result(OFFSETS)["result"][1:]]}]
    ),
    "rows.csv": f"tags,sentence\n{' '.join(TAGS)},{' '.join(TOKENS)}\n",
    "headerless.tsv": f"{' '.join(TOKENS)}\t{','.join(TAGS)}\n",
    "pandas.csv": f',tokens,ner_tags\n0,"{TOKENS}","{TAGS}"\n',
    "numpy.csv": f"tokens;ner_tags\n{TOKENS};{TAGS}\n".replace(",", ""),
    "offsets.csv": f'text,label\n{TEXT},"{[tuple(offset) for offset in OFFSETS]}"\n',
}


@pytest.mark.parametrize("name", FILES)
def test_shapes(name, read):
    assert read(name, FILES[name]) == (SENTENCE,)


def test_offsets_count_in_the_text_before_nfc(read):
    text = unicodedata.normalize("NFD", TEXT)
    assert read("a.jsonl", [{"text": text, "label": [[0, 4, "PER"], [13, 18, "LOC"]]}]) == (
        SENTENCE,
    )


def test_browser_offsets_count_an_emoji_twice(read):
    label = [{"start": 3, "end": 6, "text": "Adé", "labels": ["PER"]}]
    [sentence] = read("a.jsonl", [{"text": "😀 Adé lọ", "label": label}])
    assert (sentence.tokens, sentence.spans) == (("😀", "Adé", "lọ"), (Span(1, 2, "PER"),))


def test_tokens_split_at_entity_edges_and_spaces_are_trimmed(write):
    corpus = read_corpus(write("a.jsonl", [{"text": "ti eKapa  x", "label": [[4, 9, "LOC"]]}]))
    assert corpus.splits["all"] == (Sentence(("ti", "e", "Kapa", "x"), (Span(2, 3, "LOC"),)),)
    assert [note.kind for note in corpus.notes] == ["edge-space", "split-word", "schema"]


@pytest.mark.parametrize("record", [{"label": [[1, 3, "LOC"]]}, {"tags": "O B-LOC I-LOC O O"}])
def test_unspaced_text_is_read_by_character(record, write):
    corpus = read_corpus(write("yi.jsonl", [{"text": "ꉢꀒꎂꁧ。", **record}]))
    assert corpus.unit == "character"
    assert corpus.splits["all"] == (Sentence(tuple("ꉢꀒꎂꁧ。"), (Span(1, 3, "LOC"),)),)


def test_named_keys_pos_and_group(read):
    record = {"tokens": ["a"], "tags": ["O"], "fine": ["B-X"], "upos": ["N"], "meta": {"doc": 7}}
    [sentence] = read("a.jsonl", [record], columns="tag=fine", group="doc")
    assert (sentence.spans, sentence.pos, sentence.group) == ((Span(0, 1, "X"),), ("N",), "7")


GOOD = json.dumps({"text": TEXT, "label": OFFSETS}) + "\n"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": [[0, 6, "PER"], [4, 9, "LOC"]]}, "overlap"),
        ({"text": TEXT, "label": [[10, 99, "LOC"]]}, "mark nothing"),
        ({"text": TEXT, "label": [[3, 4, "LOC"]]}, "mark nothing"),
        (
            {"text": TEXT, "label": [{"start": 0, "end": 3, "text": "Èkó", "type": "X"}]},
            "not 'Èkó'",
        ),
        ({"text": TEXT, "label": [{"text": "Adé", "type": "PER"}]}, "no character offsets"),
        ({"text": TEXT, "label": [[0, 3]]}, "not an entity"),
        ({"label": []}, "need the text"),
        ({"text": "\ud800", "label": []}, "surrogate"),
        (task(result([]), result(OFFSETS)), "disagree"),
        (7, "expected a JSON object"),
    ],
)
def test_bad_offsets_are_refused_with_their_line(record, message, read):
    with pytest.raises(BenchError, match=f"a.jsonl:2: .*{message}"):
        read("a.jsonl", GOOD + json.dumps(record) + "\n" + GOOD)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + GOOD[:-2] + "\n" + GOOD, ":2: not valid JSON"),
        (f"[{GOOD},", "does not close"),
        ([{"tokens": TOKENS, "tags": TAGS[1:]}], ":1: 5 tokens, but 4"),
        ([{"tokens": ["a", None], "tags": ["O", "O"]}], ":1: 'tokens' should be"),
        ([{"text": TEXT}], "--columns"),
    ],
)
def test_bad_records_are_refused(content, message, read):
    with pytest.raises(BenchError, match=message):
        read("a.jsonl", content)


def test_saved_datasets_use_their_own_label_names(tmp_path):
    datasets = pytest.importorskip("datasets")
    names = datasets.Sequence(datasets.ClassLabel(names=["B-LOC", "B-PER", "O"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=names)

    def dataset(tags):
        return datasets.Dataset.from_dict({"tokens": [TOKENS], "ner_tags": [tags]}, features)

    splits = dict.fromkeys(["train", "validation", "test"], dataset([1, 2, 2, 0, 2]))
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    for source in (tmp_path / "saved", f"hf:{tmp_path / 'saved'}"):
        assert read_corpus(source).splits == dict.fromkeys(["train", "dev", "test"], (SENTENCE,))
    dataset([1, -1, 2, 0, 2]).save_to_disk(tmp_path / "unlabelled")
    with pytest.raises(BenchError, match="'-1' is not a tag"):
        read_corpus(tmp_path / "unlabelled", ReadOptions())
