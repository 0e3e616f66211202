"""MasakhaPOS, from which POS taggers learn."""

from benchmark.corpus.dataset import PosSource

from .pins import starting_with

_ROOT = "masakhane-io/masakhane-pos/a42273eb27d37f3dedfc3914bfccb88199e10454/data"
_CITATION = """@inproceedings{dione-etal-2023-masakhapos,
  title = {{MasakhaPOS}: Part-of-Speech Tagging for Typologically Diverse {African} Languages},
  author = {Dione, Cheikh M. Bamba and Adelani, David Ifeoluwa and Nabende, Peter and others},
  booktitle = {Proceedings of ACL},
  year = {2023}
}"""


def pos_source(language: str) -> PosSource | None:
    files = starting_with(f"{_ROOT}/{language}/")
    return PosSource("MasakhaPOS", files, _CITATION, "CC BY-NC 4.0") if files else None
