"""The Turku NER corpus, in Finnish."""

from benchmark.corpus.dataset import Dataset

from .pins import pinned

_ROOT = "TurkuNLP/turku-ner-corpus/41856819d45580f1c4ce7100e75ea6b859fb75dc"

TURKU = Dataset(
    description="Turku NER corpus, Finnish of many genres",
    language="fin",
    script="Latn",
    unit="token",
    licence="CC BY-SA 4.0",
    citation=r"""@inproceedings{luoma-etal-2020-broad,
  title = {A Broad-coverage Corpus for {Finnish} Named Entity Recognition},
  author = {Luoma, Jouni and Oinonen, Miika and Pyyk{\"o}nen, Maria and Laippala, Veronika and
            Pyysalo, Sampo},
  booktitle = {Proceedings of LREC},
  year = {2020}
}""",
    files=pinned(f"{_ROOT}/data/conll/{{}}.tsv"),
)
