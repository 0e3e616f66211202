"""A change to what a built-in model predicts must raise its version, or old runs would be reused.

`tests/stored/fingerprints` holds a hash of each version's output. Its files are never edited: a
version that has none gets one from the first run of this test, to be committed.
"""

import pytest

import benchmark
from benchmark import features
from benchmark.annotators.pipeline import annotator_class
from benchmark.annotators.pos import PosTagger
from benchmark.corpus.types import digest
from benchmark.features.encoder import FeatureEncoder
from benchmark.features.groups import templates_for
from benchmark.models.llm import prompts
from benchmark.models.llm.prompts import most_similar
from benchmark.registry.models import find_model
from benchmark.store.results import Store
from support import ROOT, made_up, write

# An annotator is seen through a CRF that trains as it did when the fingerprint was made.
AS_TYPED = {"settings": {"unmarked": 0}}


def check(name, version, output):
    found, path = digest(output)[:10], ROOT / f"tests/stored/fingerprints/{name}-{version}.txt"
    if not path.exists():
        path.write_text(found + "\n")
        pytest.fail(f"Version {version} of {name} is new. Commit {path.name}, and run again.")
    assert found == path.read_text().strip(), f"{name} has changed, so raise its version."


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
    """Clusters are left out: their borders move with the last digits of an SVD."""
    found = annotator_class("raw_text").train(sample[:60]).annotate(sample[60:])
    check("raw_text", annotator_class("raw_text").version, [s.hints["raw-capitals"] for s in found])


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
