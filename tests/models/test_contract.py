"""What every registered model must do."""

import pytest

from benchmark import BenchError, Context, Sentence, Span
from benchmark.evaluation.scores import evaluate
from benchmark.models.protocol import Confident
from benchmark.models.validation import checked_spans
from benchmark.registry import entry_points
from benchmark.registry.models import find_models
from support import made_up

TRAIN, TEST = made_up(80), made_up(20, seed=2)
UNSEEN_TYPE = Sentence(("Ọdún", "Egúngún", "dé"), (Span(0, 2, "EVENT"),))
DEV = [*made_up(12, seed=1), UNSEEN_TYPE]
INVISIBLE = Sentence(("Adé", "\u200b", "\ufe0f", "", "\u3000", "sí", "Èkó"))
LONG = Sentence(tuple(token for s in made_up(300, seed=3) for token in s.tokens)[:2000])


def quick_settings(name, folder):
    """Small enough for a test. Encoders are tiny ones, made here."""
    if name in ("transformer", "hf-tagger"):
        from tiny_encoders import tiny_encoder, tiny_tagger

        if name == "hf-tagger":
            return {"model": tiny_tagger(folder, TRAIN)}
        return {"model": tiny_encoder(folder, TRAIN), "epochs": 8, "rate": 0.01}
    small = {"epochs": 8, "batch_size": 8, "hidden": 32}
    return small if name in ("bilstm-crf", "idcnn-crf", "flair") else {}


def fitted(system):
    build, trains = system
    model = build()
    model.fit(TRAIN if trains else [], DEV, Context(seed=1, device="cpu"))
    return model


def predicted(model, sentences):
    bare = [sentence.unlabelled() for sentence in sentences]
    return checked_spans(model.predict(bare), bare, "model", "test")


@pytest.fixture(scope="module", params=list(entry_points.entries("model")))
def system(request, tmp_path_factory):
    """A function that makes an unfitted model, and whether that model trains."""
    try:
        (entry,) = find_models(request.param)
    except BenchError as missing_extra:
        pytest.skip(str(missing_extra))
    settings = {
        **entry.info.settings,
        **quick_settings(entry.name, tmp_path_factory.mktemp("encoder")),
    }
    if entry.info.uses_features:
        settings["features"] = "CF"
    return lambda: entry.code.build(settings), entry.info.trains


@pytest.fixture(scope="module")
def model(system):
    return fitted(system)


def test_it_learns_a_small_corpus(model):
    assert evaluate([s.spans for s in TEST], predicted(model, TEST)).total.f1 > 0.9


def test_it_repeats_itself_under_a_seed(system, model):
    again = fitted(system)
    assert predicted(again, [*TEST, UNSEEN_TYPE]) == predicted(model, [*TEST, UNSEEN_TYPE])
    if isinstance(model, Confident):
        assert again.predict_with_confidence(TEST) == model.predict_with_confidence(TEST)


def test_it_predicts_the_same_alone_and_in_a_batch(model):
    sentences = [*TEST[:6], UNSEEN_TYPE, INVISIBLE]
    assert predicted(model, sentences) == [predicted(model, [s])[0] for s in sentences]


def test_it_survives_save_and_load(system, model, tmp_path):
    model.save(tmp_path)
    build, _ = system
    loaded = build()
    loaded.load(tmp_path, Context(device="cpu"))
    assert predicted(loaded, [*TEST, UNSEEN_TYPE]) == predicted(model, [*TEST, UNSEEN_TYPE])


def test_invisible_tokens_move_nothing(model):
    assert Span(6, 7, "LOC") in predicted(model, [INVISIBLE])[0]


def test_a_long_sentence_is_tagged_to_its_end(model):
    assert max(span.end for span in predicted(model, [LONG])[0]) > 1980


def test_confidences_go_with_the_predicted_spans(model):
    if not isinstance(model, Confident):
        pytest.skip("this model gives no confidences")
    found = model.predict_with_confidence(TEST)
    assert [tuple(span for span, _ in row) for row in found] == predicted(model, TEST)
    assert all(0 < confidence <= 1 for row in found for _, confidence in row)
