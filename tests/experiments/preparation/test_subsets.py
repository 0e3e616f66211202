"""`--sizes` and `--select`."""

import shlex
from dataclasses import replace
from statistics import fmean

import pytest

import benchmark
from benchmark import BenchError, Span
from benchmark.experiments.preparation.subsets import Subsets
from benchmark.store.results import Store
from support import articles, bench, bench_json

TRAIN = tuple(articles(10))
SHARES = (0.05, 0.2, 0.5)


def chosen(train, way, fraction, seed=0):
    return Subsets([train], way, "token", lambda fit: train).of(0, fraction, seed)


def test_sizes_are_sentences(corpus):
    runs = benchmark.curve(corpus, "lookup", sizes="7,20,all", seeds=1).runs
    assert [run.train_sentences for run in runs] == [7, 20, 60]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [61]}, "only 60 training sentences"),
        ({"sizes": "0.5"}, "in sentences"),
        ({"sizes": 10, "fractions": 50}, "not as both"),
        ({"sizes": 10, "select": "random"}, "shares of the tokens"),
        ({"select": "uncertian"}, "Did you mean 'uncertain'"),
    ],
)
def test_points_that_cannot_be_are_refused(corpus, options, message):
    with pytest.raises(BenchError, match=message):
        benchmark.curve(corpus, **options)


@pytest.mark.parametrize("way", ["random", "uncertain"])
def test_subsets_are_nested_and_fill_their_share_of_the_tokens(way):
    subsets = [chosen(TRAIN, way, share) for share in SHARES]
    assert set(subsets[0]) < set(subsets[1]) < set(subsets[2])
    for share, subset in zip(SHARES, subsets, strict=True):
        room = share * sum(map(len, TRAIN)) - sum(len(TRAIN[index]) for index in subset)
        assert 0 <= room < max(map(len, TRAIN))


def test_the_chooser_sees_only_the_labels_picked_so_far():
    picked = chosen(TRAIN, "uncertain", 0.2)
    assert picked != chosen(TRAIN, "random", 0.2)
    wrong = (Span(0, 1, "OTHER"),)
    others_changed = [s if i in picked else replace(s, spans=wrong) for i, s in enumerate(TRAIN)]
    assert chosen(tuple(others_changed), "uncertain", 0.2) == picked
    own_changed = [replace(s, spans=wrong) if i in picked else s for i, s in enumerate(TRAIN)]
    assert chosen(tuple(own_changed), "uncertain", 0.2) != picked


def test_a_chosen_point_repeats_from_its_own_command(here):
    arguments = "curve -d yoruba-sample --select random,uncertain --fractions 10,20,50 --seeds 1"
    assert "choosing saves" in bench(*arguments.split()).stdout
    first = bench_json(*arguments.split())["runs"][-2]
    stored = Store("results").records()
    (spec,) = (r.spec for r in stored if (r.spec.system, r.spec.fraction) == (first["system"], 0.2))
    (again,) = bench_json(*shlex.split(spec.command)[1:], "--out", "other")["runs"]
    assert (again["f1"], again["train_tokens"]) == (first["f1"], first["train_tokens"])


def test_chosen_curves_get_a_figure_of_their_own(here):
    options = {"fractions": "20,50", "seeds": 1}
    benchmark.curve("yoruba-sample", "lookup", select="random", **options)
    assert [path.stem for path in here.glob("results/plots/*.png")] == ["chosen-yoruba-sample"]
    benchmark.curve("yoruba-sample", "lookup", **options)
    assert len(list(here.glob("results/plots/*-yoruba-sample.png"))) == 2


def test_a_chosen_fifth_is_far_better_than_a_random_one(mirror, here):
    options = {"select": "random,uncertain", "fractions": 20, "split": "dev", "seeds": 1}
    runs = benchmark.curve("masakhaner:luo+wol+lug", **options).runs
    by_way = [[run.f1 for run in runs if run.system.endswith(w)] for w in ("random", "uncertain")]
    assert fmean(by_way[1]) > fmean(by_way[0]) + 0.03
