from dataclasses import replace

import numpy as np
import pytest

from benchmark.corpus.types import Sentence, Span
from benchmark.models.neural.catalogue import BILSTM_CRF, IDCNN_CRF
from benchmark.models.protocol import Context
from benchmark.problems import BenchError

pytest.importorskip("torch", reason="needs the 'neural' extra")

import torch

from benchmark.models.neural.training import BestEpoch

both = pytest.mark.parametrize("info", [BILSTM_CRF, IDCNN_CRF], ids=["bilstm", "idcnn"])


@pytest.fixture
def fitted(build, train, dev):
    def fit(info=BILSTM_CRF, context=None, train=train, dev=dev, **settings):
        model = build(info, **{"hidden": 24, "epochs": 5, **settings})
        model.fit(train, dev, context or Context())
        return model

    return fit


@both
@pytest.mark.parametrize("unit", ["token", "character"])
def test_learns_and_survives_saving_without_pickle(info, unit, fitted, build, dev, f1, tmp_path):
    model = fitted(info, Context(unit=unit), epochs=8)
    assert f1(model, dev) > 0.9
    model.save(tmp_path)
    loaded = build(info, hidden=24)
    loaded.load(tmp_path, Context())
    assert loaded.predict_with_confidence(dev) == model.predict_with_confidence(dev)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".npz"}


@both
def test_the_seed_alone_decides_and_torch_is_left_as_it_was(info, fitted, dev):
    def outcome(seed, noise):
        torch.manual_seed(noise)
        state, threads = torch.get_rng_state(), torch.get_num_threads()
        found = fitted(info, Context(seed=seed), epochs=2).predict_with_confidence(dev)
        assert torch.equal(state, torch.get_rng_state())
        assert threads == torch.get_num_threads()
        return found

    assert outcome(1, noise=5) == outcome(1, noise=6) != outcome(2, noise=6)


@both
def test_copes_with_odd_sentences_and_no_dev(info, fitted):
    odd = Sentence(("", " ", "\u200b", "\u0301", "x" * 500), (Span(1, 3, "PER"),))
    model = fitted(info, train=[odd], dev=[], epochs=40)
    found = model.predict([Sentence(()), odd, Sentence(("lọ",) * 2000)])
    assert found[:2] == [(), odd.spans]
    assert model.predict([]) == []


@pytest.mark.parametrize(("pos", "learns"), [(True, True), (False, False)])
def test_pos_is_read_only_when_asked_for(pos, learns, fitted, f1):
    pair = [
        Sentence(("x", "y"), (Span(0, 1, "PER"),), pos=("PROPN", "VERB")),
        Sentence(("x", "y"), (Span(1, 2, "PER"),), pos=("VERB", "PROPN")),
    ]
    assert (f1(fitted(train=pair * 16, dev=pair, pos=pos, epochs=10), pair) == 1) == learns


@pytest.mark.parametrize("diacritics", [True, False])
def test_diacritic_features_tie_a_word_to_its_bare_form(diacritics, fitted):
    vocabulary = fitted(epochs=1, diacritics=diacritics, unmarked=0).vocabulary
    rows = vocabulary.encode([Sentence(("Tunde",))]).rows
    assert rows[0, : vocabulary.bags[0]].any() == diacritics


def test_stops_when_dev_gets_worse_and_keeps_the_best_epoch(fitted, train, f1):
    # In the end training teaches the model to call these places, and dev disagrees.
    contrary = [replace(s, spans=tuple(replace(e, type="PER") for e in s.spans)) for s in train]
    shares = []
    context = Context(progress=shares.append)
    model = fitted(context=context, train=contrary[:8] + train, dev=contrary, epochs=60, patience=2)
    history, best = context.details["dev_f1_by_epoch"], context.details["best_epoch"]
    assert len(history) == best + 2 < 60
    assert f1(model, contrary) == pytest.approx(max(history), abs=1e-4)
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.1
    assert shares[-1] == 1


def test_a_dev_split_without_entities_keeps_the_last_epoch():
    best = BestEpoch([Sentence(("a",))], torch.nn.Linear(1, 1))
    for _ in range(3):
        best.offer([()])
    assert best.epoch == 3


def test_reports_the_unknown_tokens_of_what_it_last_predicted(fitted):
    context = Context()
    fitted(context=context, epochs=1).predict([Sentence(("Adé", "lọ", "sí", "Paris"))])
    assert context.details["unknown_token_share"] == 0.25


def test_word_vectors_are_used_reported_and_saved(fitted, build, vectors_file, tmp_path, caplog):
    context = Context()
    model = fitted(context=context, embeddings=str(vectors_file))
    assert 0 < context.details["embedding_coverage"] < 0.5
    assert "has vectors for only" in caplog.text
    vectors_file.unlink()
    model.save(tmp_path)
    loaded = build(BILSTM_CRF, hidden=24, embeddings=str(vectors_file))
    loaded.load(tmp_path, Context())
    unseen = [Sentence(("Adé", "lọ", "Abuja"))]
    assert loaded.predict_with_confidence(unseen) == model.predict_with_confidence(unseen)
    loaded.network.inputs.vectors.matrix[2] = np.float16(-3)
    assert loaded.predict_with_confidence(unseen) != model.predict_with_confidence(unseen)


def test_cuda_without_a_gpu_is_a_clear_error(fitted, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(BenchError, match="--device cpu"):
        fitted(context=Context(device="cuda"))


@both
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_trains_on_cuda_and_loads_on_a_cpu(info, fitted, build, dev, f1, vectors_file, tmp_path):
    settings = {"hidden": 24, "embeddings": str(vectors_file)}
    fitted(info, Context(device="cuda"), epochs=8, **settings).save(tmp_path)
    loaded = build(info, **settings)
    loaded.load(tmp_path, Context(device="cpu"))
    assert f1(loaded, dev) > 0.9
