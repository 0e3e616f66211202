import itertools
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.corpus.types import Sentence, Span
from benchmark.models.neural.catalogue import HF_TAGGER, TRANSFORMER
from benchmark.models.protocol import Context
from benchmark.problems import BenchError

pytest.importorskip("flair", reason="needs the 'flair' extra")

from benchmark.models.neural.hf.pretrained import windows

BIO = {"ade": "B-PER", "ojo": "I-PER", "eko": "B-GPE", "ile": "B-FAC", "ife": "I-GPE"}


@pytest.fixture
def tagger(tiny_bert, build):
    """A real classifier whose weights are set so that it gives each listed piece its label."""

    def open_tagger(labels=BIO, types="", dev=(), context=None):
        def wire(model, tokenizer):
            for name, weights in model.named_parameters():
                weights.fill_(name.endswith("LayerNorm.weight"))
            words = model.bert.embeddings.word_embeddings.weight
            words[:, 0] = 1
            for number, piece in enumerate(labels, 1):
                words[tokenizer.convert_tokens_to_ids(piece), number] = 9
            model.classifier.weight.fill_diagonal_(1)

        model = build(HF_TAGGER, model=tiny_bert(["O", *labels.values()], wire), types=types)
        model.fit([], dev, context or Context())
        return model

    return open_tagger


def spans(model, *tokens):
    return [(s.start, s.end, s.type) for s in model.predict([Sentence(tokens)])[0]]


@given(st.lists(st.integers(1, 12), max_size=40), st.integers(1, 17))
def test_windows_read_every_token_once_with_context_around_it(sizes, room):
    numbers = itertools.count()
    words = [[next(numbers) for _ in range(size)] for size in sizes]
    found = windows(words, room)
    assert [w.pieces[place] for w in found for place in w.places] == [word[0] for word in words]
    for window in found:
        assert len(window.pieces) <= room
        for place in window.places:
            before, after = window.pieces[place], sum(sizes) - 1 - window.pieces[place]
            assert place >= min(before, room // 4)
            assert len(window.pieces) - 1 - place >= min(after, room // 4)


def test_spans_stay_on_their_tokens_past_split_erased_and_thousands_of_tokens(tagger):
    tokens = ("", "abcdefg" * 9, "\u200b", " ", "Adéxyz", "Òjó", "[SEP]", "Èkó") * 250
    expected = [[(at + 4, at + 6, "PER"), (at + 7, at + 8, "GPE")] for at in range(0, 2000, 8)]
    assert spans(tagger(), *tokens) == list(itertools.chain(*expected))


def test_types_are_renamed_or_dropped_after_decoding(tagger):
    model = tagger(types="GPE:LOC, FAC=LOC,PER:O")
    assert spans(model, "Adé", "Ilé", "Ifẹ̀") == [(1, 2, "LOC"), (2, 3, "LOC")]


def test_bare_types_are_read_as_runs_that_need_no_repair(tagger):
    [[span]] = tagger({"ade": "PER"}).predict([Sentence(("lọ", "Adé", "Adé"))])
    assert (span, span.repaired) == (Span(1, 3, "PER"), False)


def test_warns_of_types_that_the_corpus_lacks(tagger, dev, caplog):
    tagger(types="GPE:LOC", dev=dev)
    assert "predicts FAC, which" in caplog.text


def test_reports_tokens_that_the_vocabulary_lacks(tagger, caplog):
    context = Context(unit="character")
    tagger(context=context).predict([Sentence(("ꆈ", "ꌠ", "ꁱ", "a")), Sentence(())])
    assert context.details["unknown_token_share"] == 0.75
    assert "75% of the tokens are unknown" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"types": "GPE"}, "cannot read 'GPE'"),
        ({"types": "GEP:LOC"}, "Did you mean 'GPE'"),
        ({"labels": {"ade": "LABEL_1"}}, "id2label"),
    ],
)
def test_bad_types_and_labels_are_clear_errors(settings, message, tagger):
    with pytest.raises(BenchError, match=message):
        tagger(**settings)


def test_an_encoder_without_a_head_is_refused(tiny_bert, build):
    with pytest.raises(BenchError, match="--model transformer"):
        build(HF_TAGGER, model=tiny_bert()).fit([], [], Context())


@pytest.mark.parametrize("info", [TRANSFORMER, HF_TAGGER], ids=["transformer", "hf-tagger"])
def test_a_model_that_cannot_be_found_is_a_clear_error(info, build, train, tmp_path):
    for name in (tmp_path, tmp_path / "missing"):
        with pytest.raises(BenchError, match="Cannot load the Hugging Face model"):
            build(info, model=str(name)).fit(train, [], Context())


def test_a_saved_tagger_needs_nothing_else(tagger, build, dev, tmp_path):
    model = tagger()
    model.save(tmp_path)
    shutil.rmtree(model.model)
    loaded = build(HF_TAGGER, model=model.model)
    loaded.load(tmp_path, Context())
    assert loaded.predict_with_confidence(dev) == model.predict_with_confidence(dev)


def test_fine_tuning_learns_repeats_itself_and_is_saved(tiny_bert, build, train, dev, f1, tmp_path):
    settings = {"model": tiny_bert(), "epochs": 6, "rate": 0.01}
    long = Sentence(("lọ",) * 60 + ("Túndé",), (Span(60, 61, "PER"),))
    model, again, loaded = (build(TRANSFORMER, **settings) for _ in range(3))
    for each in (model, again):
        each.fit([*train, long], dev, Context())
    assert f1(model, dev) > 0.9
    assert model.predict([long, Sentence(())]) == [long.spans, ()]
    model.save(tmp_path)
    shutil.rmtree(settings["model"])
    loaded.load(tmp_path, Context())
    together = model.predict_with_confidence(dev)
    assert loaded.predict_with_confidence(dev) == again.predict_with_confidence(dev) == together
    for sentence, found in zip(dev, together, strict=True):
        alone = model.predict_with_confidence([sentence])[0]
        assert dict(alone) == pytest.approx(dict(found), abs=1e-4)
