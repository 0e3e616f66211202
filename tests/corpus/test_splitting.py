from collections import Counter
from dataclasses import replace
from itertools import combinations, count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark import BenchError, Sentence, Span, read_corpus
from benchmark.adapters.world import TYPES
from benchmark.corpus import splitting
from benchmark.corpus.types import entity_types
from support import made_up


def texts(sentences):
    return [sentence.tokens for sentence in sentences]


def test_a_file_splits_80_to_20_and_labels_move_nothing():
    sentences = tuple(made_up(200))
    assert splitting.train_and_test(sentences) == (sentences[:160], sentences[160:])
    bare = tuple(replace(s, spans=()) for s in sentences)
    dealt = [texts(splitting.train_and_test(s, "sentence")[1]) for s in (sentences, bare)]
    assert dealt[0] == dealt[1] != texts(sentences[160:])


def numbered(count):
    """A sorted file: its last quarter has no entity."""
    name = (Span(1, 2, "PER"),)
    return tuple(Sentence(("sentence", str(n)), name * (4 * n < 3 * count)) for n in range(count))


def stretches(part):
    numbers = {int(sentence.tokens[1]) for sentence in part}
    return [
        (n, next(m for m in count(n) if m not in numbers))
        for n in sorted(numbers)
        if n - 1 not in numbers
    ]


def test_test_is_the_middle_of_each_fifth_of_a_sorted_file():
    _, test = splitting.train_and_test(numbered(1000))
    assert stretches(test) == [(start, start + 40) for start in (80, 280, 480, 680, 880)]


def test_a_file_that_is_sorted_by_type_is_spread_too():
    typed = (replace(s, spans=(Span(1, 2, "PER" if s.spans else "LOC"),)) for s in numbered(1000))
    train, test = splitting.train_and_test(tuple(typed))
    assert entity_types(train) == entity_types(test) == ["LOC", "PER"]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_correcting_labels_moves_nothing(is_sorted):
    sentences = numbered(500) if is_sorted else tuple(made_up(500))
    retyped = (Span(0, 1, "LOC"),)
    corrected = tuple(s if n % 20 else replace(s, spans=retyped) for n, s in enumerate(sentences))
    before, after = (splitting.train_and_test(one)[1] for one in (sentences, corrected))
    assert texts(before) == texts(after)


def test_news_in_the_order_of_its_articles_keeps_its_end_as_test(mirror):
    """Spread stretches would cut articles, and raise `crf` by about 3 F1."""
    for language in ("hau", "swa", "yor"):
        whole = read_corpus(f"masakhaner:{language}").splits["train"]
        assert splitting.train_and_test(whole)[1][-1] == whole[-1]


@pytest.mark.parametrize("size", [800, 1000, 1777, 20_000])
def test_every_quarter_of_a_sorted_file_is_in_every_split(size):
    rest, test = splitting.train_and_test(numbered(size))
    train, dev = splitting.train_and_dev(rest)
    for part in (train, dev, test):
        assert {4 * int(sentence.tokens[1]) // size for sentence in part} == {0, 1, 2, 3}


def test_spread_stretches_keep_documents_whole_and_repeats_out_of_train():
    sentences = tuple(replace(s, group=str(i // 20)) for i, s in enumerate(numbered(1000)))
    # The first sentence is said again in the middle of the file.
    sentences = (*sentences[:500], replace(sentences[0], group="25"), *sentences[501:])
    train, test = splitting.train_and_test(sentences)
    assert {s.group for s in train}.isdisjoint(s.group for s in test)
    assert (len(train), len(test)) == (799, 200)


@pytest.mark.parametrize("name", ["ilner:hin", "ilner:ori", "ilner:urd", "myner"])
def test_splits_of_really_sorted_files_have_their_share_of_names(mirror, name):
    """The last quarter of each has next to none, so a split taken from there has under a tenth."""
    whole = read_corpus(name).splits["train"]

    def rate(part):
        return sum(span.type in TYPES for s in part for span in s.spans) / len(part)

    rest, test = splitting.train_and_test(whole)
    for part in (test, splitting.train_and_dev(rest)[1]):
        assert 0.7 < rate(part) / rate(whole) < 1.3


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
