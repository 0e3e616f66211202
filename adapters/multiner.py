"""multiNER: the same sentences in Sinhala and in Tamil."""

from benchmark.corpus.dataset import Dataset, DatasetFamily
from benchmark.corpus.types import UNSPLIT

from .pins import pin

_ARCHIVE = "suralk/multiNER/397d93aaa195f0fc2eb007952ad9f1e9d2b6a22d/nerannotateddatasets.zip"
_CITATION = """@article{ranathunga-etal-2025-multiway,
  title = {A Multi-way Parallel Named Entity Annotated Corpus for {English}, {Tamil} and {Sinhala}},
  author = {Ranathunga, S. and Ranasinghe, A. and Shamal, J. and Dandeniya, A. and
            Galappaththi, R. and Samaraweera, M.},
  journal = {Natural Language Processing Journal},
  pages = {100160},
  year = {2025}
}"""
_NAMES_AND_SCRIPTS = {"sin": ("Sinhala", "Sinh"), "tam": ("Tamil", "Taml")}

MULTINER = DatasetFamily(
    "multiNER: the same sentences in Sinhala and Tamil",
    {
        language: Dataset(
            description=f"multiNER, {name}",
            language=language,
            script=script,
            unit="token",
            licence="CC0 1.0",
            citation=_CITATION,
            files={UNSPLIT: pin(_ARCHIVE, inside=f"Final_{name}.txt")},
        )
        for language, (name, script) in _NAMES_AND_SCRIPTS.items()
    },
)
