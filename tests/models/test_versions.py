"""A change to what a built-in model predicts must raise its version, or old runs would be reused.

`tests/stored/fingerprints` holds a hash of each version's output. Its files are never edited: a
version that has none gets one from the first run of this test, to be committed.
"""

import json
from collections import Counter

import numpy as np
import pytest

import benchmark
from benchmark import features
from benchmark.annotators import word_clusters
from benchmark.annotators.pipeline import annotator_class
from benchmark.annotators.pos import PosTagger
from benchmark.corpus.types import digest
from benchmark.experiments.preparation.subsets import CHOICE_VERSION
from benchmark.features.encoder import FeatureEncoder
from benchmark.features.groups import templates_for
from benchmark.models.llm import prompts
from benchmark.models.llm.prompts import most_similar
from benchmark.registry.models import find_model
from benchmark.store.results import Store
from support import ROOT, copy_plugin, made_up, write, write_raw

# An annotator is seen through a CRF that trains as it did when the fingerprint was made.
AS_TYPED = {"settings": {"unmarked": 0}}


def stored(name, version, text):
    """The file of a version's output. A new version gets `text`."""
    path = ROOT / f"tests/stored/fingerprints/{name}-{version}.txt"
    if not path.exists():
        path.write_text(text + "\n")
        pytest.fail(f"Version {version} of {name} is new. Commit {path.name}, and run again.")
    return path


def check(name, version, output):
    found = digest(output)[:10]
    expected = stored(name, version, found).read_text().strip()
    assert found == expected, f"{name} has changed, so raise its version."


def predictions(model, **options):
    for unit in ("token", "character"):
        benchmark.run("yoruba-sample", model, seeds=1, unit=unit, folds=2, jobs=1, **options)
    return sorted(record.predictions_hash for record in Store("results").records())


@pytest.fixture
def sample():
    return benchmark.read_corpus(ROOT / "adapters/data/yoruba-sample.tsv").splits["all"]


@pytest.mark.parametrize("model", ["lookup", "crf", "crfsuite"])
def test_models(here, model):
    settings = {"iterations": 5} if model == "crfsuite" else None
    check(model, find_model(model).info.version, predictions(model, settings=settings))


def test_features(sample):
    """Saved models hold the values of features, so these have a version of their own."""
    output = []
    for unit in ("token", "character"):
        encoder = FeatureEncoder(templates_for("CF", unit, sample[0]))
        output.append([array.tolist() for array in encoder.encode(sample, fit=True)])
    check("features", features.VERSION, output)


def test_pos_tagger(sample):
    tagged = PosTagger.train(sample[:60]).annotate(sample[60:])
    check("pos", annotator_class("pos").version, [s.pos for s in tagged])


def test_gazetteer(here):
    (here / "names.tsv").write_text("Ilé Ifẹ̀\tLOC\nÈkó\tLOC\nAdé\tPER\n", "utf-8")
    check(
        "gazetteer",
        annotator_class("gazetteer").version,
        predictions("crf", gazetteer="names.tsv", **AS_TYPED),
    )


def test_transfer(here):
    source = write(here / "s.txt", made_up(40))
    check(
        "transfer",
        annotator_class("transfer").version,
        predictions("crf", transfer_from=source, **AS_TYPED),
    )


def test_raw_text(sample):
    found = annotator_class("raw_text").train(sample[:60]).annotate(sample[60:])
    check("raw_text", annotator_class("raw_text").version, [s.hints["raw-capitals"] for s in found])


def test_the_vectors_that_are_clustered(sample):
    """An SVD's signs and last digits differ between processors, so likenesses are compared."""
    counts = Counter(token for sentence in sample for token in sentence.tokens)
    ranks = {word: rank for rank, (word, _) in enumerate(counts.most_common())}
    text = [rank for sentence in sample for rank in (-1, *map(ranks.get, sentence.tokens))]
    vectors = word_clusters._vectors(np.array([*text, -1]), 200)[::10].astype(float)
    found = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].round(3).tolist()
    path = stored("cluster_vectors", annotator_class("raw_text").version, json.dumps(found))
    assert found == pytest.approx(json.loads(path.read_text()), abs=0.01), (
        "The clusters have changed, so raise the version of raw_text."
    )


def test_clusters(sample, monkeypatch):
    """Of fixed points, since the borders of clusters move with the last digits of an SVD."""

    def fixed_points(text, words):
        return np.random.RandomState(0).normal(size=(words, 5))

    monkeypatch.setattr(word_clusters, "_vectors", fixed_points)
    found = annotator_class("raw_text").train(sample).annotate(sample)
    check("clusters", annotator_class("raw_text").version, [s.hints for s in found])


def test_self_training(here, sample):
    """Its version is that of raw text, which is in the key of every run that self-trains."""
    write(here / "corpus/train.txt", sample[:40])
    write(here / "corpus/test.txt", sample[40:45])
    write_raw(here / "raw.txt", [*sample[45:], *sample[:10]])
    model = copy_plugin("train_lister")
    (run,) = benchmark.run("corpus", model, unlabelled="raw.txt").runs
    assert len(run.details["train"]) > 40
    check("self_training", annotator_class("raw_text").version, run.details["train"])


def test_the_version_of_raw_text_is_in_the_key_of_a_model_that_only_self_trains(
    corpus, here, monkeypatch
):
    def is_stored():
        return benchmark.run(corpus, "lookup", unlabelled="raw.txt").runs[0].cached

    write_raw(here / "raw.txt", made_up(30, seed=9))
    assert [is_stored(), is_stored()] == [False, True]
    monkeypatch.setattr(annotator_class("raw_text"), "version", "next")
    assert not is_stored()


def test_the_choice_of_uncertain_sentences(here, sample):
    write(here / "corpus/train.txt", sample[:-5])
    write(here / "corpus/test.txt", sample[-5:])
    model = copy_plugin("train_lister")
    curve = benchmark.curve("corpus", model, select="uncertain", fractions="20%,40%", seeds=1)
    chosen = sorted((run.fraction, run.details["train"]) for run in curve.runs)
    check("choice", "-".join(CHOICE_VERSION), chosen)


def test_llm(sample):
    """What it asks, since what it is told depends on a server."""
    train, asked = sample[:60], sample[60:]
    chats = [
        prompts.messages(prompts.DEFAULT, ["PER"], examples, sentence, unit)
        for unit in ("token", "character")
        for sentence, examples in zip(asked, most_similar(train, asked, 5, unit), strict=True)
    ]
    check("llm", find_model("llm").info.version, chats)


def test_ensemble(here):
    found = predictions("ensemble", settings={"members": "crf,lookup"})
    check("ensemble", find_model("ensemble").info.version, found)
