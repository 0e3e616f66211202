"""`--add-train`."""

import logging
from dataclasses import replace

import openpyxl
import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.corpus.writers import render
from benchmark.store.results import Store
from support import bench, copy_plugin, made_up, write, write_splits

NEW_NAMES = {"PER": ["Zainab Bello"], "LOC": ["Sokoto"]}
NEW = made_up(12, 7, NEW_NAMES)


def exported(dataset, **options):
    files = benchmark.export(dataset, out="splits", format="jsonl", **options).files
    return {name: list(benchmark.read_corpus(path).splits["all"]) for name, path in files.items()}


def test_additions_join_train_alone_and_what_overlaps_is_counted(corpus, here, caplog):
    before = exported(corpus)
    shouted = replace(before["test"][0], tokens=tuple(map(str.upper, before["test"][0].tokens)))
    write(here / "a.jsonl", [*NEW[:6], shouted], "jsonl")
    write(here / "b.txt", [*NEW[6:], before["dev"][0]])
    with caplog.at_level(logging.INFO, "benchmark"):
        after = exported(corpus, add_train=["a.jsonl", "b.txt"])
    assert after == before | {"train": before["train"] + NEW}
    assert "12 sentence(s) are new, 0 correct one of train, and 2 overlap" in caplog.text


def test_a_correction_replaces_its_sentence_and_the_later_file_wins(corpus, here):
    before = exported(corpus)["train"]
    first, second = (replace(before[0], spans=(Span(0, 1, kind),)) for kind in ("LOC", "per"))
    write(here / "1.txt", [first, *NEW])
    write(here / "2.txt", [second, *NEW])
    after = exported(corpus, add_train="1.txt,2.txt")["train"]
    assert after == [replace(second, spans=(Span(0, 1, "PER"),)), *before[1:], *NEW]


def test_rounds_share_a_table_and_are_keyed_by_content(corpus, here):
    write(here / "round.txt", NEW[:6])
    bench("run", "-d", corpus)
    bench("run", "-d", corpus, "--add-train", "round.txt")
    assert benchmark.compare("crf:CF:add-train=round.txt", "crf", corpus).seeds == (3, 3)
    assert benchmark.run(corpus, add_train="round.txt").runs[0].cached
    write(here / "round.txt", NEW)
    run = benchmark.run(corpus, add_train="round.txt").runs[0]
    assert (run.cached, run.train_sentences, run.details["added"]) == (False, 72, 12)


def test_no_fold_trains_on_an_addition_that_it_is_tested_on(here):
    sentences = made_up(40)
    write(here / "all.txt", sentences)
    write(here / "more.txt", [*NEW, sentences[0]])
    splits = exported("all.txt", folds=2, add_train="more.txt")
    assert sentences[0] in splits["fold1/test"]
    assert sentences[0] not in splits["fold1/train"]
    assert all(sentence in splits["fold1/train"] for sentence in NEW)


def test_additions_get_pos_and_the_unit_of_the_corpus(here):
    write(here / "more.txt", NEW)
    added = exported("yoruba-sample", add_train="more.txt")["train"][-1]
    assert (added.tokens, len(added.pos)) == (NEW[-1].tokens, len(NEW[-1]))
    write_splits(here / "corpus")
    added = exported("corpus", unit="character", add_train="more.txt")["train"][-1]
    assert "".join(added.tokens) == "".join(NEW[-1].tokens)
    assert len(added) > len(NEW[-1])


def test_a_refitted_model_has_the_additions(corpus, here):
    write(here / "more.txt", NEW)
    benchmark.run(corpus, "lookup", add_train="more.txt", save="model", refit=True)
    assert [entity.text for entity in benchmark.load("model")("lọ sí Sokoto")] == ["Sokoto"]


def test_a_type_that_the_corpus_lacks_is_named(corpus, here, caplog):
    write(here / "more.txt", [*NEW, Sentence(("Sokoto", "ni"), (Span(0, 1, "LCO"),))])
    benchmark.run(corpus, "lookup", add_train="more.txt")
    assert "lacks: LCO" in caplog.text
    with pytest.raises(BenchError, match="cannot be combined"):
        benchmark.run(corpus, add_train="more.txt", train_on="more.txt")


def test_a_model_that_needs_dev_trains_on_every_addition(here):
    """Only the added sentences have test's names, so a model that has learnt them scores 100."""
    write_splits(here / "c", train=made_up(120), test=made_up(9, 8, NEW_NAMES))
    write(here / "more.txt", NEW)
    options = {"settings": {"members": "lookup"}, "add_train": "more.txt", "seeds": 1}
    (run,) = benchmark.run("c", "ensemble", **options).runs
    assert run.f1 == 1


def test_a_refitted_model_that_needs_dev_has_the_additions(corpus, here):
    write(here / "more.txt", NEW[:3])
    options = {"settings": {"members": "lookup"}, "add_train": "more.txt", "seeds": 1}
    benchmark.run(corpus, "ensemble", save="model", refit=True, **options)
    assert [entity.text for entity in benchmark.load("model")("lọ sí Sokoto")] == ["Sokoto"]


def test_what_a_later_file_overrules_is_counted(corpus, here, caplog):
    write(here / "first.txt", NEW)
    write(here / "second.txt", [*(replace(s, spans=()) for s in NEW[:5]), *NEW[5:]])
    (run,) = benchmark.run(corpus, "lookup", add_train="first.txt,second.txt").runs
    assert run.details["overruled"] == 5
    assert run.uses == ["12 added and 0 corrected sentences; a later file overrules 5"]
    assert "bench review first.txt second.txt" in caplog.text


def test_sheet_reaches_an_added_workbook_and_leaves_the_table(corpus, here):
    book = openpyxl.Workbook()
    book.active.append(["Some notes"])
    sheet = book.create_sheet("labels")
    for line in render(NEW, "conll").splitlines():
        sheet.append(line.split())
    book.save(here / "more.xlsx")
    (run,) = benchmark.run(corpus, "lookup", add_train="more.xlsx", sheet="labels").runs
    assert run.details["added"] == len(NEW)
    assert [record.spec.test_set.title for record in Store("results").records()] == [corpus]


def test_a_model_that_learns_nothing_takes_no_additions(corpus, here):
    write(here / "more.txt", NEW)
    with pytest.raises(BenchError, match="learns nothing from labelled data"):
        benchmark.run(corpus, copy_plugin("untrained"), add_train="more.txt")
