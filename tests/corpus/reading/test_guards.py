"""Odd spellings of tags, and the checks that stop a format that we do not know."""

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.problems import BenchError


def tagged(tags):
    return "".join(f"w{n}\t{tag}\n" if tag != "/" else "\n" for n, tag in enumerate(tags.split()))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("BNEP INEP O BED BED", ["w0 w1/NEP", "w3/ED", "w4/ED"]),
        ("BPER O BLOC", ["w0/PER", "w2/LOC"]),
        ("BX IX EX O SY", ["w0 w1 w2/X", "w4/Y"]),
        ("BRAND O ITEM BOOK BOOK", ["w0/BRAND", "w2/ITEM", "w3 w4/BOOK"]),
        ("B-PER I-per I-PER. O B-LOC I-ORG", ["w0 w1 w2/PER", "w4/LOC", "w5/ORG"]),
        ("ORG org O", ["w0 w1/ORG"]),
        ("B-PER 0 0 B-LOC", ["w0/PER", "w3/LOC"]),
        ("B-PER I I B-LOC I O", ["w0 w1 w2/PER", "w3 w4/LOC"]),
        ("B-E-MAIL O B-ANTI-X B-GPE_LOC", ["w0/E-MAIL", "w2/ANTI-X", "w3/GPE_LOC"]),
    ],
)
def test_spellings(tags, expected, names):
    assert names("a.tsv", tagged(tags)) == expected


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("BPER IPER O LOC", ":4: 'LOC' is not a tag"),
        ("B-PER O I", ":3: 'I' has no type"),
        ("O B-PER / I", ":4: 'I' has no type"),
        ("O B-LOC|I-ORG", ":2: .* second tag"),
        ("O B-LOC+S-ORG", ":2: .* second tag"),
        ("O B-B-PER", ":2: .* second tag"),
        ("O O NE=PER", ":3: .* holds key="),
        ("_ _ PER[1] PER[1]", r":3: .*\[1\].* \(1 more"),
    ],
)
def test_what_is_no_type_is_refused(tags, message, read):
    with pytest.raises(BenchError, match=f"a.tsv{message}"):
        read("a.tsv", tagged(tags))


def test_a_type_of_offsets_may_hold_no_tag_either(read):
    with pytest.raises(BenchError, match="second tag"):
        read("a.jsonl", [{"text": "Adé lọ", "label": [[0, 3, "B-PER"]]}])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Adé B-PER\n\nlọ O\n\n" * 3),
        ("a.jsonl", [{"text": "Adé", "ner": "B-PER"}, {"text": "lọ", "ner": "O"}] * 3),
    ],
)
def test_a_corpus_of_one_token_sentences_is_refused(name, content, read):
    with pytest.raises(BenchError, match="6 of 6 sentences would have one token"):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a O\nb\nc O\nd O\nb\ne\nf O\ng O\n"),
        ("a.txt", "a B-X\nb X\nc O\nb X\nd Y\ne O\nf O\n"),
        ("a.jsonl", [{"tokens": ["a"], "tags": ["O"] * n} for n in (1, 2, 1, 3, 2)]),
        ("a.jsonl", [{"text": "ab", "label": [[0, n, "X"]]} for n in (2, 9, 2, 9, 9)]),
    ],
)
def test_the_first_broken_row_is_named_and_the_rest_counted(name, content, read):
    with pytest.raises(BenchError, match=rf"{name}:2: .*\(2 more further on"):
        read(name, content)


ROWS = "Adé yes N B-PER\nrí no V O\najá no N O\nBísí yes N B-PER\nÒjó yes N I-PER\n"


@pytest.mark.parametrize(("header", "pos"), [("", tuple("NVNNN")), ("word pos x tag\n", None)])
def test_a_column_that_gives_entities_away_is_pos_only_if_asked_for(header, pos, write):
    path = write("a.txt", header + ROWS)
    corpus = read_corpus(path)
    assert (corpus.splits["all"][0].pos, corpus.notes[0].kind) == (pos, "telltale")
    asked = read_corpus(path, ReadOptions(columns="token,pos,_,tag"))
    assert asked.splits["all"][0].pos[:2] == ("yes", "no")


def test_label_studios_filler_is_not_pos(read):
    assert read("a.conll", "Adé -X- _ B-PER\nlọ -X- _ O\n")[0].pos is None


def conllu(*rows):
    return "".join(f"{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t{misc}\n" for i, word, misc in rows)


@pytest.mark.parametrize(
    "content",
    [
        conllu(("1-2", "ab", "NE=S-LOC"), (1, "a", "_"), (2, "b", "_"), (3, "c", "Gloss=I-go")),
        conllu(("1-2", "ab", "NE=B-X"), (1, "a", "NE=B-LOC"), (2, "b", "NE=I-LOC"), (3, "c", "_")),
        conllu((1, "a", "Chunk=B-NP|NE=B-LOC"), (2, "b", "NE=I-LOC"), (3, "c", "_")),
        "1-2\tab\tB-LOC\n1\ta\t_\n2\tb\t_\n3\tc\tO\n",
    ],
)
def test_tags_in_conllu(content, names):
    assert names("a.conllu", content, unit="token") == ["a b/LOC"]


def test_misc_with_two_keys_of_tags_is_refused(read):
    with pytest.raises(BenchError, match="under x and y"):
        read("a.conllu", conllu((1, "a", "X=B-LOC|Y=B-ORG"), (2, "b", "_")))


def numbered(numbers):
    return "sentence,word,tag\n" + "".join(f"{n.strip()},w{at},O\n" for at, n in enumerate(numbers))


@pytest.mark.parametrize("numbers", [" 11222", "1 1222", "   2  ", "1  2  ", "11122 "])
def test_blank_sentence_numbers(numbers, read):
    assert list(map(len, read("a.csv", numbered(numbers)))) == [3, 3]


@pytest.mark.parametrize(("numbers", "cell"), [("111 222", "A5"), ("  222333", "A2")])
def test_a_blank_number_between_two_sentences_is_refused(numbers, cell, read):
    with pytest.raises(BenchError, match=f"cell {cell}.* no sentence number"):
        read("a.csv", numbered(numbers))
