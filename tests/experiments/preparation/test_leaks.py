"""No split, source or search lets a model see what it is then tested on."""

import json
import pickle
import tempfile
from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError, Sentence
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.writers import render
from benchmark.store.results import Store
from support import articles, copy_plugin, made_up, write, write_raw, write_splits


def seen(here):
    """The train and dev sentences of each fit."""
    fits = [json.loads(path.read_bytes()) for path in sorted(here.glob("seen-*"))]
    return [[{tuple(tokens) for tokens in part} for part in fit] for fit in fits]


def exported(dataset, **options):
    files = benchmark.export(dataset, **options).files
    return {name: benchmark.read_corpus(path).splits["all"] for name, path in files.items()}


def names(sentences):
    return {s.tokens[span.start] for s in sentences for span in s.spans}


@pytest.mark.parametrize("folds", [None, 5])
def test_an_articles_names_stay_on_one_side(here, folds):
    write(here / "news.txt", articles(10))
    assert benchmark.run("news.txt", "lookup", folds=folds).runs[0].f1 == 0
    assert benchmark.run("news.txt", "lookup", folds=folds, group="sentence").runs[0].f1 == 1


def test_dev_that_is_taken_from_train_is_new_text_too(here):
    train = articles(10)
    write_splits(here / "news", train=train, test=made_up(9))
    model = copy_plugin("recording:NeedsDev")
    benchmark.run("news", model)
    assert seen(here) == [[{s.tokens for s in train[:180]}, {s.tokens for s in train[180:]}]]


def test_a_marked_document_is_never_cut(here):
    sentences = articles(7, length=13)
    documents = (render(sentences[i : i + 13], "conll") for i in range(0, 91, 13))
    (here / "news.txt").write_text("".join(f"-DOCSTART- O\n\n{d}" for d in documents), "utf-8")
    splits = exported("news.txt")
    assert (len(splits["train"]), len(splits["test"])) == (78, 13)
    assert names(splits["train"]).isdisjoint(names(splits["test"]))


@pytest.mark.parametrize("documents", [False, True])
@pytest.mark.parametrize("folds", [None, 3])
def test_no_sentence_stands_on_both_sides_without_its_marks(here, folds, documents):
    marked = made_up(60)
    bare = [
        replace(s, tokens=tuple(map(str.upper, s.tokens[:-1])))
        for s in change_diacritics(marked, "strip-all")
    ]
    start = "-DOCSTART- O\n\n" if documents else ""
    pieces = (start + render((marked + bare)[i : i + 10], "conll") for i in range(0, 120, 10))
    (here / "twice.txt").write_text("".join(pieces), "utf-8")
    number = {s.tokens: n for copy in (marked, bare) for n, s in enumerate(copy)}
    splits = exported("twice.txt", folds=folds)
    for name in (name for name in splits if name.endswith("test")):
        train, test = (
            {number[s.tokens] for s in splits[part]} for part in (name[:-4] + "train", name)
        )
        assert train
        assert train.isdisjoint(test)
    assert benchmark.check("twice.txt").duplicates == 60


def test_check_and_the_board_see_overlap_whatever_its_marks(here):
    train = made_up(30)
    write_splits(here / "c", train=train, test=change_diacritics(train[:4], "strip-all"))
    checked = benchmark.check("c")
    assert (checked.test_in_train, checked.test_identical_to_train) == (4, 0)
    assert "the 4 test sentence(s)" in benchmark.run("c", "lookup").board.read_text("utf-8")


def test_the_sample_keeps_its_split(here):
    benchmark.run("yoruba-sample", "lookup")
    assert benchmark.leaderboard().rows[0]["test_hash"] == "59270e76a8c68d5e972f"


def test_the_target_under_another_name_is_no_source(corpus, here):
    write_splits(here / "copy", train=change_diacritics(made_up(60), "strip-all"), test=made_up(3))
    write(here / "other.txt", articles(1))
    for sources in ("copy", "copy,other.txt"):
        with pytest.raises(BenchError, match="copy has no entities left"):
            benchmark.curve(corpus, transfer_from=sources, fractions="30")
    assert not (here / "results").exists()


def test_yoruba_does_not_learn_from_masakhaner_yoruba(mirror, here):
    with pytest.raises(BenchError, match="masakhaner:yor has no entities left"):
        benchmark.curve("yoruba", transfer_from="masakhaner:yor", fractions="30", pos="none")


def test_a_point_of_a_curve_gains_nothing_from_the_rest_of_train(here):
    train = articles(40, length=1)
    write_splits(here / "target", train=train, test=made_up(9))
    other = [Sentence(("We", "met", "Anna", "there"), (benchmark.Span(2, 3, "PER"),))]
    write(here / "source.txt", other + train)
    benchmark.run("target", transfer_from="source.txt", seeds=1, save="model")
    learnt = (here / "model/parts-1/transfer/name-list.json").read_text("utf-8")
    assert set(json.loads(learnt)["words"]) == {"we", "met", "anna", "there"}


def test_a_search_tunes_on_nothing_that_its_sample_tests_on(here):
    write_splits(here / "c", train=made_up(60), dev=made_up(60, 1), test=made_up(60, 2))
    model = copy_plugin("recording:Tagged")
    plan = f'datasets = "c"\nmodels = "{model}"\nsample_tokens = 900\nseeds = 1\n'
    (here / "plan.toml").write_text(plan + "settings.size = [1, 2]")
    benchmark.sweep("plan.toml", jobs=1)
    _, tuned_on, tested_on = (here / "tagged").read_text("utf-8").splitlines()
    tuned_on, tested_on = json.loads(tuned_on), json.loads(tested_on)
    assert tuned_on
    assert set(tuned_on).isdisjoint(tested_on)


def test_strict_folds_train_on_the_same_labels(here):
    text = render(made_up(40), "conll").replace("B-LOC", "I-LOC", 9)
    (here / "c.txt").write_text(text, "utf-8")
    lenient, strict = (exported("c.txt", folds=2, strict=s, out=str(s)) for s in (False, True))
    assert [strict[f"fold{n}/train"] for n in (1, 2)] == [lenient[f"fold{n}/train"] for n in (1, 2)]
    runs = [benchmark.run("c.txt", "lookup", folds=2, strict=s).runs[0] for s in (False, True)]
    assert runs[0].by_type["LOC"]["gold"] - runs[1].by_type["LOC"]["gold"] == 9
    assert (
        benchmark.errors("lookup", dataset="c.txt", folds=2, strict=True)["counts"]["spurious"] == 9
    )


@pytest.mark.parametrize("empty", ["train", "dev", "test"])
def test_a_split_without_entities_is_refused(here, empty):
    splits = {name: made_up(9, seed) for seed, name in enumerate(["train", "dev", "test"])}
    splits[empty] = [replace(sentence, spans=()) for sentence in splits[empty]]
    write_splits(here / "c", **splits)
    with pytest.raises(BenchError, match=f"The {empty} split of c has no entities"):
        benchmark.run("c")
    assert not (here / "results").exists()


def test_labels_that_a_point_lacks_change_nothing_that_a_member_gets(here, monkeypatch):
    """Every annotator is on, and the sources and the raw text hold the whole target."""
    pytest.importorskip("transformers", reason="needs the 'encoder' extra")
    from tiny_encoders import tiny_encoder

    text = articles(70, length=1)
    other = made_up(30, 99, {"PER": ["Musa", "Amina Bello"], "LOC": ["Kaduna"]})
    other = [replace(s, tokens=tuple(token[::-1] * 2 for token in s.tokens)) for s in other]
    (here / "e").mkdir()
    options = {"encoder": tiny_encoder(here / "e", text), "fractions": "50", "seeds": 1}
    options |= {"transfer_from": "source.txt", "unlabelled": "raw.txt"}
    options["settings"] = {"members": copy_plugin("recording:Spy")}
    write_raw(here / "raw.txt", text + other)

    def seen_with(text):
        monkeypatch.setenv("BENCH_CACHE", tempfile.mkdtemp(dir=here))
        write_splits(here / "target", train=text[:40], dev=text[40:55], test=text[55:])
        write(here / "source.txt", other + text)
        benchmark.curve("target", "ensemble", **options)
        return pickle.loads((here / "seen").read_bytes())

    def retyped(sentence):
        swap = {"PER": "LOC", "LOC": "PER"}
        return replace(sentence, spans=tuple(replace(e, type=swap[e.type]) for e in sentence.spans))

    train, others, raw, *to_tag = seen = seen_with(text)
    given = {tokens for tokens, *_ in train}
    assert len(given) == 20
    assert others
    assert raw
    assert {tokens for tokens, *_ in raw}.isdisjoint(s.tokens for s in text[40:])
    assert not any(spans for part in [raw, *to_tag] for _, spans, *_ in part)
    assert seen_with([s if s.tokens in given else retyped(s) for s in text]) == seen


def test_raw_text_lacks_the_test_of_every_zero_shot_target(here):
    first, second, source, other = (articles(12, length=1)[n::4] for n in range(4))
    write_splits(here / "a", train=made_up(5), test=first)
    write_splits(here / "b", train=made_up(5), test=second)
    write_splits(here / "c", train=source, test=made_up(5))
    write_raw(here / "raw.txt", first + second + other)
    benchmark.run("a,b", copy_plugin("recording:Spy"), train_on="c", unlabelled="raw.txt", seeds=1)
    _, _, raw, *_ = pickle.loads((here / "seen").read_bytes())
    assert [tokens for tokens, *_ in raw] == [sentence.tokens for sentence in other]


def test_transfer_lacks_the_added_sentences(corpus, here):
    added, other = articles(20, length=1)[:10], articles(20, length=1)[10:]
    write(here / "added.txt", added)
    write(here / "source.txt", added + other)
    options = {"add_train": "added.txt", "transfer_from": "source.txt", "seeds": 1}
    benchmark.curve(corpus, copy_plugin("recording:Spy"), fractions="30", **options)
    _, lent, *_ = pickle.loads((here / "seen").read_bytes())
    assert lent
    assert {tokens for tokens, *_ in lent}.isdisjoint(sentence.tokens for sentence in added)


@pytest.mark.parametrize("has_dev", [False, True])
def test_a_search_on_a_curve_uses_only_the_sentences_of_each_point(here, has_dev):
    dev = {"dev": made_up(9, 5)} if has_dev else {}
    write_splits(here / "c", train=articles(100, length=1), test=made_up(9), **dev)
    model = copy_plugin("recording:Searched")
    benchmark.curve("c", model, sizes=20, seeds=1, settings="size=1,2", jobs=1)
    fits = seen(here)
    # With a dev split, the winner's trial is its run. Without, it trains again on all twenty.
    assert len(fits) == (2 if has_dev else 3)
    assert len(point := fits[-1][0]) == 20
    for train, set_aside in fits:
        assert train | (set() if has_dev else set_aside) == point


def test_winners_that_differ_by_point_are_one_curve(corpus):
    model = copy_plugin("by_size")
    results = benchmark.curve(corpus, model, sizes="10,all", seeds=1, settings="best_at=10,60")
    assert [run.uses for run in results.runs] == [[f"best_at={n} chosen on dev"] for n in (10, 60)]
    listed = [record.spec for record in Store("results").records() if record.spec.listed]
    assert len({spec.recipe for spec in listed}) == 1


def test_a_row_says_how_much_of_test_a_gazetteer_covers(here):
    text = articles(30, length=1)
    write_splits(here / "c", train=text[:20], test=text[20:])
    unseen = sorted(names(text[20:]))
    mentions = [s.tokens[span.start] for s in text[20:] for span in s.spans]
    (here / "PER.txt").write_text("\n".join(unseen[1:]), "utf-8")
    share = 1 - mentions.count(unseen[0]) / len(mentions)
    (run,) = benchmark.run("c", gazetteer="PER.txt", seeds=1, save="kept").runs
    assert f"the lists hold {share:.0%} of the names in test that train lacks" in run.uses
    assert "the lists hold" not in (here / "kept/bench-model.json").read_text("utf-8")
