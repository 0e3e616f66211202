"""A change to what a built-in model predicts must raise its version, or old runs would be reused.

When this fails, raise the version, and write it here with the new fingerprint.
"""

import pytest

import benchmark
from benchmark.corpus.types import digest
from benchmark.experiments import helpers
from benchmark.experiments.options import Options
from benchmark.experiments.sources import find_source
from benchmark.models.pos_tagger import PosTagger
from benchmark.registry.models import find_model
from benchmark.store.results import Store
from support import ROOT, made_up, write

PREDICTIONS = {
    ("lookup", "1"): "e553048ff9",
    ("crf", "1"): "147c86209b",
    ("crfsuite", "1"): "7e7193a7cb",
}
ANNOTATIONS = {
    ("pos", "1"): "8015bf6528",
    ("gazetteer", "1"): "9c0bb4dc0a",
    ("transfer", "1"): "2b63130678",
}
# torch's sums differ between machines, so these models are known by their code instead.
NEURAL_CODE = (("1", "1", "1", "1", "1"), "70837ff595")


def fingerprint(model, **options):
    for unit in ("token", "character"):
        benchmark.run("yoruba-sample", model, seeds=1, unit=unit, folds=2, jobs=1, **options)
    return digest(sorted(record.predictions_hash for record in Store("results").records()))[:10]


@pytest.mark.parametrize("model", ["lookup", "crf", "crfsuite"])
def test_models(here, model):
    settings = {"iterations": 5} if model == "crfsuite" else None
    assert (
        fingerprint(model, settings=settings) == PREDICTIONS[model, find_model(model).info.version]
    )


def test_pos_tagger():
    sample = find_source("yoruba-sample", Options()).corpus.splits["all"]
    tagged = PosTagger.train(sample[:60]).annotate(sample[60:])
    assert digest([s.pos for s in tagged])[:10] == ANNOTATIONS["pos", helpers.VERSIONS["pos"]]


def test_gazetteer(here):
    (here / "names.tsv").write_text("Ilé Ifẹ̀\tLOC\nÈkó\tLOC\nAdé\tPER\n", "utf-8")
    expected = ANNOTATIONS["gazetteer", helpers.VERSIONS["gazetteer"]]
    assert fingerprint("crf", gazetteer="names.tsv") == expected


def test_transfer(here):
    expected = ANNOTATIONS["transfer", helpers.VERSIONS["transfer"]]
    assert fingerprint("crf", transfer_from=write(here / "s.txt", made_up(40))) == expected


def test_neural_models():
    """If an edit changes no prediction, only the fingerprint changes."""
    names = ("bilstm-crf", "idcnn-crf", "flair", "transformer", "hf-tagger")
    files = [*ROOT.glob("benchmark/models/neural/*.py"), ROOT / "benchmark/models/confidence.py"]
    code = [path.read_text("utf-8") for path in sorted(files)]
    assert (tuple(find_model(n).info.version for n in names), digest(code)[:10]) == NEURAL_CODE
