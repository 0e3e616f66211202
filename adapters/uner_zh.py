"""Universal NER Chinese-GSDSIMP, split into characters."""

from benchmark.corpus.dataset import Dataset

from .pins import pinned

_ROOT = "UniversalNER/UNER_Chinese-GSDSIMP/1f0307599dece7b83f4cba90ce9b63ef37a7b162"

UNER_ZH = Dataset(
    description="Universal NER Chinese Wikipedia text, by character",
    language="zho",
    unit="character",
    licence="CC BY-SA 4.0",
    citation="""@inproceedings{mayhew-etal-2024-universal,
  title = {Universal {NER}: A Gold-Standard Multilingual Named Entity Recognition Benchmark},
  author = {Mayhew, Stephen and Blevins, Terra and Liu, Shuheng and others},
  booktitle = {Proceedings of NAACL},
  year = {2024}
}""",
    files=pinned(f"{_ROOT}/zh_gsdsimp-ud-{{}}.iob2"),
)
