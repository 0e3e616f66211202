from dataclasses import replace

import openpyxl
import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.corpus.writers import render
from support import bench, bench_json, made_up, write, write_splits

LONG = ("Ó", "rí", "Bọ́lá", "Òjó", "ní", "Ilé", "Ifẹ̀", ".")
RIGHT = (Span(2, 4, "PER"), Span(5, 7, "LOC"))
PERSON = ("Bọ́lá Òjó", "PER")
ERRORS = {
    "dropped": (RIGHT[1:], (None, None), PERSON, 2),
    "retyped": ((Span(2, 4, "LOC"), RIGHT[1]), ("Bọ́lá Òjó", "LOC"), PERSON, 2),
    "shortened": ((Span(3, 4, "PER"), RIGHT[1]), ("Òjó", "PER"), PERSON, 3),
    "lengthened": ((Span(2, 5, "PER"), RIGHT[1]), ("Bọ́lá Òjó ní", "PER"), PERSON, 2),
    "invented": ((Span(1, 2, "LOC"), *RIGHT), ("rí", "LOC"), (None, None), 1),
    "a type of its own": ((RIGHT[0], Span(5, 7, "LCO")), ("Ilé Ifẹ̀", "LCO"), ("Ilé Ifẹ̀", "LOC"), 5),
}


def with_error(kind="dropped", tokens=LONG):
    return [*made_up(60), Sentence(tokens, ERRORS[kind][0]), *made_up(60, 1)]


@pytest.mark.parametrize("kind", ERRORS)
def test_the_first_suspect_is_the_error_at_its_own_line(kind, here):
    _, given, suggested, token = ERRORS[kind]
    file = write(here / "one.txt", with_error(kind))
    before = file.read_bytes()
    first, *rest = benchmark.review("one.txt", top=5).rows
    assert (first["given"], first["given_type"]) == given
    assert (first["suggested"], first["suggested_type"]) == suggested
    assert first["line"] == render(made_up(60), "conll").count("\n") + token + 1
    assert (first["file"], first["sentence"], len(rest)) == ("one.txt", " ".join(LONG), 4)
    assert file.read_bytes() == before


def test_every_split_is_reviewed(here):
    wrong = Sentence(LONG, RIGHT[1:])
    write_splits(here / "c", train=made_up(100), dev=made_up(9, 1), test=[wrong, *made_up(9, 2)])
    found = bench_json("review", "c", "--top", "2")
    first = found["suspects"][0]
    assert (first["file"], first["line"], first["split"]) == ("c/test.txt", 3, "test")
    assert (found["sentences"], len(found["suspects"])) == (119, 2)


def test_sentences_in_memory_have_a_number_for_a_place(here):
    found = benchmark.review(with_error(), top=1)
    assert (found.rows[0]["file"], found.rows[0]["number"]) == (None, 61)
    assert "sentence 61" in repr(found)


def test_the_spreadsheet_holds_text_and_keeps_the_users_work(here):
    write(here / "one.txt", with_error(tokens=("=1+1", *LONG[1:])))
    path = benchmark.review("one.txt", top=3).spreadsheet
    assert benchmark.review("one.txt", top=3).spreadsheet == path
    book = openpyxl.load_workbook(path)
    assert (book.active["H2"].value[:7], book.active["H2"].data_type) == ("=1+1 rí", "s")
    assert book.active.max_row == 4
    book.active["F2"] = "keep"
    book.save(path)
    assert benchmark.review("one.txt", top=3).spreadsheet != path
    assert openpyxl.load_workbook(path).active["F2"].value == "keep"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["few.txt"], "4 sentence(s) with entities"),
        (["few.txt", "--out", "x.csv"], "folder or an .xlsx file"),
        (["few.txt", "--shared"], "comparing two files"),
        (["few.txt", "few.txt", "--rank"], "for one dataset"),
    ],
)
def test_mistakes(arguments, message, here):
    write(here / "few.txt", [*made_up(4), *(replace(s, spans=()) for s in made_up(9))])
    assert message in bench("review", *arguments, status=2).stderr


def test_a_corpus_is_never_the_output(here):
    (here / "mine.xlsx").write_bytes(b"mine")
    assert benchmark.review(with_error(), out="mine.xlsx").spreadsheet.name == "mine-1.xlsx"
    assert (here / "mine.xlsx").read_bytes() == b"mine"
    with pytest.raises(BenchError, match="Unknown option 'folds'"):
        benchmark.review("yoruba-sample", folds=3)
