"""Universal NER: entities on the sentences of Universal Dependencies treebanks."""

from benchmark.corpus.dataset import Dataset, DatasetFamily

from .pins import pinned

CITATION = """@inproceedings{mayhew-etal-2024-universal,
  title = {Universal {NER}: A Gold-Standard Multilingual Named Entity Recognition Benchmark},
  author = {Mayhew, Stephen and Blevins, Terra and Liu, Shuheng and others},
  booktitle = {Proceedings of NAACL},
  year = {2024}
}"""
_CITATION_2 = """@article{blevins-etal-2026-universal,
  title = {Universal {NER} v2: Towards a Massively Multilingual Named Entity Recognition Benchmark},
  author = {Blevins, Terra and Mayhew, Stephen and others},
  journal = {arXiv preprint arXiv:2604.12744},
  year = {2026}
}"""

# The treebank, its commit, and how the names of its files start.
_TREEBANKS = {
    "arq": (
        "Maghrebi_Arabic_French-Arabizi",
        "9b39d96f6de25ed2730481e67d777e1707028550",
        "qaf_arabizi",
    ),
    "dan": ("Danish-DDT", "983c4cdc09f8ece6069d2b692b60dc4b3649ec6e", "da_ddt"),
    "heb": ("Hebrew-HTB", "7bbec19c74d6869965cf51523dd279257850565e", "he_htb"),
    "hrv": ("Croatian-SET", "20dcb2ef6b6bf9d5e03605a74c4d87215a1574c1", "hr_set"),
    "slk": ("Slovak-SNK", "886e7c6d7e066e23246af5070d115a036a465c6d", "sk_snk"),
    "srp": ("Serbian-SET", "0d9685f001c10895572d844ef789c53dade0e265", "sr_set"),
    "swe": ("Swedish-Talbanken", "dbb692085267da83a35d1e1d2c111671b3c7c46b", "sv_talbanken"),
}


def _dataset(language: str) -> Dataset:
    treebank, commit, start = _TREEBANKS[language]
    return Dataset(
        description=f"Universal NER, {treebank}",
        language=language,
        script="Hebr" if language == "heb" else "Latn",
        unit="token",
        licence="CC BY-SA 4.0",
        citation=_CITATION_2 if language == "heb" else CITATION,
        files=pinned(f"UniversalNER/UNER_{treebank}/{commit}/{start}-ud-{{}}.iob2"),
        # The fourth column holds a treebank's older labels, if it has any.
        columns="id,token,tag,_,_",
    )


UNER = DatasetFamily(
    "Universal NER: treebanks in 7 languages",
    {language: _dataset(language) for language in _TREEBANKS},
)
