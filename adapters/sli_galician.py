"""The SLI NERC Galician Gold Corpus."""

from benchmark.corpus.dataset import Dataset

from .pins import pin

_NAME = "SLI_NERC_Galician_Gold_CoNLL.1.0"
_ARCHIVE = f"xavier-gz/SLI_Galician_Corpora/33d8bfad9a8d90f45d8b668f36cb0d79205a68b0/{_NAME}.tar.gz"

SLI_GALICIAN = Dataset(
    description="SLI NERC Galician Gold Corpus",
    language="glg",
    script="Latn",
    unit="token",
    licence="CC BY 4.0",
    citation=r"""@inproceedings{agerri-etal-2018-developing,
  title = {Developing New Linguistic Resources and Tools for the {Galician} Language},
  author = {Agerri, Rodrigo and G{\'o}mez Guinovart, Xavier and Rigau, German and
            Solla Portela, Miguel Anxo},
  booktitle = {Proceedings of LREC},
  year = {2018}
}""",
    files={split: pin(_ARCHIVE, inside=f"{_NAME}/{_NAME}.{split}") for split in ("train", "test")},
)
