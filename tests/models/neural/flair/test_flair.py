import logging
import socket
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from benchmark.corpus.types import Sentence, Span
from benchmark.models.neural.catalogue import FLAIR
from benchmark.models.protocol import Context
from benchmark.problems import BenchError

pytest.importorskip("flair", reason="needs the 'flair' extra")

import flair
import torch

from benchmark.models.neural.flair import trainer as flair_trainer


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("tried to download"))


@pytest.fixture(scope="module")
def fitted(build, train, dev):
    def fit(context=None, train=train[:8], dev=dev, **settings):
        model = build(FLAIR, **{"hidden": 16, "epochs": 2, **settings})
        model.fit(train, dev, context or Context())
        return model

    return fit


@pytest.fixture(scope="module")
def model(fitted, train):
    return fitted(train=train, epochs=5)


def test_learns_and_survives_saving(model, build, dev, f1, tmp_path):
    assert f1(model, dev) > 0.9
    model.save(tmp_path)
    loaded = build(FLAIR)
    loaded.load(tmp_path, Context())
    assert loaded.predict_with_confidence(dev) == model.predict_with_confidence(dev)


def test_even_a_barely_trained_model_gives_only_legal_tags(fitted, dev):
    found = [span for spans in fitted(epochs=1, rate=1e-8).predict(dev) for span in spans]
    assert found
    assert not any(span.repaired for span in found)


def test_a_repeated_word_gets_its_own_character_vector(model):
    spelling = model.tagger.embeddings.embeddings[1]

    def vectors(*words):
        sentence = flair_trainer.unlabelled(Sentence(words))
        spelling.embed(sentence)
        return torch.stack([token.embedding for token in sentence]).detach()

    words = ("sí", "Túndé", "sí")
    torch.testing.assert_close(vectors(*words), torch.cat([vectors(word) for word in words]))


def test_predicts_without_dropout_and_the_same_alone_as_in_a_batch(model, dev):
    model.tagger.train()
    for sentence, together in zip(dev, model.predict_with_confidence(dev), strict=True):
        model.tagger.train()
        assert dict(model.predict_with_confidence([sentence])[0]) == pytest.approx(
            dict(together), abs=1e-4
        )


def test_no_token_is_dropped_and_a_word_seen_once_is_known(fitted):
    odd = Sentence(("", "\u200b", " ", "a b", "Adé", "lọ"), (Span(4, 5, "PER"),))
    context = Context()
    model = fitted(context, train=[odd], dev=[], epochs=25)
    assert model.predict([Sentence(()), odd]) == [(), odd.spans]
    assert context.details["unknown_token_share"] == 0


def test_trains_on_every_sentence_in_each_epoch_and_on_nothing_else(fitted, train, monkeypatch):
    seen = []
    forward_loss = flair.models.SequenceTagger.forward_loss

    def spy(tagger, batch):
        seen.extend(tuple(token.text for token in sentence) for sentence in batch)
        return forward_loss(tagger, batch)

    monkeypatch.setattr(flair.models.SequenceTagger, "forward_loss", spy)
    fitted(train=train * 2 + train[:1], dev=[], epochs=1)
    assert sorted(seen) == sorted(sentence.tokens for sentence in train * 2 + train[:1])


def test_repeats_itself_and_leaves_no_trace(fitted, dev, tmp_path, monkeypatch):
    records = []
    listener = logging.Handler()
    listener.emit = records.append
    monkeypatch.setattr(flair.logger, "handlers", [listener])
    monkeypatch.setattr(flair, "device", torch.device("meta"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "best-model.pt").write_text("from an earlier run")

    first, again, other = (
        fitted(Context(seed, device="cpu")).predict_with_confidence(dev) for seed in (1, 1, 2)
    )

    assert first == again != other
    assert not records
    assert flair.device == torch.device("meta")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["from an earlier run"]


@pytest.mark.parametrize("during", ["forward_loss", "predict"])
def test_ctrl_c_is_not_swallowed(during, fitted, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    def progress(share):
        if share > 0.5:
            monkeypatch.setattr(flair.models.SequenceTagger, during, interrupt)

    with pytest.raises(KeyboardInterrupt):
        fitted(Context(progress=progress))


def test_pretrained_embeddings_travel_with_the_model(fitted, build, dev, vectors_file, tmp_path):
    letters = flair_trainer.dictionary(list("adeo "), add_unknown=True)
    files = {"embeddings": vectors_file}
    for setting, forward in (("forward_lm", True), ("backward_lm", False)):
        files[setting] = tmp_path / f"{setting}.pt"
        flair.models.LanguageModel(letters, forward, hidden_size=5, nlayers=1).save(files[setting])
    model = fitted(**{setting: str(path) for setting, path in files.items()})
    pretrained = model.tagger.embeddings.embeddings[2:]
    assert [embeddings.embedding_length for embeddings in pretrained] == [2, 5, 5]
    [[eko]] = pretrained[0].embed(flair_trainer.unlabelled(Sentence(("eko",))))
    assert eko.embedding.sign().tolist() == [0, 1]
    for path in files.values():
        path.unlink()
    model.save(tmp_path)
    loaded = build(FLAIR)
    loaded.load(tmp_path, Context())
    assert loaded.predict_with_confidence(dev) == model.predict_with_confidence(dev)


@pytest.fixture
def vectors_name(tmp_path, monkeypatch):
    """One of Flair's names, as if downloaded. Only gensim, which reads the file, is a stand-in."""
    downloaded = tmp_path / "embeddings" / "yo-crawl-fasttext-300d-1M"
    downloaded.parent.mkdir()
    for path in (downloaded, downloaded.with_suffix(".vectors.npy")):
        path.touch()
    monkeypatch.setattr(flair, "cache_root", tmp_path)
    rows = {"adé": 0, "eko": 1, "##": 2}
    vectors = SimpleNamespace(vector_size=2, vectors=np.eye(2)[[0, 1, 1]], key_to_index=rows)
    gensim = SimpleNamespace(KeyedVectors=SimpleNamespace(load={str(downloaded): vectors}.get))
    monkeypatch.setitem(sys.modules, "gensim.models", gensim)
    return "yo-crawl"


@pytest.mark.parametrize(("given", "coverage"), [("vectors_file", 0.5), ("vectors_name", 0.75)])
def test_the_coverage_is_that_of_the_vectors_used(
    given, coverage, fitted, build, request, tmp_path
):
    sentence = Sentence(("Adé", "lọ", "Èkó", "12"), (Span(0, 1, "PER"),))
    context = Context()
    model = fitted(context, [sentence], [], embeddings=str(request.getfixturevalue(given)))
    model.save(tmp_path)
    loaded = build(FLAIR)
    loaded.load(tmp_path, Context())
    for each in (model, loaded):
        [tokens] = each.tagger.embeddings.embeddings[2].embed(flair_trainer.unlabelled(sentence))
        signs = [token.embedding.sign().tolist() for token in tokens]
        assert signs[:3] == [[1, 0], [0, 0], [0, 1]]
        assert context.details["embedding_coverage"] == np.any(signs, axis=1).mean() == coverage


@pytest.mark.parametrize("setting", ["embeddings", "forward_lm"])
def test_unknown_embeddings_are_a_clear_error(setting, fitted):
    with pytest.raises(BenchError, match=r"Cannot load .*'no-such-thing'"):
        fitted(**{setting: "no-such-thing"})
