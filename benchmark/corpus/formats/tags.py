"""Telling tags from other text."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from benchmark.corpus import limits
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.tokenize import nfc

PLACEHOLDERS = frozenset({"", "_", "-", "*"})
USUAL_TYPES = frozenset(
    re.findall(
        r"\w+",
        "PER PERS PERSON LOC LOCATION PLACE CITY TOWN COUNTRY GPE ORG ORGANIZATION ORGANISATION "
        "COMPANY DATE TIME EVENT MISC",
    )
)
INTEGER_TAG = re.compile(r"(LABEL_)?-?[0-9]{1,9}")

# Word processors turn the hyphen into a dash.
_PREFIXED = re.compile(r"([BIMELSU])[-_‐‑–—]\s*(\S.*)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def standard_tag(value: str) -> str | None:
    """The usual spelling of O or of a prefixed tag; None for anything else."""
    value = value.strip()
    if value in ("O", "o"):
        return OUTSIDE
    match = _PREFIXED.fullmatch(value)
    return f"{match[1].upper()}-{nfc(match[2])}" if match else None


def split_tags(cell: str) -> list[str]:
    """The tags of a whole sentence, written in one string."""
    tags = cell.strip().strip("[]").split()
    if len(tags) == 1:
        return tags[0].split(",") if len(tags[0]) > 1 else tags
    # Among POS tags a comma may be a tag of its own.
    return [tag.removesuffix(",") or tag for tag in tags]


def holds_tags(values: Iterable[str]) -> bool:
    """Whether a column reads as tags: prefixed, bare or integer."""
    counts = Counter(values)
    filled = {value: n for value, n in counts.items() if value not in PLACEHOLDERS}
    if len(filled) > 8 * limits.ENTITY_TYPES:
        return counts[OUTSIDE] * 2 > counts.total()
    plain = sum(n for value, n in filled.items() if value == "0" or standard_tag(value))
    if plain and 2 * plain >= sum(filled.values()):
        return True
    return OUTSIDE in filled and all(value == value.upper() for value in filled)
