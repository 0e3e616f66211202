"""Gazetteers as people save them."""

import logging

import openpyxl
import pytest

import benchmark
from benchmark.corpus.name_lists import read_names
from benchmark.problems import BenchError

LISTED = [("Ilé Ifẹ̀", "LOC"), ("Èkó", "LOC"), ("Adé", "PER")]


def lines(row, header=""):
    return header + "".join(row.format(i=i, n=n, t=t) + "\n" for i, (n, t) in enumerate(LISTED))


def listed(path):
    return [(" ".join(tokens), kind) for tokens, kind in read_names(path, "token", None).names]


TYPED = {
    "plain.tsv": lines("{n}\t{t}"),
    "commas.txt": lines("{n}, {t}"),
    "semicolons.txt": lines("{n};{t};"),
    "spaces.txt": lines("{n} {t}"),
    "type-and-space.txt": lines("{t} {n}"),
    "type-first.tsv": lines("{t}\t{n}"),
    "quoted.tsv": lines('"{n}"\t"{t}"'),
    "numbered.csv": lines("{i},{n},{t}"),
    "header.csv": lines("{t},{i},{n},seen", "Entity type,No,Name,Remark\n"),
    "half-known-header.csv": lines("{n},{t}", "Name,Irú\n"),
    "foreign-header.tsv": lines("{n}\t{t}", "Orúkọ\tIrú\n"),
    "title.tsv": lines("{n}\t{t}", "Our names\n"),
    "title-and-header.csv": lines(",{n},{t}", "Our names,,\n,,\n,name,type\n"),
    "fenced.txt": lines("{n}\t{t}", "```tsv\n") + "```\n",
    "two-spellings.tsv": lines("{n}\t{t}").replace("Èkó\tLOC", "Èkó\tloc"),
    "comment.txt": lines("{n}\t{t}", "# from the atlas\n"),
    "joined.csv": lines("{n},{t}", "name,type\n").replace("Adé", "\ufeffname,type\nAdé"),
}


@pytest.mark.parametrize("name", TYPED)
def test_layouts(name, write):
    assert listed(write(name, TYPED[name])) == LISTED


@pytest.mark.parametrize("header", ["", "Name\n", "Towns of the west\n\n"])
def test_a_plain_list_takes_the_files_name_as_its_type(header, write):
    path = write("town.txt", header + "Ilé Ifẹ̀\nÈkó, NGA\nName\nMexico City\n")
    expected = ["Ilé Ifẹ̀", "Èkó , NGA", *([] if header == "Name\n" else ["Name"]), "Mexico City"]
    assert listed(path) == [(name, "town") for name in expected]
    assert len(read_names(path, "token", None).notes) == bool(header)


def test_types_of_the_users_own_may_be_lacking(write):
    assert listed(write("x.tsv", "Adé\nÈkó\tìlú\n")) == [("Adé", "x"), ("Èkó", "ìlú")]
    assert {kind for _, kind in listed(write("y.tsv", "ìlú\tÈkó\nìlú\tJos\nìlú\tIfẹ̀\n"))} == {"ìlú"}


def test_commas_that_may_be_part_of_names_are_refused_with_advice_that_works(write):
    content = "Òjó, Adé\nÈkó, ìlú\n"
    with pytest.raises(BenchError, match=r"rename the file to \.csv.* put a tab"):
        listed(write("a.txt", content))
    assert listed(write("a.csv", content))[1] == ("Èkó", "ìlú")
    assert listed(write("a.txt", content.replace("\n", "\tX\n")))[1] == ("Èkó , ìlú", "X")


@pytest.mark.parametrize(
    ("content", "header", "first"),
    [
        ("Adé\tPER\tseen\n", "name\ttype\n", ("Adé", "PER")),
        ("NATO\tẹgbẹ́\n", "name\ttype\n", ("NATO", "ẹgbẹ́")),
        ("".join(f"Adé{n}\t{n}\n" for n in range(30)), "name\n", ("Adé0", "a")),
    ],
)
def test_unclear_columns_are_refused_until_a_header_names_them(content, header, first, write):
    with pytest.raises(BenchError, match=r"a.tsv:1: .* Add a header"):
        listed(write("a.tsv", content))
    assert listed(write("a.tsv", header + content))[0] == first


def test_json_is_not_read_as_names(write):
    with pytest.raises(BenchError, match="is JSON"):
        listed(write("a.json", '["Adé",\n"Èkó"]'))


def test_a_long_list_and_a_workbook(write, tmp_path):
    assert len(listed(write("a.txt", "".join(f"Adé{n}\n" for n in range(60_000))))) == 60_000
    book = openpyxl.Workbook()
    for row in [("Name", "Type"), *LISTED]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert listed(tmp_path / "a.xlsx") == LISTED


def test_a_run_prints_the_counts_even_from_the_cache(here, write, caplog):
    write("corpus/train.txt", "ile B-LOC\nife I-LOC\nni O\n\nIlé O\nAdé B-PER\n")
    corpus = write("corpus/test.txt", "Èkó B-LOC\nni O\n").parent
    path = write("names.tsv", TYPED["plain.tsv"])
    for _ in range(2):
        caplog.clear()
        with caplog.at_level(logging.INFO, "benchmark"):
            benchmark.run(corpus, seeds=1, gazetteer=path, jobs=1)
        assert "3 name(s) of 2 type(s) (LOC 2, PER 1); 2 occur in train." in caplog.text


def test_a_type_that_is_also_a_headers_word(write):
    assert listed(write("a.tsv", "Adé\tname\nÒjó\tname\n")) == [("Adé", "name"), ("Òjó", "name")]
