"""The `world` suite: 53 languages, each a fixed excerpt of a corpus with PER, LOC and ORG.

`data/world.tsv` lists the sentences of each, and `world_selection.py` is what chose them.
"""

from benchmark.corpus.dataset import Dataset, DatasetFamily
from benchmark.corpus.excerpts import Excerpt

from .armtdp import ARMTDP
from .basqueglue import BASQUEGLUE
from .ebiquity import EBIQUITY
from .elner import ELNER
from .herodotos import HERODOTOS
from .idner import IDNER
from .ilner import ILNER
from .ja_wikipedia import JA_WIKIPEDIA
from .masakhaner import MASAKHANER, MASAKHANER2
from .multiner import MULTINER
from .myner import MYNER
from .nchlt import NCHLT
from .pins import DATA
from .sli_galician import SLI_GALICIAN
from .thainer import THAINER
from .turku import TURKU
from .uner import UNER
from .uner_zh import UNER_ZH

VERSION = "1"
"""Raise it whenever `data/world.tsv` or the groups change."""
SELECTION = DATA / "world.tsv"

CORPORA = {
    **MASAKHANER2.members,
    **UNER.members,
    **ILNER.members,
    **NCHLT.members,
    **MULTINER.members,
    "amh": MASAKHANER.members["amh"],
    "ell": ELNER,
    "eus": BASQUEGLUE,
    "fin": TURKU,
    "glg": SLI_GALICIAN,
    "hye": ARMTDP,
    "ind": IDNER,
    "jpn": JA_WIKIPEDIA,
    "lat": HERODOTOS,
    "mya": MYNER,
    "nep": EBIQUITY,
    "tha": THAINER,
    "zho": UNER_ZH,
}

_NAMES_OF_TYPES = {
    "PER": "PER PERS PERSON PRS NEP 人名",
    "LOC": "LOC LOCATION GPE GEO NEL 地名",
    "ORG": "ORG ORGANIZATION NEO 法人名 政治的組織名 その他の組織名",
}
TYPES = {name: kind for kind, names in _NAMES_OF_TYPES.items() for name in names.split()}

# Translations share a group: the seven of NCHLT, hrv and srp, sin and tam. Other relatives, and
# the languages of one script, are kept apart, so that each has some among its sources.
_GROUPS = (
    "afr nbl nso sot ssw tso ven glg heb hin tel yor zho",
    "hrv srp bam dan eus ewe hau jpn kin mya sna urd zul",
    "amh ell fon ind lug nep nya pcm slk swe tha wol xho",
    "sin tam arq bbj fin hye ibo lat luo mos ori swa tsn twi",
)
_PEERS = {language: frozenset(group.split()) for group in _GROUPS for language in group.split()}


def _member(language: str, sha256: str, train: str, dev: str, test: str) -> Dataset:
    whole = CORPORA[language]
    numbers = {"train": train, "dev": dev, "test": test}
    return Dataset(
        description=f"world {VERSION}, an excerpt of: {whole.description}",
        language=language,
        script=whole.script,
        unit=whole.unit,
        licence=whole.licence,
        citation=whole.citation,
        load=Excerpt(f"world-{VERSION}-{language}", whole, TYPES, numbers, sha256),
        peers=_PEERS[language],
    )


_ROWS = [line.split("\t") for line in SELECTION.read_text("utf-8").splitlines()[1:]]

WORLD = DatasetFamily(
    f"The suite, version {VERSION}: 53 languages in 15 scripts, with 500 sentences to train on",
    {row[0]: _member(*row) for row in _ROWS},
    is_suite=True,
)
