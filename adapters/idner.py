"""idner-news-2k, Indonesian news. Its POS tags are UDPipe's predictions."""

from benchmark.corpus.dataset import Dataset

from .pins import pinned

_ROOT = "khairunnisaor/idner-news-2k/625ff40f85b03c615c036ef11bc23cb70c79987a"

IDNER = Dataset(
    description="Indonesian news, with a tagger's POS",
    language="ind",
    script="Latn",
    unit="token",
    licence="MIT (the repository's; it may not cover the texts)",
    citation="""@inproceedings{khairunnisa-etal-2020-towards,
  title = {Towards a Standardized Dataset on {Indonesian} Named Entity Recognition},
  author = {Khairunnisa, Siti Oryza and Imankulova, Aizhan and Komachi, Mamoru},
  booktitle = {Proceedings of AACL-IJCNLP: Student Research Workshop},
  year = {2020}
}""",
    files=pinned(f"{_ROOT}/{{}}.txt"),
)
