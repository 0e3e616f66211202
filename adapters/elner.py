"""elNER, Greek news, in its version with four types."""

from benchmark.corpus.dataset import Dataset

from .pins import pin

_ROOT = "nmpartzio/elNER/414b3f9ac3b5d0e087bfeee86c86bb380d7fbd15"

ELNER = Dataset(
    description="elNER, Greek news with 4 types",
    language="ell",
    script="Grek",
    unit="token",
    licence="CC BY-NC-SA 4.0",
    citation="""@inproceedings{bartziokas-etal-2020-datasets,
  title = {Datasets and Performance Metrics for {Greek} Named Entity Recognition},
  author = {Bartziokas, Nikos and Mavropoulos, Thanassis and Kotropoulos, Constantine},
  booktitle = {Proceedings of the 11th Hellenic Conference on Artificial Intelligence},
  year = {2020}
}""",
    files={
        split: pin(f"{_ROOT}/dataset/elNER4/IOB2.tar.gz", inside=f"IOB2/{split}_elNER4.iob2")
        for split in ("train", "dev", "test")
    },
)
