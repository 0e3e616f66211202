import json
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.experiments.preparation.additions import read_additions
from benchmark.experiments.preparation.target import Target
from benchmark.options import Options
from benchmark.registry.datasets import find_source
from support import bench, bench_json, made_up, write_raw, write_splits

EXPORTS = Path(__file__).with_name("label_studio")
LINES = [
    "🎉 Bọ́lá Òjó fẹ́ràn ìlú Ìbàdàn 👍🏾 gidigidi.",
    unicodedata.normalize("NFD", "=SUM(A1) kò yé Ṣadé  rárá ní Ilé Ifẹ̀, #N/A"),
    'Wọ́n ní "007 _x0041_ \x07" ni.',
]
SUFFIXES = [".json", ".jsonl", ".xlsx", ".conll"]


@pytest.fixture
def news(corpus, here):
    (here / "news.txt").write_text("\n".join(LINES), "utf-8")
    return "news.txt"


def added(file, dataset="corpus"):
    options = Options({"add_train": file})
    source = find_source(dataset, options)
    return read_additions([str(file)], source, Target(source, options).parts[0][0])


def annotate(path, count):
    """Accept the first sentences as a person would in each tool."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for cell in [cell for cell in book.active["D"] if cell.value == "no"][:count]:
            cell.value = "Yes"
        book.save(path)
    elif path.suffix == ".conll":
        path.write_text(path.read_text("utf-8").replace("= no\n", "= yes\n", count), "utf-8")
    elif path.suffix == ".json":
        tasks = json.loads(path.read_bytes())
        for number, task in enumerate(tasks):
            task["annotations"] = task["predictions"] if number < count else []
        path.write_text(json.dumps(tasks))
    else:
        records = map(json.loads, path.read_bytes().splitlines())
        exported = (
            {"id": number, **record, "Comments": ["OK"] if number < count else []}
            for number, record in enumerate(records)
        )
        path.write_text("\n".join(map(json.dumps, exported)))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("done", [2, 3])
def test_only_annotated_sentences_come_back_and_with_the_same_spans(suffix, done, news):
    found = benchmark.suggest(news, dataset="corpus", count=3, out=f"round{suffix}")
    assert sorted(one.text for one in found.sentences) == sorted(LINES)
    assert "Ìbàdàn (LOC)" in repr(found)
    with pytest.raises(BenchError, match="nobody has checked"):
        added(found.file)
    annotate(found.file, done)
    assert list(added(found.file)) == [one.sentence for one in found.sentences[:done]]


def test_each_tool_gets_its_own_offsets(news):
    def first_line(out):
        file = benchmark.suggest(news, dataset="corpus", count=3, out=out).file
        return next(line for line in file.read_text("utf-8").split("\n") if "🎉" in line)

    task = json.loads(first_line("a.json").rstrip(","))
    value = task["predictions"][0]["result"][0]["value"]
    assert value == {"start": 2, "end": 11, "labels": ["PER"], "text": "Bọ́lá Òjó"}
    assert "annotations" not in task
    assert json.loads(first_line("a.jsonl"))["label"][0] == [3, 12, "PER"]
    labels = ElementTree.parse("a-interface.xml").iter("Label")
    assert [label.get("value") for label in labels] == ["LOC", "PER"]


@pytest.mark.parametrize("name", ["export.json", "export-min.json", "export.csv"])
def test_a_real_label_studio_gives_the_pre_labels_back(name, here):
    """Label Studio 1.23 showed `suggested.json`, and all tasks but the last were submitted."""
    expected = [
        [
            (unicodedata.normalize("NFC", found["value"]["text"]), *found["value"]["labels"])
            for found in task["predictions"][0]["result"]
        ]
        for task in json.loads((EXPORTS / "suggested.json").read_bytes())[:-1]
    ]
    back = [
        [(" ".join(s.tokens[span.start : span.end]), span.type) for span in s.spans]
        for s in added(EXPORTS / name, "yoruba-sample")
    ]
    assert sorted(back) == sorted(expected)


@pytest.mark.parametrize("tidied", [str.upper, lambda name: f" {name.replace('_', ' ').title()} "])
def test_a_tidied_header_makes_no_gold_of_an_unannotated_task(tidied, here):
    header, rest = (EXPORTS / "export.csv").read_text("utf-8").split("\n", 1)
    names = [tidied(name.strip('"')) for name in header.split(",")]
    (here / "a.csv").write_text(f"{','.join(names)}\n{rest}", "utf-8")
    assert added("a.csv", "yoruba-sample") == added(EXPORTS / "export.csv", "yoruba-sample")


def test_a_spreadsheet_holds_no_formula(news):
    file = benchmark.suggest(news, dataset="corpus", count=3, out="a.xlsx", input="tokens").file
    cells = [cell for row in openpyxl.load_workbook(file).active for cell in row]
    assert {"=SUM(A1)", "#N/A", LINES[1]} <= {c.value for c in cells if c.data_type == "s"}
    annotate(file, 3)
    assert {"=SUM(A1)", "#N/A"} <= {token for s in added(file) for token in s.tokens}


def test_an_annotated_file_is_not_overwritten_and_the_next_round_skips_it(news):
    first = benchmark.suggest(news, dataset="corpus", count=2, out="a.conll")
    annotate(first.file, 2)
    work = first.file.read_bytes()
    second = benchmark.suggest(news, dataset="corpus", count=1, out="a.conll", add_train="a.conll")
    assert (second.file.name, first.file.read_bytes()) == ("a-1.conll", work)
    assert {one.text for one in first.sentences + second.sentences} == set(LINES)


def test_what_is_labelled_held_out_or_repeated_is_skipped(corpus, here):
    known = [made_up(60)[0], made_up(15, 1)[0], made_up(25, 2)[0]]
    texts = [" ".join(s.tokens).upper() for s in known] + [LINES[0], LINES[0] + "!", "***"]
    (here / "news.txt").write_text("\n".join(texts), "utf-8")
    found = bench_json("suggest", "news.txt", "--dataset", corpus, "--count", "1")
    assert [sentence["line"] for sentence in found["sentences"]] == [4]
    assert found["skipped"] == {"without_words": 1, "labelled": 1, "repeated": 1, "dev_or_test": 2}


def test_doubt_counts_without_a_predicted_entity_and_near_repeats_wait(here):
    write_splits(
        here / "c", train=made_up(200), test=[Sentence(("Adé", "x"), (Span(0, 1, "PER"),))]
    )
    sure = [" ".join(sentence.tokens) for sentence in made_up(30, 7)]
    alike = [f"Zut Vax Qom Wib Jek Pud Hyx {word}" for word in ("Gof", "Ryl", "Cez")]
    (here / "news.txt").write_text("\n".join([*sure, *alike, "zzz qqq xxx vvv"]), "utf-8")
    chosen = benchmark.suggest("news.txt", dataset="c", count=3).sentences
    assert sum(one.text in alike for one in chosen) == 1
    assert [one.entities for one in chosen if one.text.startswith("zzz")] == [[]]


@pytest.mark.parametrize("helper", ["transfer_from", "gazetteer", "add_train"])
def test_without_a_dataset(helper, news, here, caplog):
    (here / "names.tsv").write_text("Ibadan\tLOC\nBọ́lá Òjó\tPER\n", "utf-8")
    given = {helper: "names.tsv" if helper == "gazetteer" else "corpus"}
    found = benchmark.suggest(news, count=3, **given)
    assert "Bọ́lá Òjó (PER)" in repr(found) and "Ìbàdàn (LOC)" in repr(found)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_with_nothing_to_learn_from_the_draw_is_said_to_be_random(news):
    found = benchmark.suggest(news, count=2, format="conll")
    assert "random draw" in repr(found)
    assert [one.entities for one in found.sentences] == [[], []]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("words", "name", "text"),
    [
        ("ዶ/ር ዛሬ መጡ ወደ ከተማ", "አበበ", "ከተማ ዶ/ር አበበ ዛሬ ዶ/ር"),
        ("ฉัน ชอบ ไป เที่ยว กับ", "สมชาย", "กับสมชายชอบฉันเที่ยว"),
        ("我 在 看 书 和", "张", "书😀和张看我"),
    ],
)
def test_text_comes_back_cut_as_the_corpus_is(suffix, words, name, text, here):
    words = words.split()
    train = [Sentence((*words[:n], name, *words[n:]), (Span(n, n + 1, "PER"),)) for n in range(5)]
    write_splits(here / "corpus", train=train * 6, test=train[:1])
    (here / "news.txt").write_text(text, "utf-8")
    found = benchmark.suggest("news.txt", dataset="corpus", count=1, out=f"a{suffix}")
    [sentence] = [one.sentence for one in found.sentences]
    assert words[0] in sentence.tokens and sentence.spans
    annotate(found.file, 1)
    assert added(found.file) == (sentence,)


def test_prose_is_cut_into_sentences(corpus, here):
    (here / "a.txt").write_text("Ṣadé fẹ́ràn\nÌbàdàn gidigidi. Wọ́n ti jẹun tán.\n", "utf-8")
    found = benchmark.suggest("a.txt", dataset=corpus, count=2, input="prose", out="a.conll")
    annotate(found.file, 2)
    assert sorted(map(len, added(found.file))) == [5, 5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.txt", "empty.txt holds no sentence to annotate"),
        ("known.txt", "Left out: 3 labelled already"),
        ("news.txt --count 4", "holds only 3 sentence(s)"),
        ("absent.txt", "There is no file"),
        ("news.txt --out a.csv", ".xlsx (spreadsheet)"),
        ("news.txt --out a.json --format doccano", "ends in .jsonl"),
    ],
)
def test_mistakes(arguments, message, news, here):
    (here / "empty.txt").write_text("\n")
    write_raw(here / "known.txt", made_up(3))
    assert message in bench("suggest", *arguments.split(), "-d", "corpus", status=2).stderr
    assert not (here / "results").exists()
