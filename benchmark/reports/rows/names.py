"""Systems' names as users write them. A name may hold commas and `=`, so the known ones decide."""

import re
from collections.abc import Callable, Iterable, Mapping

from benchmark.features.groups import DEFAULT_GROUP
from benchmark.problems import BenchError, printable, unknown
from benchmark.store.setups import mark_of

KnownNames = Mapping[str, str]
"""Names, by each way to write them."""
Systems = str | Iterable[str]
Pairs = str | Iterable[str] | Mapping[str, str]
"""Texts of the form NAME=TEXT, or a dict."""

_DEFAULT_GROUP = re.compile(rf":{DEFAULT_GROUP}(?=[:+@ ]|$)")


def spellings_of(names: Iterable[str]) -> dict[str, str]:
    """The default features may be left out: `crf:epochs=10` is `crf:CF:epochs=10`."""
    exact = {name: name for name in names}
    return {_DEFAULT_GROUP.sub("", name, count=1): name for name in exact} | exact


def full_name(given: str, known: KnownNames, kind: str = "system", advice: str = "") -> str:
    """A name that was shortened may also be given whole."""
    mark = mark_of(given)
    shortened = (name for name in known.values() if name.endswith(mark))
    if (name := known.get(printable(given)) or next(shortened, None)) is None:
        raise BenchError(f"{unknown(kind, given, set(known.values()))} {advice}".strip())
    return name


def split_systems(given: Systems, known: KnownNames) -> list[str]:
    """Cut lists at the commas that part names. What names no system is left for `full_name`."""
    texts = [given] if isinstance(given, str) else given
    return [name for text in texts for name in _split(printable(text), known)]


def _split(text: str, known: KnownNames) -> list[str]:
    if text in known:
        return [text]
    pieces, longest = text.split(","), 1 + max((name.count(",") for name in known), default=0)
    # For a number of pieces, up to two ways to read that many as names.
    readings: dict[int, list[list[str]]] = {0: [[]]}
    for end in range(1, len(pieces) + 1):
        for start in filter(readings.__contains__, range(max(0, end - longest), end)):
            if (name := ",".join(pieces[start:end]).strip()) in known:
                found = [[*before, name] for before in readings[start]]
                readings[end] = [*readings.get(end, ()), *found][:2]
    first, *others = readings[read := max(readings)]
    if read < len(pieces):
        return [*first, pieces[read].strip()]
    if others:
        raise BenchError(f"'{text}' can be read in two ways. Repeat --systems, once for each.")
    return first


def pairs_of(given: Pairs, known: KnownNames, option: str, kind: str) -> dict[str, str]:
    """Texts by full name. `option` is as the help shows it. The longest name that fits is taken."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [
            _pair(text, known, option) for text in ([given] if isinstance(given, str) else given)
        ]
    found: dict[str, str] = {}
    for name, text in ((full_name(name, known, kind), printable(text)) for name, text in pairs):
        if not text.strip() or found.setdefault(name, text) != text:
            raise BenchError(f"{option} takes one text for '{name}', which cannot be empty.")
    return found


def _pair(text: str, known: KnownNames, option: str) -> tuple[str, str]:
    cuts = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
    if not cuts:
        raise BenchError(f"Give {option}, not '{text}'.")
    return next((cut for cut in reversed(cuts) if printable(cut[0]) in known), cuts[-1])


def labeller(given: Pairs, names: Iterable[str], family: str | None) -> Callable[[str], str]:
    """Gives the user's label for each of the names that are shown, and else the name itself.

    A member of `family` is shown as `hau`, and may be written as `masakhaner:hau` too.
    """
    known = spellings_of(names)
    in_full = {f"{family}:{name}": name for name in known.values() if family}
    labels = pairs_of(given, in_full | known, "--label SYSTEM=TEXT", "name to label")
    return lambda name: labels.get(name, name)
