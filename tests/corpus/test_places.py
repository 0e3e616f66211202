import openpyxl

from benchmark import Sentence, read_corpus
from benchmark.corpus.types import place_of
from support import made_up, write


def places(path, **options):
    sentences = read_corpus(path, **options).splits["all"]
    return [(t, place_of(s, i)) for s in sentences for i, t in enumerate(s.tokens)]


def test_each_token_is_on_its_line_whatever_is_left_out(here):
    text = write(here / "a (1).txt", made_up(8)).read_text("utf-8")
    for written in ("-DOCSTART- O\n\n" + text, text.replace("\n", "\n\n")):
        (here / "a (1).txt").write_text(written, "utf-8")
        lines = written.split("\n")
        for token, place in places("a (1).txt"):
            assert (place.file, lines[place.line - 1].split()[0]) == ("a (1).txt", token)
        for letter, place in places("a (1).txt", unit="character"):
            assert letter in lines[place.line - 1].split()[0]


def test_a_record_has_one_line_and_a_workbook_has_cells(here):
    write(here / "a.jsonl", made_up(3), "jsonl")
    assert {str(place) for _, place in places("a.jsonl")} == {"a.jsonl:1", "a.jsonl:2", "a.jsonl:3"}
    book = openpyxl.Workbook()
    for row in [("token", "tag"), ("lọ", "O"), ("Adé", "B-PER")]:
        book.active.append(row)
    book.save("a.xlsx")
    assert str(places("a.xlsx")[1][1]) == "a.xlsx:3 (cell A3 of sheet 'Sheet')"


def test_a_sentence_from_no_file_has_no_place():
    assert place_of(Sentence(("Adé",))) is None
