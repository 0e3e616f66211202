"""The Herodotos Project's Latin: Caesar's Gallic War. GRP marks peoples."""

from benchmark.corpus.dataset import Dataset

from .pins import pin

_ROOT = "alexerdmann/Herodotos_Project_Annotation/28c1b1f772886bf306a56c885d81aebb89a5db05"

HERODOTOS = Dataset(
    description="Caesar's Gallic War, in Latin",
    language="lat",
    script="Latn",
    unit="token",
    licence="AGPL 3.0 (the repository's; it may not cover the texts)",
    citation="""@inproceedings{erdmann-etal-2016-challenges,
  title = {Challenges and Solutions for {Latin} Named Entity Recognition},
  author = {Erdmann, Alexander and others},
  booktitle = {Proceedings of LT4DH},
  year = {2016}
}

@inproceedings{erdmann-etal-2019-practical,
  title = {Practical, Efficient, and Customizable Active Learning for Named Entity Recognition in
           the Digital Humanities},
  author = {Erdmann, Alexander and Wrisley, David Joseph and Allen, Benjamin and others},
  booktitle = {Proceedings of NAACL},
  year = {2019}
}""",
    files={split: pin(f"{_ROOT}/Annotation_1-1-19/GW{split}.crf") for split in ("train", "test")},
)
