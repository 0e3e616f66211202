"""Files as people save them, whole and damaged."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from benchmark.corpus.alignment import read_predictions
from benchmark.corpus.formats import ReadOptions, read_corpus
from benchmark.problems import BenchError
from support import read_scored

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error" not in EXPECTED[name]])
def test_file_reads_as_expected(name):
    sentences = read_corpus(INPUTS / name).splits["all"]
    found = {
        "sentences": len(sentences),
        "tokens": sum(map(len, sentences)),
        "entities": Counter(span.type for sentence in sentences for span in sentence.spans),
    }
    expected = {key: value for key, value in EXPECTED[name].items() if key != "why"}
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error" in EXPECTED[name]])
def test_file_is_refused_as_expected(name):
    with pytest.raises(BenchError, match=EXPECTED[name]["error"]):
        read_corpus(INPUTS / name)


def test_equal_corpora_have_one_hash():
    names = ["clean.conll", "nfd.conll", "bom-crlf.conll", "utf16.tsv", "doccano.jsonl"]
    hashes = {read_corpus(INPUTS / name).hash for name in names}
    assert len(hashes) == 1
    assert read_corpus(INPUTS / "bilou.conll").hash not in hashes


def test_named_encoding():
    legacy = read_corpus(INPUTS / "yi-gb18030.txt", ReadOptions(encoding="gb18030"))
    assert legacy == read_corpus(INPUTS / "yi.txt")
    assert legacy.unit == "character"
    with pytest.raises(BenchError, match="Unknown --encoding"):
        read_corpus(INPUTS / "yi.txt", ReadOptions(encoding="yi"))


@pytest.mark.parametrize(
    "labels", ["O,B-PER", "O\nB-PER\n", '["O", "B-PER"]', '{"1":"B-PER","0":"O"}']
)
def test_integer_tags_take_their_names_from_a_list_or_file(labels, write):
    given = labels if labels == "O,B-PER" else str(write("labels.txt", labels))
    corpus = read_corpus(INPUTS / "integer-tags.jsonl", ReadOptions(labels=given))
    assert [(s.start, s.end, s.type) for s in corpus.splits["all"][0].spans] == [(0, 1, "PER")]


SPLINTERS = [b"\t", b" ", b"\n", b",", b'"', b"#", b"[", b"]", b"{", b"}", b"-", b"0", b"\xff"]
SPLINTERS += [b"null", b"[]", b"{}", b"B-", b"O", b"\xcc\x81", b"\\ud800", b"-DOCSTART-", b"-1"]


def mutate(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 3, 10, 60, len(data)])
        data = data[:start] + rng.choice([b"", data[start:end] * 2, *SPLINTERS]) + data[end:]
    return data


@pytest.mark.parametrize("name", EXPECTED)
def test_mutations_give_a_result_or_an_error_that_names_the_file(name, tmp_path):
    rng = random.Random(name)
    path = tmp_path / name
    clean = INPUTS / "clean.conll"
    gold = read_corpus(clean).splits["all"]
    for _ in range(40):
        path.write_bytes(mutate((INPUTS / name).read_bytes(), rng))
        for attempt in (
            lambda: read_corpus(path).hash,
            lambda: read_scored(path),
            lambda: read_scored(clean, path),
            lambda: read_predictions(path, gold, ["test-1", "test-2"]),
        ):
            try:
                attempt()
            except BenchError as error:
                assert name in str(error)
