"""`--sizes 0`, and `suggest` before anything is labelled."""

import json
import logging
import pickle
from pathlib import Path

import pytest

import benchmark
from benchmark import BenchError
from support import articles, bench, copy_plugin, made_up, write, write_raw, write_splits

QUICK = {
    "crf": {},
    "idcnn-crf": {"hidden": 32, "source_epochs": 8},
    "ensemble": {"members": "crf,idcnn-crf[hidden=32 source_epochs=8],bilstm-crf[source_epochs=0]"},
}


@pytest.fixture
def source(here):
    """The same names as the made-up target's, in sentences that share no text with it."""
    spelled = str.maketrans("lsrtpjkdwn", "bcfghmqvxz")

    def other_words(sentence):
        names = {at for span in sentence.spans for at in range(span.start, span.end)}
        words = (w if at in names else w.translate(spelled) for at, w in enumerate(sentence.tokens))
        return benchmark.Sentence(tuple(words), sentence.spans)

    write(here / "source.txt", list(map(other_words, made_up(300, 9))))
    return "source.txt"


@pytest.mark.parametrize("model", QUICK)
def test_a_point_without_labels_tags_what_other_languages_taught(corpus, source, model):
    if model != "crf":
        pytest.importorskip("torch", reason="needs the 'neural' extra")
    options = {"transfer_from": source, "settings": QUICK[model], "seeds": 1, "device": "cpu"}
    (run,) = benchmark.curve(corpus, model, sizes=0, **options).runs
    assert (run.fraction, run.train_sentences, run.train_tokens) == (0, 0, 0)
    assert run.recall > 0.5  # Every name of test is one of the source's.


def test_it_gets_no_label_of_the_target_not_even_of_dev(corpus, source, here):
    model = copy_plugin("recording:FromOtherLanguages")
    benchmark.curve(corpus, model, sizes=0, transfer_from=source, seeds=1)
    assert json.loads((here / "seen-0").read_bytes()) == [[], []]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("crf", {}, "needs other data"),
        ("crf", {"unlabelled": "raw.txt"}, "needs other data"),
        ("crfsuite", {"transfer_from": "source.txt"}, "cannot learn from other languages alone"),
        ("crf", {"transfer_from": "source.txt", "settings": "epochs=2,3"}, "no dev to search on"),
    ],
)
def test_what_cannot_learn_without_labels_is_refused(corpus, source, here, model, options, message):
    write_raw(here / "raw.txt", articles(1))
    with pytest.raises(BenchError, match=message):
        benchmark.curve(corpus, model, sizes="0,10", **options)
    assert not (here / "results").exists()


@pytest.mark.parametrize("model", QUICK)
def test_raw_text_gets_a_tagger_that_can_be_kept(source, here, model):
    if model != "crf":
        pytest.importorskip("torch", reason="needs the 'neural' extra")
    write_raw(here / "news.txt", made_up(20, 4))
    options = {"transfer_from": source, "settings": QUICK[model], "device": "cpu"}
    found = benchmark.suggest("news.txt", count=1, model=model, save="kept", **options)
    ((text, sentence),) = ((one.text, one.sentence) for one in found.sentences)
    (tagged,) = benchmark.tag("kept", text)
    assert tagged.sentence.spans == sentence.spans != ()
    index = json.loads(Path("kept/bench-model.json").read_bytes())
    assert index["command"].startswith("bench suggest news.txt")
    assert (index["uses"][0], index["scores"]) == ("labels of source.txt", {})


def test_a_kept_taggers_command_has_its_settings(corpus, here):
    write_raw(here / "news.txt", made_up(20, 4))
    benchmark.suggest("news.txt", dataset=corpus, count=1, settings={"epochs": 3}, save="kept")
    assert "--set epochs=3" in json.loads(Path("kept/bench-model.json").read_bytes())["command"]


def test_suggest_takes_a_plugin_or_a_saved_model(corpus, here):
    write(here / "gold.txt", gold := made_up(20, 4, {"PER": ["Adé"], "LOC": ["Èkó"]}))
    write_raw(here / "news.txt", gold)
    benchmark.run(corpus, "lookup", save="kept")
    for model, dataset in [(copy_plugin("memory"), corpus), ("kept", None)]:
        found = benchmark.suggest("news.txt", dataset=dataset, count=5, model=model)
        assert {one.sentence for one in found.sentences} <= set(gold)


def test_suggest_keeps_no_model_that_has_learnt_nothing(here):
    write_raw(here / "news.txt", made_up(5))
    failed = bench("suggest", "news.txt", "--count", 1, "--save", "kept", status=2)
    assert "--transfer-from" in failed.stderr
    assert not (here / "kept").exists()


def test_an_encoder_is_loaded_once_for_all_the_corpora_of_a_command(here, monkeypatch):
    transformers = pytest.importorskip("transformers", reason="needs the 'encoder' extra")
    from tiny_encoders import tiny_encoder

    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    for seed, name in enumerate("abc"):
        write_splits(here / name, train=made_up(9, seed), test=made_up(5, 10 + seed))
    (here / "encoder").mkdir()
    encoder, loads = tiny_encoder(here / "encoder", made_up(9)), []
    load = transformers.AutoModel.from_pretrained
    monkeypatch.setattr(
        transformers.AutoModel, "from_pretrained", lambda *a, **k: loads.append(a) or load(*a, **k)
    )
    benchmark.run("a,b,c", copy_plugin("recording:Spy"), encoder=encoder, seeds=1, device="cpu")
    assert len(loads) == 1


def test_a_group_of_the_suite_shares_its_sources_and_none_of_them(
    mirror, here, caplog, monkeypatch
):
    """Sinhala and Tamil are translations of each other."""
    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    caplog.set_level(logging.INFO)
    options = {"transfer_from": "world:sin+tam+hin+tel+nep+ori+zho", "sizes": 0, "split": "dev"}

    def lent_to(dataset):
        benchmark.curve(dataset, copy_plugin("recording:Spy"), seeds=1, force=True, **options)
        return {tokens for tokens, *_ in pickle.loads((here / "seen").read_bytes())[1]}

    lent = lent_to("world:sin")
    assert lent
    assert lent_to("world:tam") == lent
    assert caplog.text.count("Learning from the other corpora") == 1
    assert "what is not token-level: world:zho" in caplog.text
    for language in ("sin", "tam"):
        train = benchmark.read_corpus(f"world:{language}").splits["train"]
        assert lent.isdisjoint(sentence.tokens for sentence in train)


def test_a_languages_score_does_not_depend_on_the_others_in_the_command(mirror, here):
    options = {"transfer_from": "world:sin+tam+swa+fin+eus", "sizes": "0,50", "split": "dev"}

    def scores(dataset, out):
        runs = benchmark.curve(dataset, seeds=1, out=out, **options).runs
        return [run.f1 for run in runs if run.dataset == "world:ind"]

    assert scores("world:dan+ind+tam", "together") == scores("world:ind", "alone")
