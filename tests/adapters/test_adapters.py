import csv
import unicodedata

import pytest

import benchmark
from benchmark.corpus.download import PinnedFile
from benchmark.options import Options
from benchmark.registry.datasets import find_source, registered


def test_pins_are_those_of_the_reference_list(shared):
    rows = []
    for name in ("corpora.tsv", "world-files.tsv"):
        with (shared / name).open(encoding="utf-8") as file:
            rows += csv.DictReader(file, delimiter="\t")
    pins = set()
    for _, dataset in registered():
        pins |= {*dataset.files.values(), *(dataset.pos_source.files if dataset.pos_source else ())}
        pins |= {pin for found in dataset.published_predictions.values() for pin in found.files}
    assert pins == {
        PinnedFile(row["path"], row["sha256"], int(row["bytes"]), row.get("inside", ""))
        for row in rows
        if row["corpus"] != "ud-yoruba-ytb"
    }


def test_the_sample_is_whole_and_says_who_wrote_it():
    found = benchmark.check("yoruba-sample")
    assert found.splits["all"].sentences >= 200
    assert set(found.splits["all"].entities) == {"PER", "LOC", "ORG", "MISC"}
    assert found.has_pos
    assert (found.duplicates, found.illegal_sequences) == (0, 0)
    assert "model-labelled" in found.remark


def test_yoruba_calls_dates_misc(mirror):
    ours, theirs = (benchmark.check(n).splits["test"] for n in ("yoruba", "masakhaner:yor"))
    assert ours.sentences == 645
    assert ours.entities["MISC"] == theirs.entities["DATE"]
    assert "DATE" not in ours.entities


@pytest.mark.parametrize(("name", "sentences"), [("weibo", 270), ("uner-zh", 500)])
def test_chinese_corpora_are_characters(mirror, name, sentences):
    corpus = find_source(name, Options()).corpus
    assert len(corpus.splits["test"]) == sentences
    tokens = {token for split in corpus.splits.values() for s in split for token in s.tokens}
    assert all(unicodedata.category(mark)[0] == "M" for token in tokens for mark in token[1:])
    assert "0" in tokens


def test_check_finds_the_igbo_test_sentences_in_train(mirror):
    assert benchmark.check("masakhaner2:ibo").test_identical_to_train == 338


def test_ynner_says_what_to_supply():
    with pytest.raises(benchmark.BenchError, match=r"--data-dir.*train.*test"):
        benchmark.check("ynner")


def test_ynner_splits_word_rows_and_runs_under_a_name_of_its_own(here):
    words = ["ꉢ", "ꁧ", "ꌠ", "ꊿ", "ꂷ", "ꄉ"]
    rows = [f"{a} O\nꀒꎂ S-LOC\n{b} O\n。 O\n\n" for a in words for b in words]
    (here / "yi").mkdir()
    for name, part in [("train.txt", rows[:24]), ("example.dev", rows[24:30])]:
        (here / "yi" / name).write_text("".join(part), "utf-8")
    (here / "yi" / "test.char.bmes").write_text("".join(rows[30:]), "utf-8")
    assert benchmark.check("ynner", data_dir="yi").splits["test"].tokens == 6 * 5
    (run,) = benchmark.run("ynner", data_dir="yi", seeds=1).runs
    assert (run.dataset, run.f1) == ("own:ynner@yi", 1)


def test_weibo_cites_its_revision_too():
    citation = dict(registered())["weibo"].citation
    assert "Peng, Nanyun" in citation
    assert "1611.04234" in citation
