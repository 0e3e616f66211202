"""A small Yorùbá corpus inside the package, for trying the tool offline."""

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.dataset import Dataset

from .pins import DATA

YORUBA_SAMPLE = Dataset(
    description="Model-written, model-labelled Yorùbá with POS, for trying the tool offline",
    language="yor",
    script="Latn",
    unit="token",
    licence="part of nerbench",
    remark="Model-written and model-labelled: for trying the tool, not for reporting results.",
    for_trying_only=True,
    group="sentence",
    load=lambda: read_corpus(DATA / "yoruba-sample.tsv"),
)
