import json
import select
import shutil
import subprocess
import sys
import unicodedata

import pytest

import benchmark
from benchmark import BenchError
from benchmark.experiments.preparation.target import Target
from benchmark.options import Options
from benchmark.registry.datasets import find_source
from benchmark.store.results import Store
from support import bench, command, copy_plugin, write_splits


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
    texts = [
        " ".join(s.tokens) for s in Target(find_source(hard, Options()), Options()).gold["test"]
    ]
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


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_another_model_is_replaced_only_by_force(corpus, here):
    benchmark.run(corpus, "lookup", save="model")
    benchmark.run(corpus, "lookup", save="model")
    before = contents(here / "model")
    with pytest.raises(BenchError, match=r"holds another model.*--model lookup.*--force"):
        benchmark.run(corpus, save="model")
    assert contents(here / "model") == before
    assert len(Store("results").files()) == 1
    benchmark.run(corpus, save="model", force=True)
    assert next(benchmark.tag("model", "Adé dé")).entities[0].confidence


def test_a_saved_plugin_holds_its_packages_and_needs_trust(corpus, here):
    model = copy_plugin("with_package", "code/m.py")
    (here / "code/tools").mkdir()
    (here / "code/tools/kind.txt").write_text("NAME")
    (here / "code/tools/kinds.py").write_text("from neighbour import read\nKIND = read(__file__)")
    (here / "code/neighbour.py").write_text("read = lambda path: open(path[:-4] + '.txt').read()")
    benchmark.run(corpus, model, save="model")
    shutil.rmtree("code")
    (here / "ran").unlink()
    assert "--trust-code" in bench("tag", "model", stdin="Adé dé", status=2).stderr
    assert not (here / "ran").exists()
    assert bench("tag", "model", "--trust-code", stdin="Adé dé").stdout == "[Adé NAME] dé\n"


@pytest.mark.parametrize("named", ["flair", "m.py:Tagger"])
def test_an_index_that_names_a_pickle_or_a_file_needs_trust(corpus, here, named):
    benchmark.run(corpus, "lookup", save="model")
    copy_plugin("tells_of_loading", "m.py")
    index = here / "model/bench-model.json"
    index.write_text(json.dumps(json.loads(index.read_bytes()) | {"model": named}))
    with pytest.raises(BenchError, match="--trust-code"):
        benchmark.tag("model", "Adé dé")
    assert not (here / "ran").exists()


STOP_WHILE_SAVING = """
import os, signal, sys
from benchmark.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def stop(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("weights.npz"):
        os.kill(os.getpid(), signal.{})
sys.addaudithook(stop)
main()
"""


@pytest.mark.parametrize("signal", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_killed_save_leaves_the_old_model_and_no_litter(corpus, here, signal):
    def names():
        return sorted(p.name for p in (here / "model").rglob("*") if "parts-" not in p.name)

    benchmark.run(corpus, "lookup", save="model")
    before = names()
    words = "run", "-d", corpus, "--seeds", "1", "--save", "model", "--force"
    assert subprocess.run(
        [sys.executable, "-c", STOP_WHILE_SAVING.format(signal), *words]
    ).returncode
    assert bench("tag", "model", stdin="Adé dé").stdout == "[Adé PER] dé\n"
    if signal == "SIGKILL":  # Nothing can tidy up until the next save.
        benchmark.run(corpus, "lookup", save="model")
    assert names() == before
    assert len(list(here.glob("model/parts-*"))) == 1


def test_a_saved_model_credits_what_it_learnt_from(mirror, here):
    benchmark.run("yoruba-gv", transfer_from="masakhaner:luo", seeds=1, save="model")
    sources = json.loads((here / "model/bench-model.json").read_bytes())["sources"]
    assert [(source["name"], source["licence"]) for source in sources] == [
        ("MasakhaPOS", "CC BY-NC 4.0"),
        ("masakhaner:luo", "CC BY-NC 4.0"),
    ]
    assert "Adelani" in sources[1]["citation"]
