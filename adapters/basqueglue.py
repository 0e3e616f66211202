"""BasqueGLUE's in-domain NER set."""

from benchmark.corpus.dataset import Dataset

from .pins import pinned

_ROOT = "orai-nlp/BasqueGLUE/fae9d7b42c9591cecaf01ee3c13ebe7fe6f5eea4"

BASQUEGLUE = Dataset(
    description="BasqueGLUE, Basque news",
    language="eus",
    script="Latn",
    unit="token",
    licence="CC BY-NC-SA 4.0",
    citation=r"""@inproceedings{urbizu-etal-2022-basqueglue,
  title = {{BasqueGLUE}: A Natural Language Understanding Benchmark for {Basque}},
  author = {Urbizu, Gorka and San Vicente, I{\~n}aki and Saralegi, Xabier and Agerri, Rodrigo and
            Soroa, Aitor},
  booktitle = {Proceedings of LREC},
  year = {2022}
}""",
    files=pinned(f"{_ROOT}/nerc_id/{{}}.jsonl", dev="val"),
)
