"""Files as people save them, whole and damaged."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.problems import BenchError
from support import read_scored

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = {
    folder / name: expected
    for folder in (INPUTS, INPUTS.with_name("tool_files"))
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items()
}
REFUSED = {path: x["error"] for path, x in EXPECTED.items() if "error" in x}
NEEDS_OPTIONS = {"doccano-emoji-zh.jsonl": ReadOptions(offsets="utf-16")}


def files(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@files([path for path in EXPECTED if path not in REFUSED])
def test_file_reads_as_expected(path):
    corpus = read_corpus(path, NEEDS_OPTIONS.get(path.name, ReadOptions()))
    sentences = [sentence for split in corpus.splits.values() for sentence in split]
    found = {
        "sentences": len(sentences),
        "tokens": sum(map(len, sentences)),
        "entities": Counter(span.type for sentence in sentences for span in sentence.spans),
        "names": sorted("".join(s.tokens[x.start : x.end]) for s in sentences for x in s.spans),
        "has_pos": corpus.has_pos,
    }
    expected = {key: x for key, x in EXPECTED[path].items() if key not in ("why", "or_error")}
    assert {key: found[key] for key in expected} == expected


@files(list(REFUSED))
def test_file_is_refused_as_expected(path):
    with pytest.raises(BenchError, match=REFUSED[path]):
        read_corpus(path)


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


@files([path for path in EXPECTED if path.is_file()])
def test_mutations_give_a_result_or_an_error_that_names_the_file(path, tmp_path):
    name, data = path.name, path.read_bytes()
    rng = random.Random(name)
    path = tmp_path / name
    clean = INPUTS / "clean.conll"
    gold = read_corpus(clean).splits["all"]
    for _ in range(40):
        path.write_bytes(mutate(data, rng))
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
