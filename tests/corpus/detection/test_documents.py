"""Documents that a file marks by itself."""

import pytest

from benchmark.corpus.corpora import read_corpus


def records(key, *values):
    return [{"tokens": ["x"], "tags": ["O"], key: value} for value in values]


MARKED = {
    "docstart.txt": "-DOCSTART- -X- O\n\nx N O\n\ny N O\n\n-DOCSTART- -X- O\n\nz N O\n",
    "newdoc.txt": "# newdoc\nx O\n\ny O\n\n# newdoc\nz O\n",
    "newdoc-id.txt": "# newdoc id = a\nx O\n\ny O\n\n# newdoc id = b\nz O\n",
    "comment.txt": "# doc_id = a\nx O\n\n# doc_id = a\ny O\n\n# doc_id = b\nz O\n",
    "column.csv": "Document,word,tag\nA,x,O\n,,\n,y,O\n,,\nB,z,O\n",
    "key.jsonl": records("doc_id", 0, 0, 1),
    "nested.jsonl": records("meta", {"docId": "a"}, {"docId": "a"}, {"docId": "b"}),
}
UNMARKED = {
    "one-marker.txt": "x O\n\n-DOCSTART- O\n\ny O\n\nz O\n",
    "one-value.jsonl": records("doc_id", "a", "a", "a"),
    "text.jsonl": [{"document": word, "tags": ["O"]} for word in "xyz"],
}


@pytest.mark.parametrize("name", MARKED)
def test_marked_documents_are_found_unasked(name, read):
    x, y, z = read(name, MARKED[name])
    assert x.group == y.group != z.group
    assert None not in (x.group, z.group)


@pytest.mark.parametrize("name", UNMARKED)
def test_one_mark_marks_nothing(name, read):
    assert [sentence.group for sentence in read(name, UNMARKED[name])] == [None] * 3


def test_documents_without_ids_differ_between_files(write):
    paths = [
        write(f"c/{split}.txt", "w O\n\n" + MARKED["newdoc.txt"]) for split in ("train", "test")
    ]
    splits = read_corpus(paths[0].parent).splits.values()
    assert len({sentence.group for split in splits for sentence in split}) == 6


def test_a_document_column_still_ends_sentences(read):
    sentences = read("a.csv", "doc,word,tag\n1,a,O\n1,b,O\n2,c,O\n2,d,O\n")
    assert [(s.tokens, s.group) for s in sentences] == [(("a", "b"), "1"), (("c", "d"), "2")]
