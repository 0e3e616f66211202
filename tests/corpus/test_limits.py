import json

import pytest

from benchmark.corpus import limits
from benchmark.corpus.corpora import read_corpus
from benchmark.problems import BenchError

LONG = limits.SENTENCE_TOKENS + 1
PAST_A_LIMIT = {
    "long.txt": ("b O\n\n" + "a O\n" * LONG, ":3: .* lack sentence breaks"),
    "long.jsonl": ([{"tokens": ["a"] * LONG, "tags": ["O"] * LONG}], "lack sentence breaks"),
    "long-text.jsonl": ([{"text": "a " * LONG, "label": []}], "lack sentence breaks"),
    "one-line.txt": ("a O " * LONG, "columns"),
    "token.txt": ("a O\n" + "x" * (limits.TOKEN_CHARACTERS + 1) + " O\n", ":2: .* characters"),
    "types.txt": ("".join(f"a B-T{n}\n" for n in range(limits.ENTITY_TYPES + 1)), "entity types"),
    "deep.jsonl": ('{"text": "a", "label": [], "x": ' + "[" * 60 + "]" * 60 + "}", "nests"),
    "deeper.jsonl": ('{"x": ' + "[" * 100_000, "nests"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, read):
    content, message = PAST_A_LIMIT[name]
    with pytest.raises(BenchError, match=f"{name}.*{message}"):
        read(name, content)


def test_a_sentence_at_the_limit_is_read(read):
    assert len(read("a.txt", "ab O\n" * limits.SENTENCE_TOKENS)[0]) == limits.SENTENCE_TOKENS


def test_a_file_without_breaks_is_refused_before_its_end_is_read(tmp_path):
    path = tmp_path / "huge.txt"
    path.write_bytes(b"word O\n" * 200_000 + b"\xff")
    with pytest.raises(BenchError, match="lack sentence breaks"):
        read_corpus(path)


def test_a_long_table_needs_no_blank_rows(read):
    rows = "".join(f"{n // 10},word,O\n" for n in range(3 * limits.SENTENCE_TOKENS))
    assert set(map(len, read("a.csv", "sentence,word,tag\n" + rows))) == {10}


def test_json_is_read_through_a_window_the_size_of_a_record(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    records = [{"tokens": [f"word{n}" * 9, "."], "tags": ["O", "O"]} for n in range(8000)]
    sentences = read("a.jsonl", records)
    assert [(s.line, list(s.tokens)) for s in sentences] == [
        (line, record["tokens"]) for line, record in enumerate(records, 1)
    ]
    with pytest.raises(BenchError, match=r"a.json:1: .* 1,000 characters"):
        read("a.json", json.dumps({"data": records}))
