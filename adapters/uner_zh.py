"""Universal NER Chinese-GSDSIMP, split into characters."""

from benchmark.corpus.dataset import Dataset

from .pins import pinned
from .uner import CITATION

_ROOT = "UniversalNER/UNER_Chinese-GSDSIMP/1f0307599dece7b83f4cba90ce9b63ef37a7b162"

UNER_ZH = Dataset(
    description="Universal NER Chinese Wikipedia text, by character",
    language="zho",
    script="Hans",
    unit="character",
    licence="CC BY-SA 4.0",
    citation=CITATION,
    files=pinned(f"{_ROOT}/zh_gsdsimp-ud-{{}}.iob2"),
)
