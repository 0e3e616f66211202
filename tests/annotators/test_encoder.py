import logging
from pathlib import Path

import numpy as np
import pytest

import benchmark
from benchmark import BenchError, Context, Sentence
from support import bench, copy_plugin, made_up, write_splits

torch = pytest.importorskip("torch", reason="needs the 'encoder' extra")
transformers = pytest.importorskip("transformers", reason="needs the 'encoder' extra")

from tiny_encoders import tiny_encoder  # noqa: E402

from benchmark.models.neural.hf import frozen  # noqa: E402
from benchmark.models.neural.hf.integers import IntegerLinear, arithmetic  # noqa: E402

CPU = Context(device="cpu")
TEXTS = [sentence.tokens for sentence in made_up(40)]
QUICK = {"settings": {"epochs": 6, "hidden": 16}, "seeds": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), made_up(200))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vectors"


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that the encoder is given from now on."""
    given, vectors = [], frozen.FrozenEncoder.vectors

    def noted(self, sentences):
        given.extend(sentences)
        return vectors(self, sentences)

    monkeypatch.setattr(frozen.FrozenEncoder, "vectors", noted)
    return given


def test_a_word_is_the_mean_of_its_pieces_as_transformers_gives_them(tmp_path):
    folder = tiny_encoder(tmp_path, [Sentence(("a", "##b", "##c", "d"))])
    words = ["abc", "d", "ab"]
    batch = transformers.AutoTokenizer.from_pretrained(folder)(" ".join(words), return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(folder)(**batch)[0][0].detach()
    expected = [states[1:4].mean(0), states[4], states[5:7].mean(0)]
    found = frozen.FrozenEncoder(folder, None, CPU).vectors([words])
    assert found == pytest.approx(np.array(expected), abs=0.02)


def test_vectors_do_not_depend_on_the_other_sentences(encoder):
    model = frozen.FrozenEncoder(encoder, None, CPU)
    alone = np.concatenate([model.vectors([words]) for words in TEXTS])
    assert np.array_equal(model.vectors(TEXTS), alone)


def test_every_token_of_a_long_sentence_is_read_in_a_window(encoder):
    model, words = frozen.FrozenEncoder(encoder, None, CPU), sum(TEXTS, ())
    found = model.vectors([words, ("", "\u200b")])
    assert len(found) == len(words) + 2
    assert np.array_equal(found[:20], model.vectors([words[: model.reader.room]])[:20])
    assert np.array_equal(found[-22:-2], model.vectors([words[-model.reader.room :]])[-20:])


@pytest.mark.skipif(arithmetic(CPU) != "int8", reason="this processor computes in floats")
def test_integers_cope_with_a_column_that_dwarfs_the_rest():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(64, 32).requires_grad_(False), torch.randn(200, 64)
    rows[:, 3] = 300 + 20 * rows[:, 3]
    error = IntegerLinear(layer, rows[:100])(rows[100:]) - layer(rows[100:])
    assert error.abs().mean() < 0.03 * layer(rows).std(dim=0).mean()


@pytest.mark.skipif(arithmetic(CPU) != "int8", reason="this processor computes in floats")
def test_without_torchs_8_bit_operators_it_computes_in_floats_under_another_key(
    corpus, encoder, encoded, monkeypatch
):
    model = copy_plugin("vector_reader")
    benchmark.run(corpus, model, encoder=encoder, device="cpu")
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert arithmetic(CPU) == "float32"
    assert not benchmark.run(corpus, model, encoder=encoder, device="cpu").runs[0].cached
    assert len(encoded) == 200  # The corpus has 100 sentences, and no cached vector was used.


def test_each_sentence_is_encoded_once_for_all_runs(corpus, here, encoder, encoded, caplog):
    caplog.set_level(logging.INFO)
    (run,) = benchmark.run(corpus, "idcnn-crf", encoder=encoder, **QUICK).runs
    assert run.f1 > 0.9
    assert run.uses == [f"frozen encoder {encoder}"]
    assert "GB, of at most 8" in caplog.text
    assert len(encoded) == len(set(encoded)) == 100
    write_splits(here / "other", train=made_up(61), test=made_up(25, 2))
    benchmark.curve("other", "bilstm-crf", encoder=encoder, fractions="50", folds=2, **QUICK)
    assert encoded[100:] == [made_up(61)[-1].tokens]


def test_a_changed_encoder_is_another_run(corpus, here, encoded):
    model = copy_plugin("vector_reader")
    (here / "e").mkdir()
    for count in (200, 2):
        tiny_encoder(here / "e", made_up(count))
        assert not benchmark.run(corpus, model, encoder="e").runs[0].cached
    assert len(encoded) == 200


def test_a_plugin_reads_the_vectors_and_its_run_is_kept(corpus, here, encoder):
    model = copy_plugin("vector_reader")
    (run,) = benchmark.run(corpus, model, encoder=encoder).runs
    assert run.details["shape"] == [len(made_up(1)[0]), 32]
    benchmark.run("yoruba-sample", model, encoder=encoder)
    assert benchmark.run(corpus, model, encoder=encoder).runs[0].cached


def test_a_saved_model_tags_without_the_folder_and_keeps_no_text(corpus, here, cache):
    (here / "e").mkdir()
    tiny_encoder(here / "e", made_up(200))
    benchmark.run(corpus, "idcnn-crf", encoder="e", save="model", **QUICK)
    (here / "e").rename("gone")
    before = set(cache.rglob("*"))
    (tagged,) = benchmark.tag("model", "lọ sí Ìbàdàn ní àná .")
    assert [(entity.text, entity.type) for entity in tagged.entities] == [("Ìbàdàn", "LOC")]
    assert set(cache.rglob("*")) == before


def test_an_unknown_script_is_named_also_from_the_cache(here, encoder):
    names = {"PER": ["ꀀꀁ", "ꀂꀃ"], "LOC": ["ꆈꌠ"]}
    write_splits(here / "yi", train=made_up(20, 0, names), test=made_up(9, 1, names))
    model = copy_plugin("vector_reader")
    for _ in range(2):
        done = bench("run", "-d", "yi", "-m", model, "--encoder", encoder, "--force")
        assert "hardly knows this script" in done.stderr


def test_a_damaged_file_is_encoded_again(corpus, here, encoder, encoded, cache):
    model = copy_plugin("vector_reader")
    benchmark.run(corpus, model, encoder=encoder)
    for path in cache.rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:1000])
    benchmark.run(corpus, model, encoder=encoder, force=True)
    assert len(encoded) == 200


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        ("idcnn-crf", "./no/such/folder", "neither a folder with a config.json nor"),
        ("crf", None, "crf does not accept.*bilstm-crf, ensemble, idcnn-crf"),
    ],
)
def test_a_mistake_is_refused_before_any_work(corpus, encoder, cache, model, name, message):
    with pytest.raises(BenchError, match=message):
        benchmark.run(corpus, model, encoder=name or encoder)
    assert not cache.exists()
    assert not Path("results").exists()
