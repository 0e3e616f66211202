"""brat and WebAnno, which keep a file for each document."""

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError


@pytest.fixture
def brat(write):
    def save(text, annotations, name="doc"):
        write(f"brat/{name}.txt", text)
        return write(f"brat/{name}.ann", annotations).parent

    return save


LINES = (Sentence(("Mo", "dé")), Sentence(("Adé", "Òjó", "lọ"), (Span(0, 2, "PER"),)))


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        ("Mo dé\n\nAdé Òjó lọ\n", "7 14"),
        ("Mo dé\r\n\r\nAdé Òjó lọ", "9 16"),
        ("Mo dé\r\n\r\nAdé Òjó lọ", "7 14"),
        ("\ufeffMo dé\r\n\r\nAdé Òjó lọ", "10 17"),
        ("Mo dé\n\nAdé\nÒjó lọ", "7 10;11 14"),
    ],
)
def test_brat_lines_are_sentences(text, offsets, brat):
    folder = brat(text, f"T1\tPER {offsets}\tAdé Òjó\n")
    for path in (folder, folder / "doc.ann", folder / "doc.txt"):
        sentences = read_corpus(path).splits["all"]
        assert (sentences, [s.line for s in sentences]) == (LINES, [1, 3])


def test_brat_leaves_out_what_is_no_entity_and_says_so(brat, write):
    others = "T2\tGo 4 6\tlọ\nE1\tGo:T2 Who:T1\nA1\tSure E1\nR1\tIs Arg1:T1 Arg2:T2\n"
    others += "N1\tReference T1 Wiki:1\tAdé\n#1\tAnnotatorNotes T1\tsure?\n*\tEquiv T1 T2\n"
    folder = brat("Adé lọ", "T1\tPER 0 3\tAdé\n" + others)
    brat("Ó dé", "", "empty")
    write("brat/new.txt", "Bísí dé")
    write("brat/annotation.conf", "[entities]\nPER\n")
    corpus = read_corpus(folder)
    found = [(s.group, s.spans) for s in corpus.splits["all"]]
    assert found == [("doc", (Span(0, 1, "PER"),)), ("empty", ())]
    assert [note.kind for note in corpus.notes] == ["unannotated", "event", "schema"]


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        ("T2\tPER 0 3;7 10\tAdé Òjó", "doc.ann:2: .* gap"),
        ("T2\tPER 4 6\tÒjó", "doc.ann:2: .* mark 'àb', not 'Òjó'"),
        ("T2\tPER 7\tÒjó", "doc.ann:2: .* not an entity"),
        ("T2\tORG 0 6\tAdé àb", "doc.txt:1: .* overlap"),
    ],
)
def test_brat_faults_are_named(annotation, message, brat):
    with pytest.raises(BenchError, match=message):
        read_corpus(brat("Adé àb Òjó", f"T1\tPER 0 3\tAdé\n{annotation}\n"))


@pytest.mark.parametrize("names", [("train", "test"), ("train/a", "train/b", "test/c")])
def test_brat_splits(names, brat, tmp_path):
    for name in names:
        brat("Adé lọ", "T1\tPER 0 3\tAdé\n", name)
    splits = read_corpus(tmp_path / "brat").splits
    assert {name: len(split) for name, split in splits.items()} == {
        "train": len(names) - 1,
        "test": 1,
    }


API = "de.tudarmstadt.ukp.dkpro.core.api"
ENTITY = f"#T_SP={API}.ner.type.NamedEntity|identifier|value"


def webanno(layers, *rows):
    body = "".join(row.replace(" ", "\t") + "\t\n" for row in rows)
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", "#Text=a", "#Text=b", body])


def test_webanno_finds_the_entities_among_its_layers(read):
    layers = [f"#T_SP={API}.lexmorph.type.pos.POS|PosValue|coarseValue", ENTITY]
    layers += ["#T_SP=webanno.custom.Unused|kind", "#T_RL=webanno.custom.Link|how|BT_x.Y"]
    rows = ["1-1 0-3 Adé N * Q1[1] PER[1] _ _ _", "1-2 4-7 Òjó N * Q1[1] PER[1] _ _ _"]
    rows += ["1-3 8-10 Bí N * * PER _ with 1-1", "1-4 11-13 Jo N * * PER _ _ _"]
    rows += [r"1-5 14-15 \_ * SYM * A\_B _ _ _"]
    spans = Span(0, 2, "PER"), Span(2, 3, "PER"), Span(3, 4, "PER"), Span(4, 5, "A_B")
    expected = Sentence(("Adé", "Òjó", "Bí", "Jo", "_"), spans, (*"NNNN", "SYM"))
    assert read("a.tsv", webanno(layers, *rows)) == (expected,)


def test_webanno_splits_a_token_at_a_sub_token(read):
    rows = "1-1 0-6 😀Kapa _ _", "1-1.1 2-6 Kapa * LOC[3]", "1-2 7-11 Town * LOC[3]"
    expected = Sentence(("😀", "Kapa", "Town"), (Span(1, 3, "LOC"),))
    assert read("a.tsv", webanno([ENTITY], *rows)) == (expected,)


def test_webanno_layers_are_the_users_to_choose(write, pasted):
    layers = [ENTITY, "#T_SP=webanno.custom.Name|"]
    path = write("a.tsv", webanno(layers, "1-1 0-3 Adé * PER _", "1-2 4-6 Jo _ _ *"))
    with pytest.raises(BenchError) as refusal:
        read_corpus(path)
    options = str(refusal.value).partition("Choose with ")[2].split(" or ")
    assert [read_corpus(path, pasted(option)).types for option in options] == [["PER"], ["Name"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1-2 4-6 Jo *[1]|*[2] PER[1]|ORG[2]", "a.tsv:7: .* nested"),
        ("1-2 4-6 Jo * *", "a.tsv:7: .* without a type"),
        ("1-2 4-6 Jo _ _ PER", "a.tsv:8: .* 5 columns"),
        ("1-2 Jo _ _", "a.tsv:8: .* not a token's row"),
    ],
)
def test_webanno_faults_are_named(row, message, read):
    with pytest.raises(BenchError, match=message):
        read("a.tsv", webanno([ENTITY], "1-1 0-3 Adé * PER", row))


def test_a_folder_of_webanno_documents(write):
    write("docs/a.tsv", webanno([], "1-1 0-2 Mo", "1-2 3-5 dé"))
    path = write("docs/b.tsv", webanno([ENTITY], "1-1 0-3 Adé * PER", "1-2 4-6 dé _ _"))
    first, second = read_corpus(path.parent, ReadOptions(unit="token")).splits["all"]
    assert (first.spans, second.spans) == ((), (Span(0, 1, "PER"),))
    assert first.group != second.group
