"""The Ebiquity corpus of Nepali news, in the version whose suffixes are tokens of their own."""

from benchmark.corpus.dataset import Dataset
from benchmark.corpus.types import UNSPLIT

from .pins import pin

_ROOT = "oya163/nepali-ner/872aa1498582d8f6bfac6589dd4716a1deeaddb6"

EBIQUITY = Dataset(
    description="Nepali news, with suffixes split off",
    language="nep",
    script="Deva",
    unit="token",
    licence="MIT (the repository's; it may not cover the texts)",
    citation="""@inproceedings{singh-etal-2019-named,
  title = {Named Entity Recognition for {Nepali} Language},
  author = {Singh, Oyesh Mann and Padia, Ankur and Joshi, Anupam},
  booktitle = {Proceedings of the IEEE Conference on Collaboration and Internet Computing},
  year = {2019}
}""",
    files={UNSPLIT: pin(f"{_ROOT}/data/ebiquity_v2/stemmed/total.bio")},
)
