"""The names of the files that reports write, and what tells that one is out of date."""

import hashlib
import re
from functools import cache
from pathlib import Path

from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import digest


def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", strip_marks(title).lower()).strip("-")[:60]


def file_stem(title: str) -> str:
    """A file name that is safe on every file system, and differs for different titles."""
    plain = slug(title)
    return plain if plain == title else f"{plain}-{digest(title)[:6]}".lstrip("-")


@cache
def code_hash() -> str:
    """Of all code between a stored run and a report, however it is divided into files."""
    package = Path(__file__).parents[2]
    files = [*package.glob("*.py")]
    for folder in ("reports", "evaluation", "store"):
        files += (package / folder).rglob("*.py")
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:20]
