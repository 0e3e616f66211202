"""Round trips through tag schemes, writers and readers."""

import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import IOB2, IOBES, Entities

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.schemes import Scheme, decode, encode
from benchmark.corpus.types import Sentence, Span
from benchmark.corpus.writers import ExportFormat, render
from benchmark.problems import BenchError

WORDS = ["Adé", "Ọ̀yọ́", "ꀒ", "O", "B-PER", "text", "tag", "=1+1", "#", "# x", "#Èkó", "Ilé Ifẹ̀"]
WORDS += [",", ";", '"', "'", '"a"', "[", "{", "_", "007", "a\u2028b", "10\xa0000"]
BLANKS = ["", " ", "\u3000"]
TYPES = ["PER", "LOC", "GPE-LOC", "地名", "work of art", "<b>|=1+1_%[red]"]


@st.composite
def corpora(draw, words=WORDS + BLANKS):
    with_pos = draw(st.booleans())
    sentences = []
    for _ in range(draw(st.integers(1, 4))):
        tokens = draw(st.lists(st.sampled_from(words), min_size=1, max_size=6))
        tags = [draw(st.sampled_from("OOBI")) for _ in tokens]
        spans = decode([t if t == "O" else f"{t}-{draw(st.sampled_from(TYPES))}" for t in tags])
        # A column that held anything but nouns for entities alone would not be taken for POS.
        choices = (["NOUN", "v", "PRP$"] if tag == "O" else ["NOUN", "n"] for tag in tags)
        pos = tuple(draw(st.sampled_from(choice)) for choice in choices)
        sentences.append(Sentence(tuple(tokens), spans, pos if with_pos else None))
    return tuple(sentences)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@pytest.mark.parametrize("format", get_args(ExportFormat))
@given(corpora(), st.sampled_from(get_args(Scheme)), st.booleans())
def test_every_writer_round_trips(scratch, format, sentences, scheme, with_ids):
    ids = [f"test-{n + 1}" for n in range(len(sentences))]
    path = scratch / f"out.{format}"
    path.write_bytes(render(sentences, format, scheme, ids if with_ids else None).encode())
    read = read_corpus(path, ReadOptions(unit="token")).splits["all"]
    assert read == sentences
    assert not any(span.repaired for sentence in read for span in sentence.spans)
    assert read_predictions(path, sentences, ids).spans == [s.spans for s in sentences]


@given(corpora(WORDS), st.sampled_from(["token", "character"]))
def test_exported_offsets_import_as_the_same_spans(scratch, sentences, unit):
    ids = [f"dev-{n + 1}" for n in range(len(sentences))]
    rows = map(json.loads, render(sentences, "jsonl", ids=ids, unit=unit).splitlines())
    kept = [{"id": row["id"], "entities": row["entities"]} for row in rows]
    path = scratch / "offsets.json"
    path.write_text(json.dumps(kept[::-1]))
    assert read_predictions(path, sentences, ids, unit).spans == [s.spans for s in sentences]


@given(corpora(), st.sampled_from(get_args(Scheme)))
def test_every_scheme_round_trips(sentences, scheme):
    for sentence in sentences:
        assert decode(encode(sentence.spans, len(sentence), scheme), scheme) == sentence.spans


@pytest.mark.parametrize(("scheme", "theirs"), [("BIO", IOB2), ("BIOES", IOBES)])
@given(st.data())
def test_decoding_equals_seqeval(scheme, theirs, data):
    choices = [f"{prefix}-{kind}" for prefix in scheme.replace("O", "") for kind in "XY"]
    tags = data.draw(st.lists(st.sampled_from(["O", *choices]), min_size=1, max_size=12))
    spans = decode(tags, scheme)
    assert [(s.type, s.start, s.end - 1) for s in spans] == get_entities(tags)
    strict = [Span(e.start, e.end, e.tag) for e in Entities([tags], theirs).entities[0]]
    assert [span for span in spans if not span.repaired] == strict


def test_json_rows():
    sentence = Sentence(("ní", "Ilé", "Ifẹ̀"), (Span(1, 3, "LOC"),))
    assert json.loads(render([sentence], "jsonl", ids=["test-1"])) == {
        "id": "test-1",
        "tokens": ["ní", "Ilé", "Ifẹ̀"],
        "ner_tags": ["O", "B-LOC", "I-LOC"],
        "text": "ní Ilé Ifẹ̀",
        "entities": [{"start": 3, "end": 11, "type": "LOC", "text": "Ilé Ifẹ̀"}],
    }


def test_a_token_that_conll_cannot_hold_is_refused():
    with pytest.raises(BenchError, match="jsonl"):
        render([Sentence(("a\nb",))], "conll")
