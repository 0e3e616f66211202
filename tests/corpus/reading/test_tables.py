"""Files with a token to a row."""

import datetime
import os
import sys

import openpyxl
import pytest

from benchmark.corpus.corpora import read_corpus, read_pos, read_splits
from benchmark.corpus.name_lists import read_names
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError

PLAIN = (
    Sentence(("Adé", "Òjó", "lọ"), (Span(0, 2, "PER"),)),
    Sentence(("ní", "Èkó"), (Span(1, 2, "LOC"),)),
)
POS = [("N", "N", "V"), ("P", "N")]
ROWS = [
    (1, 1, "Adé", "N", "B-PER"),
    (1, 2, "Òjó", "N", "I-PER"),
    (1, 3, "lọ", "V", "O"),
    (2, 1, "ní", "P", "O"),
    (2, 2, "Èkó", "N", "B-LOC"),
]


def lay_out(row, header="", between="\n"):
    lines = [row.format(s=s, i=i, w=w, p=p, t=t) + "\n" for s, i, w, p, t in ROWS]
    return header + "".join(lines[:3]) + between + "".join(lines[3:])


def retag(*tags, separator="\t"):
    lines = [f"{row[2]}{separator}{tag}\n" for row, tag in zip(ROWS, tags, strict=True)]
    return "".join(lines[:3]) + "\n" + "".join(lines[3:])


WITHOUT_POS = {
    "indented.txt": lay_out("  {w}   {t}  "),
    "tag-first.txt": lay_out("{t}\t{w}"),
    "old-mac.txt": lay_out("{w} {t}").replace("\n", "\r"),
    "double-spaced.txt": lay_out("{w} {t}").replace("\n", "\r\r\n"),
    "mixed-separators.txt": lay_out("{w}\t{t}").replace("lọ\t", "lọ "),
    "aligned-tabs.txt": lay_out("{w}\t{t}").replace("lọ\t", "lọ\t\t"),
    "lemma.txt": lay_out("{w} {w} {t}"),
    "chunks.txt": lay_out("{w} B-NP {t}"),
    "empty-layer.tsv": lay_out("{i}\t{w}\t{t}\tO"),
    "numbered-without-blanks.tsv": lay_out("{i}\t{w}\t{t}", between=""),
    "sentence-numbers.csv": lay_out("{s},{w},{t}", between=""),
    "sentence-names.csv": lay_out("news-{s},{w},{t}", between=""),
    "semicolons.csv": lay_out("{t};{w};", "Our corpus;;\n;;\nLabel;Word;Remarks\n", ";;\n"),
    "pandas.csv": lay_out("{s}{i},{s},{w},{t}", ",sentence_id,words,labels\n", ""),
    "stray-blank.csv": lay_out("{s},{w},{t}", "sentence,word,tag\n").replace("1,Ò", ",,\n1,Ò"),
    "foreign-header.csv": lay_out("{w},{t}", "Ọ̀rọ̀,Àmì\n"),
    "repeated-header.tsv": lay_out("{w}\t{t}", "token\ttag\n", "token\ttag\n"),
    "quoted.tsv": lay_out('"{w}"\t"{t}"'),
    "comments.txt": lay_out("{w} {t}", "# newdoc\n# text = ne O\n", "\n# id=2\n"),
    "bare.txt": retag("PER", "PER", "O", "O", "LOC"),
    "suffixed.txt": retag("PER-B", "PER-I", "O", "O", "LOC-B"),
    "dashes.txt": retag("B–PER", "i-PER", "o", "O", "B-LOC"),
    "blank-outside.csv": retag("B-PER", "I-PER", "", "", "B-LOC", separator=","),
}
WITH_POS = {
    "three.txt": lay_out("{w} {p} {t}"),
    "pos-last.txt": lay_out("{w} {t} {p}"),
    "lemma.txt": lay_out("{w} {w} {p} I-NC {t}"),
    "plus.conllup": lay_out(
        "{i}\t{w}\t{t}\t{p}", "# global.columns = ID FORM CONLL:NER UPOS\n1-2\tAdéòjó\t_\t_\n"
    ),
    "misc.conllu": lay_out("{i}\t{w}\t{w}\t{p}\t_\t_\t{i}\tdep\t_\tA=b|NE={t}"),
}


@pytest.mark.parametrize("name", WITHOUT_POS)
def test_layouts(name, read):
    assert read(name, WITHOUT_POS[name]) == PLAIN


@pytest.mark.parametrize("name", WITH_POS)
def test_pos_is_found(name, read):
    sentences = read(name, WITH_POS[name])
    assert [(s.tokens, s.spans) for s in sentences] == [(s.tokens, s.spans) for s in PLAIN]
    assert [s.pos for s in sentences] == POS


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", "token,pos,tag,_"),
        ("A,Kind,Mine,Yours\n", "A,Kind,Mine"),
        ("A,Kind,Mine,Yours\n", "tag=Mine,token=A,pos=Kind"),
    ],
)
def test_columns_option_chooses_among_tag_columns(header, columns, read):
    content = lay_out("{w},{p},{t},B-X", header)
    with pytest.raises(BenchError, match=r"columns 3 and 4 .* --columns"):
        read("two.csv", content)
    sentences = read("two.csv", content, columns=columns)
    assert [(s.spans, s.pos) for s in sentences] == [
        (PLAIN[0].spans, POS[0]),
        (PLAIN[1].spans, POS[1]),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a O\nIlé Ifẹ̀ B-LOC\nb O\n", r"a.txt:2: .* 3 columns .* tabs"),
        ("a.txt", "#Èkó\na O\nb O\n", r"a.txt:1: .* 1 column"),
        ("a.txt", "a O\n# LOC\nb B-PER\n", r"a.txt:2: 'LOC' is not a tag"),
        ("a.tsv", "Adé\tper\nb\tO\nc\tB-PER\n", r"a.tsv:1: 'per' is not a tag"),
        ("a.txt", "a O\nb B-\n", r"a.txt:2: 'B-' is not a tag"),
        ("a.txt", "a O\nb 0\nc B-PER\n", r"a.txt:2: '0' is not a tag"),
        ("a.txt", "a O\nb B-PER\u200b\n", r"a.txt:2: .* invisible"),
        ("a.txt", "lọ VERB\nsí ADP\n", r"a.txt:1: found no tag column"),
        ("a.csv", "word,tag\na,O\nb,\n", r"a.csv:3 \(cell B3\): the tag is empty"),
        ("a.csv", "word,tag\na,O\n,,O\nb,O\n", r"a.csv:3: .* quotation marks"),
        ("a.csv", 'word,tag\n",O\na,B-PER\n",O\n', r"a.csv:2 .* several lines"),
        ("a.csv", 'word,tag\na,O\n",O\nb,O\n', r"a.csv:3: not valid CSV"),
        ("a.txt", "a\0 \0O\0\n\0", "--encoding"),
    ],
)
def test_faults_are_named(name, content, message, read):
    with pytest.raises(BenchError, match=message):
        read(name, content)


def test_odd_tokens_are_kept_and_reported(write):
    corpus = read_corpus(write("a.txt", 'a\u2028b O\n O\n"x" O\nÈkó I-LOC\n\nAdé B-PER\n'))
    assert corpus.splits["all"][0].tokens == ("a\u2028b", "", '"x"', "Èkó")
    *odd, schema = corpus.notes
    assert [(note.kind, note.place[-7:]) for note in odd] == [
        ("empty-token", "a.txt:2"),
        ("illegal-tags", "a.txt:4"),
    ]
    assert schema.kind == "schema"


def test_quotation_marks_in_tab_separated_files(read):
    raw = read("raw.tsv", '"\tO\nAdé\tB-PER\n"\tO\n')
    assert raw[0].tokens == ('"', "Adé", '"')
    assert read("saved.tsv", '""""\tO\nAdé\tB-PER\n""""\tO\n') == raw


def test_words_split_into_letters_with_their_marks(read):
    [sentence] = read("a.txt", "ní P O\nỌ̀yọ́ N B-LOC\n", unit="character")
    assert sentence.tokens == ("n", "í", "Ọ̀", "y", "ọ́")
    assert (sentence.spans, sentence.pos) == ((Span(2, 5, "LOC"),), ("P", "P", "N", "N", "N"))


def test_token_map_applies_before_splitting(write):
    files = {"all": write("a.txt", "口0\tO\n011\tB-X\n")}
    corpus = read_splits(files, ReadOptions(unit="character"), token_map=lambda token: token[0])
    assert corpus.splits["all"][0].tokens == ("口", "0")


def test_pos_files_may_have_a_hash_token(write):
    assert read_pos(write("pos.txt", "# SYM\nlọ VERB\n")) == (
        Sentence(("#", "lọ"), (), ("SYM", "VERB")),
    )


@pytest.mark.parametrize(
    ("name", "content", "group"),
    [
        ("a.csv", "Story,word,tag\nA,x,O\n,,\n,y,O\n,,\nB,z,O\n", "story"),
        ("a.txt", "A x O\n\nA y O\n\nB z O\n", "1"),
        ("a.txt", "-DOCSTART- O\n\nx O\n\ny O\n\n-DOCSTART- O\n\nz O\n", "document"),
        ("a.txt", "# source = A\nx O\n\ny O\n\n# source = B\nz O\n", "source"),
    ],
)
def test_groups(name, content, group, read):
    x, y, z = read(name, content, group=group)
    assert x.group == y.group != z.group
    assert z.tokens == ("z",)
    with pytest.raises(BenchError, match="--group"):
        read(name, content, group="chapter")


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_sheets(workbook):
    rows = [(), (None, "Sentence #", "Word", "Tag"), *((None, s, w, t) for s, _, w, _, t in ROWS)]
    assert read_corpus(workbook(Data=rows)).splits["all"] == PLAIN
    path = workbook(Guide=[("Read me",)], Data=rows)
    assert read_corpus(path, ReadOptions(sheet="Data")).splits["all"] == PLAIN
    with pytest.raises(BenchError, match=r"Guide, Data.* --sheet"):
        read_corpus(path)
    with pytest.raises(BenchError, match="Did you mean 'Data'"):
        read_corpus(path, ReadOptions(sheet="data"))


def test_a_hidden_sheet_is_read_only_if_it_is_named(workbook):
    path = workbook(Old=[("Èkó", "B-LOC")], Data=[("Adé", "B-PER")])
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book.save(path)
    corpus = read_corpus(path)
    assert (corpus.types, corpus.notes[0].message) == (["PER"], "hidden and left out: Old")
    assert read_corpus(path, ReadOptions(sheet="Old")).types == ["LOC"]


def test_cells_that_became_numbers_or_dates(workbook):
    corpus = read_corpus(workbook(Data=[("ọdún", "O"), (2020, "B-DATE"), (3.5, "O")]))
    assert corpus.splits["all"][0].tokens == ("ọdún", "2020", "3.5")
    assert "cell A2" in corpus.notes[0].place
    with pytest.raises(BenchError, match=r"cell A2 of sheet 'Data'.* date"):
        read_corpus(workbook(Data=[("ní", "O"), (datetime.date(2020, 3, 1), "B-DATE")]))


def test_a_file_that_is_no_workbook(write):
    with pytest.raises(BenchError, match="Cannot read the workbook"):
        read_corpus(write("a.xlsx", "a O\n"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_file_name_that_is_not_utf8(workbook, write):
    stem = os.fsdecode(b"caf\xe9")
    book = workbook(Data=[("Adé", "B-PER")])
    for path in (
        book.rename(book.with_stem(stem)),
        write(f"{stem}.txt", "Adé B-PER\n"),
        write(f"{stem}.jsonl", [{"tokens": ["Adé"], "tags": ["B-PER"]}]),
    ):
        assert read_corpus(path).files["all"].endswith(rf"caf\xe9{path.suffix}")
    assert read_names(write(f"{stem}.lst", "Adé\n"), "token", None).names == [
        (("Adé",), r"caf\xe9")
    ]


@pytest.mark.parametrize("tag", ["B-PERS", "PERS"])
def test_out_means_o_in_a_file_without_o(tag, names):
    assert names("a.txt", f"Adé\t{tag}\nlọ\tOUT\nilé\tOUT\n") == ["Adé/PERS"]


def test_out_is_a_type_beside_o(names):
    assert names("a.txt", "Adé\tPER\nwas\tO\nbowled\tOUT\n") == ["Adé/PER", "bowled/OUT"]


def test_a_comment_with_as_many_words_as_a_row_has_columns(read):
    rows = "1\tAdé\tB-PER\t-\t-\n2\tlọ\tO\t-\t-\n\n"
    sentences = read("a.iob2", f"# newdoc id = P101\n{rows}# newdoc id = P102\n{rows}")
    assert [(s.tokens, s.group) for s in sentences] == [
        (("Adé", "lọ"), p) for p in ("P101", "P102")
    ]
