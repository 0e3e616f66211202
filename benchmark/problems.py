"""Mistakes that a user can mend. The command line prints them without a traceback."""

import difflib
import importlib.util
import logging
import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger("benchmark")

_MOST_LISTED = 30
_EXTRA_MODULES = {
    "neural": ("torch",),
    "encoder": ("torch", "transformers"),
    "flair": ("torch", "flair"),
    "llm": ("openai",),
    "hub": ("datasets",),
    "cluster": ("distributed",),
}


class BenchError(Exception):
    """Bad input, a bad option or a missing resource; the message says what to do."""


def unknown(kind: str, name: str, known: Iterable[str]) -> BenchError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    suggestion = f" Did you mean '{names[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(list(names.values())[:_MOST_LISTED]) or "none"
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED} more"
    return BenchError(f"Unknown {kind} '{name}'.{suggestion} Known: {listed}.")


def printable(name: object) -> str:
    """A name as text that any file can hold: bytes that are not UTF-8 become escapes."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) % 256:02x}", str(name))


def describe_failure(error: BaseException) -> str:
    """An exception in one line, with the last place outside the installed libraries."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parent)
    users = [f for f in frames if "-packages" not in f.filename and not f.filename.startswith(ours)]
    place = "".join(f" at {last.filename}:{last.lineno}" for last in (users or frames)[-1:])
    return f"{type(error).__name__}{place}: {error}"


@contextmanager
def explained(opening: str) -> Iterator[None]:
    """Turn any error of someone else's code or file into a `BenchError` that starts so."""
    try:
        yield
    except BenchError:
        raise
    except (Exception, SystemExit) as error:
        raise BenchError(f"{opening} {describe_failure(error)}") from error


def require_extra(extra: str | None, purpose: str) -> None:
    """Refuse, before any work, when an optional dependency is missing."""
    if any(importlib.util.find_spec(name) is None for name in _EXTRA_MODULES.get(extra or "", ())):
        raise BenchError(
            f"{purpose} needs the '{extra}' extra, nerbench[{extra}]. "
            f'In your clone of nerbench, run: pip install ".[{extra}]"'
        )
