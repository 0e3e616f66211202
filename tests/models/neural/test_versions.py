"""A change to what a neural model predicts must raise its version, or old runs would be reused.

`tests/stored/neural` holds what each version predicts after a short training. Its files are never
edited: a version that has none gets one from the first run of this test, to be committed.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import benchmark
from benchmark.annotators.encoder import Encoder
from benchmark.corpus.types import Sentence, Span
from benchmark.models.neural import catalogue
from benchmark.models.protocol import Context
from support import copy_plugin, write_splits

STORED = Path(__file__).parents[2] / "stored" / "neural"
MODELS = {
    "bilstm-crf": catalogue.BILSTM_CRF,
    "idcnn-crf": catalogue.IDCNN_CRF,
    "flair": catalogue.FLAIR,
    "transformer": catalogue.TRANSFORMER,
    "hf-tagger": catalogue.HF_TAGGER,
}
# Sums differ between CPUs in their last digits, and training carries that along.
TOLERANCE = 5e-4
# Vectors are kept in 16 bits, and a last digit can tip the rounding to 8.
VECTOR_TOLERANCES = {"float32": 5e-3, "int8": 5e-2}
UNSEEN = [
    Sentence(("Abuja", "rí", "Ade", "ní", "Ọ̀yọ́", "2020")),
    Sentence(("lọ", "Túndé") * 15),
]


def check(name, version, found, tolerance):
    path = STORED / f"{name}-{version}.json"
    if not path.exists():
        path.write_text(json.dumps(found, indent=1) + "\n", "utf-8")
        pytest.fail(f"Version {version} of {name} is new. Commit {path.name}, and run again.")
    for case, expected in json.loads(path.read_bytes()).items():
        assert found[case] == pytest.approx(expected, abs=tolerance), (
            f"{name} ({case}) gives other numbers than version {version} did. Raise its version."
        )


def same_weights_everywhere(model, tokenizer):
    """Whatever way a release of transformers starts them."""
    random = np.random.RandomState(0)
    for name, weights in sorted(model.named_parameters()):
        mean = name.endswith("LayerNorm.weight")
        weights.copy_(weights.new_tensor(random.normal(mean, 0.2, weights.shape)))


@pytest.fixture
def cases(name, request, tmp_path):
    """The unit and settings of each short training. All other settings keep their defaults."""
    if "model" not in MODELS[name].settings:
        vectors_file = tmp_path / "words.vec"
        vectors_file.write_text("adé 1 0\nibadan 0 1\nile -1 2\nAbuja 0 2\nri -1 -1\n", "utf-8")
        short = {"epochs": 3}
        with_vectors = {**short, "embeddings": str(vectors_file)}
        return {
            "token": ("token", short),
            "character": ("character", short),
            "vectors": ("token", with_vectors),
        }
    tiny_bert = request.getfixturevalue("tiny_bert")
    if MODELS[name].trains:
        settings = {"model": tiny_bert(None, same_weights_everywhere), "epochs": 6, "rate": 0.005}
    else:
        settings = {"model": tiny_bert(["O", "B-PER", "I-PER", "B-LOC"], same_weights_everywhere)}
    return {unit: (unit, settings) for unit in ("token", "character")}


def with_pos(sentences):
    return [replace(s, pos=tuple("NV"[len(t) % 2] for t in s.tokens)) for s in sentences]


@pytest.mark.parametrize("name", MODELS)
def test_a_version_predicts_what_it_always_did(name, cases, build, train, dev):
    info = MODELS[name]
    pytest.importorskip("flair" if info.extra == "flair" else "torch", reason="needs its extra")
    found = {}
    for case, (unit, settings) in cases.items():
        model = build(info, **settings)
        model.fit(with_pos(train[:12]), with_pos(dev[:2]), Context(0, unit, "cpu"))
        predicted = model.predict_with_confidence(with_pos([*dev[2:5], *UNSEEN]))
        found[case] = {
            f"{number}: {span.start}-{span.end} {span.type}": round(confidence, 5)
            for number, spans in enumerate(predicted)
            for span, confidence in spans
        }
        assert found[case], "Without a span, this would check nothing."

    check(name, info.version, found, TOLERANCE)


@pytest.mark.parametrize("arithmetic", ["float32", "int8"])
def test_a_version_of_the_encoder_gives_the_vectors_that_it_always_did(
    arithmetic, here, train, tiny_bert, monkeypatch
):
    from benchmark.models.neural.hf import integers

    if arithmetic == "float32":
        monkeypatch.setattr(integers, "_integers_work", lambda: False)
    if integers.arithmetic(Context(device="cpu")) != arithmetic:
        pytest.skip("this processor computes in floats")
    write_splits(
        here / "corpus", train=train, test=[replace(s, spans=(Span(0, 1, "LOC"),)) for s in UNSEEN]
    )
    encoder, found = tiny_bert(None, same_weights_everywhere, layers=3), {}
    for unit in ("token", "character"):
        model = copy_plugin("vector_reader:FirstColumns")
        (run,) = benchmark.run("corpus", model, encoder=encoder, unit=unit, device="cpu").runs
        found[unit] = run.details["columns"]
    check(f"encoder-{arithmetic}", Encoder.version, found, VECTOR_TOLERANCES[arithmetic])
