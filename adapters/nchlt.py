"""The NCHLT corpora of South African government text, from a third party's copy."""

from benchmark.corpus.dataset import Dataset, DatasetFamily
from benchmark.corpus.types import UNSPLIT

from .pins import pin

_ROOT = "i-bog/original_datasets/89a919969abae753c7cb0431a7ca5f9ece613905/south_african"
_CITATION = """@misc{nchlt-named-entity,
  title = {{NCHLT} Named Entity Annotated Corpus},
  author = {{South African Department of Arts and Culture} and
            {Centre for Text Technology (CTexT)}},
  url = {http://www.nwu.ac.za/ctext}
}"""
_CODES = {
    "afr": "AF",
    "nbl": "NR",
    "nso": "NSO",
    "sot": "st",
    "ssw": "ss",
    "tso": "ts",
    "ven": "ve",
}

NCHLT = DatasetFamily(
    "NCHLT: government text in 7 languages of South Africa",
    {
        language: Dataset(
            description=f"NCHLT government text, {language}",
            language=language,
            script="Latn",
            unit="token",
            licence="CC BY 2.5 ZA (a third party's copy)",
            citation=_CITATION,
            files={UNSPLIT: pin(f"{_ROOT}/original_txt/Dataset.NCHLT-II.{code}.NER.Full.txt")},
        )
        for language, code in _CODES.items()
    },
)
