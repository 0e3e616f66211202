"""Global Voices Yorùbá NER."""

from benchmark.corpus.dataset import Dataset

from .masakhapos import pos_source
from .pins import pinned

_ROOT = "ajesujoba/YorubaTwi-Embedding/6b75dc42615167e3ff0fa1a8e26a32612b6c7c39"

YORUBA_GV = Dataset(
    description="Global Voices Yorùbá news, with predicted POS",
    language="yor",
    script="Latn",
    unit="token",
    licence="CC BY 3.0",
    citation=r"""@inproceedings{alabi-etal-2020-massive,
  title = {Massive vs. Curated Embeddings for Low-Resourced Languages:
           the Case of {Yor\`ub\'a} and {Twi}},
  author = {Alabi, Jesujoba and Amponsah-Kaakyire, Kwabena and Adelani, David and
            Espa{\~n}a-Bonet, Cristina},
  booktitle = {Proceedings of LREC},
  year = {2020}
}""",
    files=pinned(f"{_ROOT}/Yoruba/Yoruba-NER/{{}}.tsv", dev="valid"),
    pos_source=pos_source("yor"),
    predicts_pos=True,
)
