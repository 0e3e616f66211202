from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark import BenchError
from benchmark.corpus import splitting
from support import made_up


def texts(sentences):
    return [sentence.tokens for sentence in sentences]


def test_a_file_splits_80_to_20_and_labels_move_nothing():
    sentences = tuple(made_up(200))
    assert splitting.train_and_test(sentences) == (sentences[:160], sentences[160:])
    bare = tuple(replace(s, spans=()) for s in sentences)
    dealt = [texts(splitting.train_and_test(s, "sentence")[1]) for s in (sentences, bare)]
    assert dealt[0] == dealt[1] != texts(sentences[160:])


@given(st.integers(2, 7), st.integers(0, 99), st.sampled_from([None, "sentence"]))
def test_folds_hold_every_sentence_once_and_keep_equal_ones_together(count, seed, group):
    sentences = made_up(20, seed) + made_up(8, seed)
    folds = splitting.folds(sentences, count, group)
    assert len(folds) == count
    assert all(folds)
    assert Counter(text for fold in folds for text in texts(fold)) == Counter(texts(sentences))
    assert all(set(texts(a)).isdisjoint(texts(b)) for a, b in combinations(folds, 2))


@pytest.mark.parametrize("group", [None, "document"])
def test_documents_stay_on_one_side(group):
    sentences = [replace(s, group=str(i // 10)) for i, s in enumerate(made_up(100))]
    train, test = ({s.group for s in part} for part in splitting.train_and_test(sentences, group))
    assert (len(train), len(test)) == (8, 2)
    assert train.isdisjoint(test)


def test_subsets_are_drawn_by_the_seed():
    first, second = (splitting.subset_order(made_up(50), seed) for seed in (1, 2))
    assert sorted(first) == sorted(second) == list(range(50))
    assert set(first[:15]) != set(second[:15])


def test_a_sample_fills_its_tokens():
    assert 495 <= sum(map(len, splitting.sample(made_up(300), 500, seed=0))) <= 500


def test_one_sentence_cannot_be_split():
    with pytest.raises(BenchError, match="blank lines"):
        splitting.train_and_test(made_up(1) * 3)
