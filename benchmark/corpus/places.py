"""Where a token stands in the user's file."""

import re
from typing import NamedTuple

from benchmark.corpus.types import Sentence

_PLACE = re.compile(r"(.*):(\d+)(?: \((.*)\))?", re.DOTALL)


class Place(NamedTuple):
    file: str
    line: int
    detail: str = ""
    """Such as `cell B12 of sheet 'train'`, where the line alone would not find it."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" ({self.detail})" if self.detail else "")


def place_of(sentence: Sentence, token: int = 0) -> Place | None:
    """The token's own line or cell, or its sentence's if that has one line. None without a file."""
    found = _PLACE.fullmatch(sentence.locate(token)) if sentence.locate else None
    return Place(found[1], int(found[2]), found[3] or "") if found else None
