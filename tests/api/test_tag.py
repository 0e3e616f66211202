import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from support import NAMES, bench, copy_plugin, made_up, write_splits


def tagger_of(here, sentences, model="lookup"):
    write_splits(here / "corpus", train=sentences, test=sentences[:5])
    benchmark.run("corpus", model, seeds=1, save="model")
    return benchmark.load("model")


def names(entities):
    return [entity.text for entity in entities]


@pytest.mark.parametrize("name", ["Osei - Tutu", "Osei-Tutu"])
def test_a_name_is_found_however_its_corpus_cuts_it(here, name):
    tagger = tagger_of(here, made_up(30, names={"PER": [name]}))
    assert names(tagger("rí (Osei-Tutu), dé.")) == ["Osei-Tutu"]


def test_separators_and_direction_marks_count_as_spaces(here):
    tagger = tagger_of(here, made_up(30))
    (line,) = tagger.tag("\u200fAdé\u200e፡rí፡Ilé፡Ifẹ̀፡፡")
    assert line.sentence.tokens == ("Adé", "rí", "Ilé", "Ifẹ̀", "፡፡")
    assert [entity[:2] for entity in line.entities] == [(1, 4), (9, 17)]


def test_a_separator_that_the_corpus_keeps_is_a_token_but_ends_no_entity(here):
    sentence = Sentence(("rí", "፡", "Adé", "፡", "dé", "፡"), (Span(2, 4, "PER"),))
    (line,) = tagger_of(here, [sentence] * 9).tag("rí፡Adé፡dé፡")
    assert line.sentence.tokens == sentence.tokens
    assert names(line.entities) == ["Adé"]


def test_words_are_learnt_in_a_script_without_spaces(here):
    chance = random.Random(0)
    words = ["ไป", "ที่", "บ้าน", "ตลาด", "วันนี้", "กับ", "2567"]
    sentences = [
        Sentence(
            (*chance.sample(words, 2), "สมชาย", "ใจดี", *chance.sample(words, 2)),
            (Span(2, 4, "PER"),),
        )
        for _ in range(40)
    ]
    tagger = tagger_of(here, sentences)
    line, nothing = tagger.tag(["วันนี้สมชายใจดีไปตลาด 2567", "\u200b"])
    assert line.sentence.tokens == ("วันนี้", "สมชาย", "ใจดี", "ไป", "ตลาด", "2567")
    assert nothing.entities == []
    assert names(tagger("ไปสม ชายใจดี")) == []
    (wrapped,) = tagger.tag("วันนี้สม\nชายใจดีไป", input="prose")
    assert names(wrapped.entities) == ["สม\nชายใจดี"]


def test_prose_is_cut_into_sentences_and_a_name_may_be_wrapped(here):
    tagger, text = tagger_of(here, made_up(30)), "\nAdé dé. Ó rí Bọ́lá\nÒjó ní ọjà.\n\nÈkó\n"
    done = bench("tag", "model", "--input", "prose", "--format", "jsonl", stdin=text)
    rows = list(map(json.loads, done.stdout.splitlines()))
    found = [
        (row["line"], text[row["start"] :][e["start"] : e["end"]])
        for row in rows
        for e in row["entities"]
    ]
    assert found == [(2, "Adé"), (2, "Bọ́lá\nÒjó"), (5, "Èkó")]
    assert [line.start for line in tagger.tag(text, input="prose")] == [r["start"] for r in rows]
    assert "Ó rí [Bọ́lá Òjó PER] ní" in bench("tag", "model", "--input", "prose", stdin=text).stdout
    by_line = bench("tag", "model", "--format", "jsonl", stdin=text).stdout.splitlines()
    assert list(json.loads(by_line[0])) == ["line", "text", "entities"]
    assert json.loads(by_line[0])["text"] == "Adé dé. Ó rí Bọ́lá"


def test_the_advice_for_a_line_that_is_too_long_works(here):
    tagger, text = tagger_of(here, made_up(30)), "Adé dé. " * 4000
    with pytest.raises(BenchError, match="--input prose"):
        tagger(text)
    assert len(list(tagger.tag(text, input="prose"))) == 4000


def test_a_file_name_is_not_tagged_as_text(here):
    tagger = tagger_of(here, made_up(30))
    Path("Adé").write_text("rí Èkó\n", "utf-8")
    for text in ("Adé", "missing.txt", ["Adé", "b.txt"], [Path("Adé")]):
        with pytest.raises(BenchError, match="name of a file"):
            benchmark.tag("model", text)
    assert names(tagger("Adé ")) == ["Adé"]
    assert names(next(tagger.tag(Path("Adé"))).entities) == ["Èkó"]
    with pytest.raises(BenchError, match="Did you mean 'prose'"):
        tagger.tag("x", input="pros")


def test_a_loaded_model_needs_its_folder_no_more(here):
    tagger = tagger_of(here, made_up(60), "crf")
    texts = [" ".join(sentence.tokens) for sentence in made_up(100, seed=5)]
    together = [line.entities for line in benchmark.tag("model", texts)]
    shutil.rmtree("model")
    assert list(map(tagger, texts)) == together


def test_a_loaded_plugin_keeps_one_process_until_it_is_closed(corpus, here):
    benchmark.run(corpus, copy_plugin("memory"), save="model")
    with pytest.raises(BenchError, match="--trust-code"):
        benchmark.load("model")
    before, words = psutil.Process().children(), [n for n in NAMES["PER"] if " " not in n] * 20
    with benchmark.load("model", trust_code=True) as tagger, ThreadPoolExecutor(4) as threads:
        assert [found[0].text for found in threads.map(tagger, words)] == words
        assert len(psutil.Process().children()) == len(before) + 1
    assert psutil.Process().children() == before
    with pytest.raises(BenchError, match="closed"):
        tagger("Adé")
