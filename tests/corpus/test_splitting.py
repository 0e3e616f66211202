from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark import BenchError
from benchmark.corpus import splitting
from support import made_up


def texts(sentences):
    return [sentence.tokens for sentence in sentences]


def test_a_file_splits_80_to_20_and_labels_move_nothing():
    sentences = made_up(200)
    split = splitting.train_and_test(sentences)
    assert (len(split["train"]), len(split["test"])) == (160, 40)
    relabelled = splitting.train_and_test([replace(s, spans=()) for s in sentences])
    assert texts(relabelled["test"]) == texts(split["test"])


@given(st.integers(2, 7), st.integers(0, 99))
def test_folds_hold_every_sentence_once_and_keep_equal_ones_together(count, seed):
    sentences = made_up(20, seed) + made_up(8, seed)
    folds = splitting.folds(sentences, count)
    assert len(folds) == count
    assert all(folds)
    assert Counter(text for fold in folds for text in texts(fold)) == Counter(texts(sentences))
    assert all(set(texts(a)).isdisjoint(texts(b)) for a, b in combinations(folds, 2))


def test_documents_stay_on_one_side():
    sentences = [replace(s, group=str(i // 10)) for i, s in enumerate(made_up(100))]
    train, test = ({s.group for s in part} for part in splitting.train_and_test(sentences).values())
    assert (len(train), len(test)) == (8, 2)
    assert train.isdisjoint(test)


def test_subsets_are_nested_and_drawn_by_the_seed():
    train = made_up(50)
    subsets = [set(splitting.subset(train, f, seed=1)) for f in (0.3, 0.6, 1)]
    assert list(map(len, subsets)) == [15, 30, 50]
    assert all(small < large for small, large in pairwise(subsets))
    assert set(splitting.subset(train, 0.3, seed=2)) != subsets[0]


def test_a_sample_fills_its_tokens():
    assert 495 <= sum(map(len, splitting.sample(made_up(300), 500, seed=0))) <= 500


def test_one_sentence_cannot_be_split():
    with pytest.raises(BenchError, match="blank lines"):
        splitting.train_and_test(made_up(1) * 3)
