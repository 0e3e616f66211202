import importlib.util

import pytest

import benchmark
from benchmark import BenchError, Sentence
from benchmark.annotators.pos import PosTagger
from benchmark.store.cache import TimedCache
from support import articles, copy_plugin, write


def test_a_plugin_gets_what_it_accepts(here):
    write(here / "source.txt", articles(2))
    model = copy_plugin("accepting:HintsAndScores")
    (run,) = benchmark.run("yoruba-sample", model, transfer_from="source.txt").runs
    assert run.details == {
        "hints": ["names-phrase", "names-type", "names-use"],
        "pos": False,
        "vectors": [["source-crf", True, "O"]],
    }
    assert run.uses == ["labels of source.txt"]


@pytest.mark.parametrize(
    ("model", "message"),
    [("silent", "Tagger does not accept"), ("accepting:Misspelt", "Did you mean 'hints'")],
)
def test_what_a_plugin_would_ignore_is_refused(corpus, here, model, message):
    (here / "PER.txt").write_text("Adé\n", "utf-8")
    with pytest.raises(BenchError, match=message):
        benchmark.run(corpus, copy_plugin(model), gazetteer="PER.txt")


@pytest.mark.parametrize(
    ("hidden", "model", "encoder", "extra"),
    [("transformers", "idcnn-crf", "x", "encoder"), ("torch", "ensemble", None, "neural")],
)
def test_a_missing_extra_is_named_before_any_work(
    corpus, here, monkeypatch, hidden, model, encoder, extra
):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == hidden else name)
    with pytest.raises(BenchError, match=f"needs the '{extra}' extra"):
        benchmark.run(corpus, model, encoder=encoder, device="cpu")
    assert not (here / "results").exists()


def test_a_run_keeps_predicted_pos_by_the_text(monkeypatch):
    sample = benchmark.read_corpus("yoruba-sample").splits["all"]
    first, second = ([Sentence(s.tokens) for s in part] for part in (sample[:20], sample[20:40]))
    plain = PosTagger.train(sample[40:])
    expected = [plain.annotate(part) for part in (first, second)]
    keeping = plain.keeping(TimedCache("this tagger"))
    assert [keeping.annotate(part) for part in (first, second)] == expected
    monkeypatch.setattr(PosTagger, "_tagged", pytest.fail)
    assert keeping.annotate(first) == expected[0]
