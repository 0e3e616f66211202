"""What detection says that it chose, and what it leaves to the user."""

import sys
from types import SimpleNamespace

import pytest

from benchmark.corpus import opening
from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.reading.entries import FileEntry
from benchmark.corpus.types import Place, Sentence, Span
from benchmark.problems import BenchError

CHOSEN = {
    "chunks.txt": ("Adé N B-NP B-PER\nlọ V B-VP O\n", "--columns token,pos,_,tag"),
    "numbered.tsv": ("1\tAdé\tB-PER\n2\tlọ\tO\n1\tÓ\tO\n2\tdé\tO\n", "--columns id,token,tag"),
    "header.csv": (
        "Sentence #,Word,NE\n1,Adé,B-PER\n2,lọ,O\n",
        "--columns 'sentence=Sentence #,token=Word,tag=NE'",
    ),
    "comma.csv": ('word,"who, where"\nAdé,B-PER\nlọ,O\n', "--columns token=word,tag=2"),
    "rows.tsv": ("Adé lọ\tB-PER O\n", "--columns token,tag"),
    "marked.txt": (
        "# newdoc\nAdé B-PER\n\n# newdoc\nlọ O\n",
        "--columns token,tag --group newdoc",
    ),
    "token-offsets.jsonl": (
        [{"text": "Adé, lọ", "tokens": ["Adé", ",", "lọ"], "label": [[0, 1, "PER"], [2, 3, "X"]]}],
        "--columns token=tokens,tag=label --offsets tokens",
    ),
    "offsets.jsonl": (
        [{"text": "Adé lọ", "label": [[0, 3, "PER"]], "doc_id": n} for n in (1, 2)],
        "--columns token=text,tag=label --group doc_id",
    ),
}


@pytest.mark.parametrize("name", CHOSEN)
def test_the_schema_is_said_as_options_that_read_the_same(name, write, pasted):
    content, said = CHOSEN[name]
    path = write(name, content)
    corpus = read_corpus(path)
    assert [n.message for n in corpus.notes if n.kind == "schema"] == [f"read as with {said}"]
    again = read_corpus(path, pasted(said))
    assert again == corpus
    assert [s.group for s in again.splits["all"]] == [s.group for s in corpus.splits["all"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Adé N B-PER B-X\nlọ V O O\n"),
        ("numbered.tsv", "1\tAdé\tN\tB-PER\tB-X\n2\tlọ\tV\tO\tO\n"),
        ("a.csv", "word,pos,ner,label\nAdé,N,B-PER,B-X\nlọ,V,O,O\n"),
        ("a.jsonl", [{"tokens": ["Adé"], "pos": ["N"], "coarse": ["B-PER"], "fine": ["B-X"]}]),
    ],
)
def test_several_gold_fields_are_refused_with_options_that_work(name, content, write, pasted):
    path = write(name, content)
    with pytest.raises(BenchError) as refusal:
        read_corpus(path)
    options = str(refusal.value).partition("Choose with ")[2].split(" or ")
    corpora = [read_corpus(path, pasted(option)) for option in options]
    assert [(c.types, c.has_pos) for c in corpora] == [(["PER"], True), (["X"], True)]


def test_a_listed_format_may_claim_a_folder(write, monkeypatch):
    def read(file):
        words = [path.name for path in sorted(file.path.iterdir())]
        yield FileEntry({"tokens": words, "tags": ["B-PER", "O"]}, Place(file.name, 1))

    module = SimpleNamespace(claims=lambda file: file.path.is_dir(), read=read)
    monkeypatch.setitem(sys.modules, "benchmark.corpus.formats.listing", module)
    monkeypatch.setattr(opening, "FORMATS", ("listing", *opening.FORMATS))
    paths = [write(f"corpus/{name}", "") for name in ("Ade", "lo")]
    assert read_corpus(paths[0].parent).splits == {
        "all": (Sentence(("Ade", "lo"), (Span(0, 1, "PER"),)),)
    }


def test_a_folder_with_the_suffix_of_a_format_is_a_folder(write):
    assert read_corpus(write("export.json/train.txt", "Adé B-PER\n").parent).types == ["PER"]
