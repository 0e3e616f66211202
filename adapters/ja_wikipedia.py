"""Stockmark's sentences of the Japanese Wikipedia, by character."""

from benchmark.corpus.dataset import Dataset
from benchmark.corpus.types import UNSPLIT

from .pins import pin

_ROOT = "stockmarkteam/ner-wikipedia-dataset/5e525c2132c0e87cce890b8b92639a0cf357c1f3"

JA_WIKIPEDIA = Dataset(
    description="Japanese Wikipedia sentences, by character",
    language="jpn",
    script="Jpan",
    unit="character",
    licence="CC BY-SA 3.0",
    citation="""@inproceedings{omi-2021-wikipedia,
  title = {{Wikipedia}を用いた日本語の固有表現抽出のデータセットの構築},
  author = {{近江崇宏}},
  booktitle = {言語処理学会第27回年次大会},
  year = {2021}
}""",
    files={UNSPLIT: pin(f"{_ROOT}/ner.json")},
)
