"""What a user can tell the readers, and what a caller wants of a file."""

from dataclasses import dataclass
from typing import Literal

from benchmark.corpus.types import Unit

Layer = Literal["gold", "predicted", "both", "pos"]
"""The tags to read: the corpus's own, a system's, one of each, or none but POS."""


@dataclass(frozen=True)
class ReadOptions:
    """Everything is found from the file unless it is given here."""

    columns: str | None = None
    """Roles in order (`token,pos,_,tag`), header names, or both (`token=Word,tag=NE`)."""
    encoding: str | None = None
    sheet: str | None = None
    labels: str | None = None
    """The names of integer tags, from 0: a comma-separated list, or a file of them."""
    unit: Unit | None = None
    group: str | None = None
    """The column, key or comment that names each sentence's document."""


DEFAULTS = ReadOptions()
