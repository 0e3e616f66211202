"""What every registered model must do, alone and with all the inputs that it accepts."""

from functools import partial
from typing import NamedTuple

import pytest
from chat_server import ChatServer

from benchmark import BenchError, Context, Sentence, Span
from benchmark.annotators.encoder import Encoder
from benchmark.annotators.pipeline import Pipeline
from benchmark.annotators.raw_text import RawText
from benchmark.annotators.transfer import Transfer
from benchmark.evaluation.scores import evaluate
from benchmark.models.protocol import Confident
from benchmark.models.self_training import fitted_model
from benchmark.models.validation import checked_spans
from benchmark.registry import entry_points
from benchmark.registry.model_entry import built_in_models
from benchmark.registry.models import find_models, with_members
from support import made_up

TRAIN, TEST = made_up(80), made_up(20, seed=2)
UNSEEN_TYPE = Sentence(("Ọdún", "Egúngún", "dé"), (Span(0, 2, "EVENT"),))
DEV = [*made_up(12, seed=1), UNSEEN_TYPE]
INVISIBLE = Sentence(("Adé", "\u200b", "\ufe0f", "", "\u3000", "sí", "Èkó"))
LONG = Sentence(tuple(token for s in made_up(300, seed=3) for token in s.tokens)[:2000])
OTHER = made_up(40, 4, {"PER": ["Musa", "Amina Bello"], "ORG": ["NNPC"]})
RAW = [sentence.unlabelled() for sentence in made_up(20, seed=5)]
CASES = [
    *((name, "alone") for name in entry_points.entries("model")),
    *(
        (name, "with inputs")
        for name, info in built_in_models().items()
        if info.trains and info.inputs
    ),
]


def quick_settings(name, folder, server):
    """Small enough for a test. Encoders are tiny ones, made here."""
    if name in ("transformer", "hf-tagger"):
        from tiny_encoders import tiny_encoder, tiny_tagger

        if name == "hf-tagger":
            return {"model": tiny_tagger(folder, TRAIN)}
        return {"model": tiny_encoder(folder, TRAIN), "epochs": 8, "rate": 0.01}
    if name == "llm":
        return {"address": server.address, "model": "tiny"}
    if name == "ensemble":  # Neighbours are the one way in which a batch may matter.
        members = "crf,idcnn-crf[hidden=32],bilstm-crf[hidden=32 epochs=8 source_epochs=0],lookup"
        return {"members": members, "neighbours": 0}
    small = {"epochs": 8, "batch_size": 8, "hidden": 32}
    return small if name in ("bilstm-crf", "idcnn-crf", "flair") else {}


class System(NamedTuple):
    build: object
    info: object
    pipeline: Pipeline
    context: Context


def pipeline_for(inputs, folder):
    annotators = {}
    if "hints" in inputs:
        annotators |= {"transfer": Transfer.train(OTHER, "token"), "raw_text": RawText.train(RAW)}
    if "vectors" in inputs:
        pytest.importorskip("transformers", reason="needs the 'encoder' extra")
        from tiny_encoders import tiny_encoder

        annotators["encoder"] = Encoder(tiny_encoder(folder, TRAIN), None, Context(device="cpu"))
    return Pipeline("keep", False, annotators)


@pytest.fixture(scope="module")
def server():
    with ChatServer() as started:
        yield started


@pytest.fixture(scope="module", params=CASES, ids=" ".join)
def system(request, tmp_path_factory, server):
    name, inputs = request.param
    try:
        (entry,) = find_models(name)
        folder = tmp_path_factory.mktemp("model")
        settings = entry.info.settings | quick_settings(name, folder, server)
        entry = with_members(entry, settings)
    except BenchError as missing_extra:
        pytest.skip(str(missing_extra))
    if entry.info.uses_features:
        settings["features"] = "CF"
    inputs = entry.info.inputs if inputs != "alone" else set()
    pipeline = pipeline_for(inputs, tmp_path_factory.mktemp("encoder"))
    others = pipeline.for_other_languages().prepare(OTHER) if "other languages" in inputs else ()
    raw = pipeline.prepare(RAW) if "raw text" in inputs else ()
    context = Context(seed=1, device="cpu", other_languages=others, raw_text=raw)
    return System(partial(entry.code.build, settings), entry.info, pipeline, context)


def fitted(system):
    train, dev = map(system.pipeline.prepare, (TRAIN if system.info.trains else [], DEV))
    return fitted_model(system.build, system.info.self_trains, train, dev, system.context)[0]


@pytest.fixture(scope="module")
def predicted(system):
    def spans(model, sentences):
        bare = system.pipeline.prepare([sentence.unlabelled() for sentence in sentences])
        return checked_spans(model.predict(bare), bare, "model", "test")

    return spans


@pytest.fixture(scope="module")
def model(system):
    return fitted(system)


def test_it_learns_a_small_corpus(model, predicted):
    assert evaluate([s.spans for s in TEST], predicted(model, TEST)).total.f1 > 0.9


def test_it_repeats_itself_under_a_seed(system, model, predicted):
    again = fitted(system)
    assert predicted(again, [*TEST, UNSEEN_TYPE]) == predicted(model, [*TEST, UNSEEN_TYPE])
    if isinstance(model, Confident):
        test = system.pipeline.prepare(TEST)
        assert again.predict_with_confidence(test) == model.predict_with_confidence(test)


def test_it_predicts_the_same_alone_and_in_a_batch(model, predicted):
    sentences = [*TEST[:6], UNSEEN_TYPE, INVISIBLE]
    assert predicted(model, sentences) == [predicted(model, [s])[0] for s in sentences]


def test_it_survives_save_and_load(system, model, predicted, tmp_path):
    if system.info.asks_server:
        pytest.skip("a model that asks a server is never saved")
    model.save(tmp_path)
    loaded = system.build()
    loaded.load(tmp_path, Context(device="cpu"))
    assert predicted(loaded, [*TEST, UNSEEN_TYPE]) == predicted(model, [*TEST, UNSEEN_TYPE])


def test_invisible_tokens_move_nothing(model, predicted):
    assert Span(6, 7, "LOC") in predicted(model, [INVISIBLE])[0]


def test_a_long_sentence_is_tagged_to_its_end(model, predicted):
    assert max(span.end for span in predicted(model, [LONG])[0]) > 1980


def test_confidences_go_with_the_predicted_spans(system, model, predicted):
    if not isinstance(model, Confident):
        pytest.skip("this model gives no confidences")
    found = model.predict_with_confidence(system.pipeline.prepare(TEST))
    assert [tuple(span for span, _ in row) for row in found] == predicted(model, TEST)
    assert all(0 < confidence <= 1 for row in found for _, confidence in row)
