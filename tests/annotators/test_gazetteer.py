import logging

import pytest

import benchmark
from benchmark import Sentence, Span
from benchmark.annotators.gazetteer import Gazetteer
from benchmark.annotators.name_list import NameList, listed_forms
from support import write_splits


@pytest.mark.parametrize(
    ("name", "text", "meets"),
    [
        ("IŞIL KARACA", "Işıl Karaca geldi", True),
        ("مينا نيكدل", "مینا نیکدل آمد", True),
        ("Nizhniy Tagil", "Нижний Тагил далеко", True),
        ("Нижний Тагил", "Nizhniy Tagil is far", True),
        ("Νέα Σμύρνη", "Неа Смырни далеко", True),
        ("मीरा तलवे", "मिरा तलवे आई", False),  # Alike only in Latin letters.
    ],
)
def test_a_name_meets_its_other_spellings(name, text, meets, tmp_path):
    names, sentences = [(tuple(name.split()), "X")], [Sentence(tuple(text.split()))]
    Gazetteer(NameList.learn(names, {}, listed_forms(names, sentences, "token"))).save(tmp_path)
    (found,) = Gazetteer.load(tmp_path).annotate(sentences)
    assert found.hints["gazetteer-phrase"][:2] == (("B-X", "E-X") if meets else ("O", "O"))


@pytest.mark.parametrize(
    ("tokens", "name"),
    [("Ana Belo - Tarr", "Ana Belo-Tarr"), ("Hà_Lâm", "Hà Lâm"), ("ตลาด น้ำใส", "ตลาดน้ำใส")],
)
def test_names_are_cut_as_the_corpus_is(here, caplog, tokens, name):
    sentence = Sentence((*tokens.split(), "."), (Span(0, 1, "LOC"),))
    write_splits(here / "corpus", train=[sentence] * 5, test=[Sentence(("x",), sentence.spans)])
    (here / "names.tsv").write_text(f"{name}\tLOC\n", "utf-8")
    with caplog.at_level(logging.INFO, "benchmark"):
        benchmark.run("corpus", gazetteer="names.tsv", unit="token", dry_run=True)
    assert "1 occur in train" in caplog.text
