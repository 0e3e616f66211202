import json
from collections import Counter
from dataclasses import asdict

import pytest

import benchmark
from benchmark.corpus.audit import audit
from benchmark.corpus.corpora import read_corpus, read_pos
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.type_names import likely_typos


def test_counts_and_findings(write):
    write("c/train.txt", "Adé B-PER\nlọ O\n\nAdé O\nlọ O\n\nÈkó I-LOC\nb?l? B-PER\n")
    test = write("c/test.txt", "lo\u0329 B-per\n? O\n\nAdé B-PER\nlo\u0323 O\n")
    report = json.loads(json.dumps(asdict(audit(read_corpus(test.parent)))))
    assert report["splits"] == {
        "train": {"sentences": 3, "tokens": 6, "entities": {"LOC": 1, "PER": 2}},
        "test": {"sentences": 2, "tokens": 4, "entities": {"PER": 1, "per": 1}},
    }
    figures = "test_in_train", "duplicates", "conflicting_duplicates", "illegal_sequences"
    assert [report[name] for name in figures] == [1, 2, 1, 1]
    assert (report["unseen_entity_rate"], report["diacritised_share"]) == (1 / 2, 8 / 9)
    assert {
        n["kind"]: n["place"].rpartition(":")[2] for n in report["notes"] if n["kind"] != "schema"
    } == {
        "illegal-tags": "7",
        "not-nfc": "5",
        "conflicting-labels": "4",
        "test-in-train": "4",
        "mixed-under-marks": "1",
        "lost-letters": "7",
        "type-not-in-train": "test",
    }


def test_a_clean_file_has_no_findings(inputs):
    report = audit(read_corpus(inputs / "clean.conll"))
    assert [note.kind for note in report.notes] == ["schema"]
    assert (report.test_in_train, report.unseen_entity_rate) == (0, None)


def test_forms_mixed_within_a_file(write):
    [note, _] = audit(read_corpus(write("a.txt", "Adé O\nAde\u0301 O\n"))).notes
    assert (note.kind, note.count) == ("mixed-forms", 1)


@pytest.mark.parametrize(("language", "count"), [("ibo", 338), ("hau", 197)])
def test_real_test_sentences_in_train(language, count, mirror):
    report = audit(read_corpus(next(mirror.glob(f"*/*/*/MasakhaNER2.0/data/{language}"))))
    assert report.test_in_train > report.test_identical_to_train == count


def test_real_empty_tokens_are_kept_and_reported(mirror):
    report = audit(read_corpus(next(mirror.glob("*/*/*/MasakhaNER2.0/data/xho"))))
    assert (report.splits["train"].sentences, report.splits["train"].tokens) == (5718, 86647)
    empty = [note.place.rpartition("/")[2] for note in report.notes if note.kind == "empty-token"]
    assert empty == ["train.txt:44520", "train.txt:74513"]


@pytest.mark.parametrize(
    ("folder", "unit", "sentences"),
    [
        ("*/*/*/Yoruba/Yoruba-NER", None, 236),
        ("hltcoe/*/*/data", None, 270),
        ("UniversalNER/UNER_Chinese-GSDSIMP/*", "character", 500),
    ],
)
def test_real_layouts(folder, unit, sentences, mirror):
    report = audit(read_corpus(next(mirror.glob(folder)), ReadOptions(unit=unit)))
    assert (report.splits["test"].sentences, report.has_pos) == (sentences, False)


def test_real_pos_files(mirror):
    for path in mirror.glob("*/masakhane-pos/*/data/*/dev.txt"):
        rows = [line for line in path.read_text(encoding="utf-8").split("\n") if line]
        assert [pos for s in read_pos(path) for pos in s.pos] == [row.split()[-1] for row in rows]


@pytest.mark.parametrize("typo", ["LCO", "LOCC", "LO", "LPC", "OC"])
def test_a_rare_type_that_looks_like_a_typo(typo, write):
    file = write("a.txt", "Èkó B-LOC\nni O\n\n" * 3 + f"Ó O\nlọ O\nKánò B-{typo}\n")
    [note] = [note for note in audit(read_corpus(file)).notes if note.kind == "type-typo"]
    assert note.place == f"{file}:12"
    assert note.message.endswith(f"--map {typo}=LOC")


@pytest.mark.parametrize(
    "counts",
    [
        {"PER.NAM": 500, "PER.NOM": 2, "GPE.NAM": 200, "GPE.NOM": 1},
        {"ORG": 500, "GPE": 1, "LOC": 300, "LAW": 1, "PER": 90, "PRO": 1},
        {"DATE": 500, "RATE": 100},
        {"TYPE1": 500, "TYPE2": 1},
    ],
)
def test_rare_or_similar_types_are_no_typos(counts):
    assert likely_typos(Counter(counts)) == {}


@pytest.mark.parametrize("name", ["weibo", "uner-zh", "yoruba-gv", "yoruba-sample"])
def test_real_corpora_have_no_typos(name, mirror):
    found = benchmark.check(name)
    assert "type-typo" not in {note.kind for note in found.notes}
    assert sum(row["sentences"] for row in found.rows) > 200


def test_dev_sentences_in_train_are_counted_too(write):
    write("c/train.txt", "Adé B-PER\nlọ O\n")
    write("c/dev.txt", "Òjó B-PER\ndé O\n\nADE B-PER\nlo O\n")
    found = benchmark.check(write("c/test.txt", "Èkó B-LOC\ntóbi O\n").parent)
    assert (found.dev_in_train, found.test_in_train) == (1, 0)
    assert "dev.txt:4: dev sentences stand in train" in str(found).replace("\n", "")
