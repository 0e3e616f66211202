import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark import BenchError, Sentence
from benchmark.features import groups
from benchmark.features.encoder import FeatureEncoder
from benchmark.features.numbering import UNSEEN, sorted_numbering
from benchmark.features.parts import NGRAMS, PARTS, WordParts, syllable
from benchmark.linear_chain import kernel, look_up

WITH_POS = Sentence(("a",), pos=("X",))


def cells(expression, unit="token"):
    return {cell for t in groups.templates_for(expression, unit, WITH_POS) for cell in t}


def test_parts_of_a_yoruba_word():
    parts = WordParts(["Ọ̀ṣọ́-2"])
    expected = {
        "toneless": "ọṣọ-2",
        "bare": "oso-2",
        "prefix1": "ọ̀",
        "suffix3": "ọ́-2",
        "shape": "Xx-9",
        "length": "5",
        "tones": "\u0300\u0301",
        "under-dots": "oso",
    }
    assert {name: parts[name][0] for name in expected} == expected


def test_syllables_come_from_unicode_names():
    assert [syllable(c) for c in "ꆈꌠꀊሳa"] == [
        ("n", "uo", ""),
        ("s", "u", ""),
        ("", "a", ""),
        ("s", "aa", ""),
        None,
    ]
    assert syllable("ꁧ") == ("bb", "o", "")
    assert syllable("ꀁ") == ("", "i", "x")


@given(st.text(max_size=6))
def test_every_part_takes_any_token(token):
    parts = WordParts([token])
    assert all(isinstance(parts[name][0], str | tuple) for name in PARTS if name != "letters")


@pytest.mark.parametrize("unit", ["token", "character"])
def test_groups_hold_what_the_paper_says(unit):
    assert {part for part, offset in cells("WIF", unit) if offset} == {"present"}
    assert ("pos", 0) not in cells("WIF", unit)
    assert {part for part, _ in cells("WEF", unit)} == {"pos", "present"}
    assert cells("CF", unit) > cells("WIF", unit) | cells("WEF", unit)


def test_an_ablation_leaves_no_trace_of_its_part():
    assert not {"bare", "toneless", "tones"} & {part for part, _ in cells("CF-diacritics")}
    assert "pos" not in {part for part, _ in cells("CF-pos")}
    assert groups.canonical("wef + Word") == "WEF+word"
    with pytest.raises(BenchError, match="Did you mean 'diacritics'"):
        groups.canonical("CF-diacritcs")


def spelled_out(templates, sentence):
    """Each token's features, found the slow and plain way."""
    parts = WordParts(sentence.tokens)

    def value(part, at):
        if not 0 <= at < len(sentence):
            return None
        return sentence.pos[at] if part == "pos" else parts[part][at]

    for at in range(len(sentence)):
        found = {(NGRAMS, gram) for gram in parts[NGRAMS][at]}
        plain = (t for t in templates if t[0][0] != NGRAMS)
        yield found | {(t, *(value(part, at + offset) for part, offset in t)) for t in plain}


def numbered(arrays):
    for word, context in zip(arrays.words, arrays.context, strict=True):
        own = arrays.word_features[arrays.word_starts[word] : arrays.word_starts[word + 1]]
        yield {*own, *context} - {UNSEEN}


WORDS = st.sampled_from(["Adé", "ade", "lọ", "Ìbàdànxy", "ibadanxy", "", "9"])
SENTENCES = st.lists(st.tuples(WORDS, st.sampled_from("NV")), min_size=1, max_size=4).map(
    lambda rows: Sentence(tuple(w for w, _ in rows), pos=tuple(p for _, p in rows))
)


@given(st.lists(SENTENCES, min_size=1, max_size=3), st.lists(SENTENCES, min_size=1, max_size=3))
def test_tokens_share_a_number_exactly_where_they_share_a_feature(train, test):
    templates = groups.templates_for("CF", "token", WITH_POS)
    encoder = FeatureEncoder(templates)
    numbers = list(numbered(encoder.encode(train, fit=True)))
    strings = [found for s in train for found in spelled_out(templates, s)]
    test_strings = [found for s in test for found in spelled_out(templates, s)]
    for ours, plain in zip(numbered(encoder.encode(test)), test_strings, strict=True):
        assert [len(ours & other) for other in numbers] == [len(plain & o) for o in strings]


def with_weights(encoder):
    """Random ones, so that a sum in another order is rounded otherwise."""
    chance = np.random.RandomState(0)
    weights = kernel.zero_weights(len(encoder), 3)
    weights[1:] = chance.normal(size=weights[1:].shape)
    return look_up.ScoreLookUp(encoder, weights), weights


def summed_in_order(arrays, weights):
    scores = np.zeros((len(arrays.words), weights.shape[1]), np.float32)
    for score, word, context in zip(scores, arrays.words, arrays.context, strict=True):
        own = arrays.word_features[arrays.word_starts[word] : arrays.word_starts[word + 1]]
        for number in (*own, *context):
            score += weights[number]
    return scores.tolist()


@pytest.mark.parametrize("group", ["CF", "WEF", "word"])
@given(st.lists(SENTENCES, min_size=1, max_size=3), st.lists(SENTENCES, max_size=3))
def test_a_look_up_sums_the_same_features_in_the_same_order(group, train, test):
    if group == "CF":
        train, test = ([replace(s, hints={"x": s.pos[::-1]}) for s in one] for one in (train, test))
    encoder = FeatureEncoder(groups.templates_for(group, "token", train[0]), first=7)
    encoder.encode(train, fit=True)
    remembering, weights = with_weights(encoder)
    for batch in (test, [*train, Sentence(()), *test]):
        assert remembering.scores(batch).tolist() == summed_in_order(encoder.encode(batch), weights)


def random_sentences():
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abẹ́Ì9", k=chance.randint(1, 7))) for _ in range(400)]
    return [Sentence(tuple(chance.choices(vocabulary, k=9))) for _ in range(400)]


def fitted_on(sentences):
    encoder = FeatureEncoder(groups.templates_for("CF", "token", sentences[0]))
    return encoder, encoder.encode(sentences, fit=True)


def test_features_do_not_depend_on_how_many_words_are_taken_apart_at_once(monkeypatch):
    _, whole = fitted_on(random_sentences())
    monkeypatch.setattr("benchmark.features.encoder._WORDS_AT_ONCE", 7)
    _, in_pieces = fitted_on(random_sentences())
    assert [array.tolist() for array in in_pieces] == [array.tolist() for array in whole]


def test_threads_share_a_look_up_of_more_words_than_it_remembers(monkeypatch):
    monkeypatch.setattr(look_up, "_REMEMBERED_BYTES", 30_000)
    sentences = random_sentences()
    encoder, _ = fitted_on(sentences[:20])
    remembering, weights = with_weights(encoder)
    batches = [sentences[first : first + 10] for first in range(0, 400, 10)]
    with ThreadPoolExecutor(4) as pool:
        found = [scores.tolist() for scores in pool.map(remembering.scores, batches)]
    assert found == [summed_in_order(encoder.encode(batch), weights) for batch in batches]


@given(st.lists(st.sampled_from([0, 1, 2, 9, 1 << 40, (1 << 40) + 1, 1 << 59, 1 << 62])))
def test_keys_of_any_size_are_numbered_as_numpy_does(keys):
    keys = np.array(keys, np.int64)
    expected = np.unique(keys, return_inverse=True)
    assert [found.tolist() for found in sorted_numbering(keys)] == [e.tolist() for e in expected]
