"""IL-NER, in four languages of India."""

from benchmark.corpus.dataset import Dataset, DatasetFamily
from benchmark.corpus.reading.mending import Mend, TaggedToken, of_tags
from benchmark.corpus.schemes import OUTSIDE

from .pins import pinned

_ROOT = "ltrc/IL-NER/ee20565334507a18835574259d3ce8ffa0e63c0c/Datasets"
_CITATION = """@inproceedings{bahad-etal-2024-fine,
  title = {Fine-tuning Pre-trained Named Entity Recognition Models For {Indian} Languages},
  author = {Bahad, Sankalp and Mishra, Pruthwik and Krishnamurthy, Parameswari and Sharma, Dipti},
  booktitle = {Proceedings of NAACL: Student Research Workshop},
  year = {2024}
}"""
_NAMES_AND_SCRIPTS = {
    "hin": ("Hindi", "Deva"),
    "ori": ("Odia", "Orya"),
    "tel": ("Telugu", "Telu"),
    "urd": ("Urdu", "Arab"),
}
_TYPES = {"NEP", "NEL", "NEO", "NEN", "NETI", "NEAR"}


def _with_empty_tokens(rows: list[TaggedToken]) -> list[TaggedToken]:
    return [("", OUTSIDE) if row == (OUTSIDE, "") else row for row in rows]


def _of_a_known_type(tag: str) -> str:
    return tag if tag.partition("-")[2] in _TYPES else OUTSIDE


def _with_prefix(tag: str) -> str:
    """No such tag is followed by an `I-` tag, so it marks an entity of one token."""
    return f"B{tag}" if tag.startswith("-") else tag


_MENDS = (
    Mend("a row that holds only O was read as an empty token", _with_empty_tokens),
    of_tags("a tag without one of the corpus's six types was read as O", _of_a_known_type),
    of_tags("a tag without a prefix, such as -NEL, was read as B-NEL", _with_prefix),
)

ILNER = DatasetFamily(
    "IL-NER: 4 languages of India",
    {
        language: Dataset(
            description=f"IL-NER, {name}",
            language=language,
            script=script,
            unit="token",
            licence="CC BY 4.0",
            citation=_CITATION,
            files=pinned(f"{_ROOT}/{name}/{name}-{{}}.txt"),
            mends=_MENDS,
        )
        for language, (name, script) in _NAMES_AND_SCRIPTS.items()
    },
)
