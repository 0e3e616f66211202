"""Weibo NER, Chinese social media, in its revised annotation."""

import re

from benchmark.corpus.dataset import Dataset

from .pins import pinned

_ROOT = "hltcoe/golden-horse/7a73c08e45ed94312af4ef2d97cc35a47d029e99"
# A token is a character, which may be a digit, and then its position in the word.
_POSITION = re.compile(r"(?<=.)[0-9]+$")

WEIBO = Dataset(
    description="Chinese social media, by character",
    language="zho",
    script="Hans",
    unit="character",
    licence="CC BY-SA 3.0 (annotations)",
    citation="""@inproceedings{peng-dredze-2015-named,
  title = {Named Entity Recognition for {Chinese} Social Media with Jointly Trained Embeddings},
  author = {Peng, Nanyun and Dredze, Mark},
  booktitle = {Proceedings of EMNLP},
  year = {2015}
}

@article{he-sun-2016-f-score,
  title = {{F}-Score Driven Max Margin Neural Network for Named Entity Recognition in {Chinese}
           Social Media},
  author = {He, Hangfeng and Sun, Xu},
  journal = {arXiv preprint arXiv:1611.04234},
  year = {2016}
}""",
    files=pinned(f"{_ROOT}/data/weiboNER_2nd_conll.{{}}"),
    token_map=lambda token: _POSITION.sub("", token),
)
