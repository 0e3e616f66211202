import json
import select
import shutil
import subprocess
import unicodedata

import pytest

import benchmark
from benchmark import BenchError
from benchmark.experiments.options import Options
from benchmark.experiments.sources import find_source
from benchmark.experiments.target import Target
from benchmark.store.results import Store
from support import bench, command, write_splits


@pytest.fixture
def hard(here):
    """The sample with a dev split, on which seeds differ."""
    sample = find_source("yoruba-sample", Options()).corpus.splits["all"]
    write_splits(here / "hard", train=sample[:120], dev=sample[120:200], test=sample[200:])
    return "hard"


@pytest.mark.parametrize("stored_before", [False, True])
def test_the_seed_best_on_dev_is_saved_and_tags_as_it_was_scored(hard, here, stored_before):
    options = {"pos": "none", "settings": {"epochs": 2}, "diacritics": "strip-tones"}
    if stored_before:
        benchmark.run(hard, **options)
    runs = benchmark.run(hard, save="model", **options).runs
    best = max(runs, key=lambda run: run.dev_f1)
    assert len({run.dev_f1 for run in runs}) == 3
    store = Store("results")
    (record,) = (record for record in store.records() if record.spec.seed == best.seed)
    texts = [" ".join(s.tokens) for s in Target(find_source(hard, Options())).gold["test"]]
    tagged = [list(line.sentence.spans) for line in benchmark.tag("model", texts, input="tokens")]
    assert tagged == store.predictions(record)["test"].spans


def test_offsets_count_in_the_original_text(corpus):
    benchmark.run(corpus, seeds=1, save="model")
    text = unicodedata.normalize("NFD", "  lọ sí\tIlé Ifẹ̀ rí Bọ́lá Òjó ní ọjà.")
    done = bench("tag", "model", "--format", "jsonl", stdin=f"\n{text}\n")
    line = json.loads(done.stdout)
    found = [(text[e["start"] : e["end"]], e["type"]) for e in line["entities"]]
    assert [(unicodedata.normalize("NFC", t), kind) for t, kind in found] == [
        ("Ilé Ifẹ̀", "LOC"),
        ("Bọ́lá Òjó", "PER"),
    ]
    assert line["line"] == 2
    assert all(0.5 < entity["confidence"] <= 1 for entity in line["entities"])
    assert "Ilé\tB-LOC\n" in bench("tag", "model", "--format", "conll", stdin=text).stdout
    assert " LOC " in bench("tag", "model", stdin=text).stdout


def test_a_saved_model_holds_all_it_needs_and_no_pickle(hard, corpus, here):
    (here / "PER.txt").write_text("Adé\n", "utf-8")
    benchmark.run(hard, seeds=1, gazetteer="PER.txt", transfer_from=corpus, save="model")
    for needless in ("hard", "corpus", "results"):
        shutil.rmtree(needless)
    (here / "PER.txt").unlink()
    (here / "model").rename("moved")
    assert {path.suffix for path in here.rglob("*") if path.is_file()} <= {".json", ".npz", ".lock"}
    done = bench("tag", "moved", stdin="Mo lọ sí ìlú Ìbàdàn.", BENCH_CACHE="empty")
    assert "[Ìbàdàn LOC" in done.stdout


def test_tagging_streams(corpus):
    benchmark.run(corpus, "lookup", save="model")
    endless = iter(lambda: "Adé dé", None)
    assert next(benchmark.tag("model", endless)).entities[0].text == "Adé"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command("tag", "model"), **pipes) as process:
        print("Adé dé", file=process.stdin, flush=True)
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.readline() == "[Adé PER] dé\n"


def test_save_is_refused_before_training_if_it_cannot_work(corpus, here):
    with pytest.raises(BenchError, match="one model"):
        benchmark.run(corpus, "crf,lookup", save="model")
    assert not (here / "results").exists()
