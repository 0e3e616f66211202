"""ThaiNER 1.3. The spaces of the text are tokens of their own."""

from benchmark.corpus.dataset import Dataset
from benchmark.corpus.reading.mending import of_tags
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.types import UNSPLIT

from .pins import pin

_ROOT = "wannaphong/thai-ner/c22ec8ea8284e8ad6ef83a43d5cbfb941dfb2523"
_UNCONFIRMED = "ไม่ยืนยัน"

THAINER = Dataset(
    description="ThaiNER 1.3, Thai words",
    language="tha",
    script="Thai",
    unit="token",
    licence="CC BY 3.0",
    citation="""@misc{phatthiyaphaibun-2019-thainer,
  title = {{ThaiNER} 1.3},
  author = {Phatthiyaphaibun, Wannaphong},
  doi = {10.5281/zenodo.3550546},
  year = {2019}
}""",
    files={UNSPLIT: pin(f"{_ROOT}/model/1.3/data.conll")},
    mends=(
        of_tags(
            f"a tag of the stray type {_UNCONFIRMED} (unconfirmed) was read as O",
            lambda tag: OUTSIDE if tag.endswith(_UNCONFIRMED) else tag,
        ),
    ),
)
