"""Each system's colour and marker. A folder of results remembers them for all its figures."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.problems import BenchError
from benchmark.store.files import locked, write_atomically

_FILE = ".bench-styles.json"
# Okabe and Ito's colours, which colour-blind readers can tell apart. In grey, the markers do it.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "os^Dv*PX<>p"
_HOLLOW_MARKERS = "sDX>"


class Style(NamedTuple):
    colour: str
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        """As arguments of matplotlib's `plot`."""
        face = "white" if self.marker in _HOLLOW_MARKERS else self.colour
        return {"color": self.colour, "marker": self.marker, "markerfacecolor": face}


def styles_of(root: Path, systems: Sequence[str]) -> list[Style]:
    """The systems' styles. A new system gets what these others, and then all, use least."""
    known = _read(root)
    if not known.keys() >= set(systems):
        with suppress(BenchError), locked(root):  # A read-only folder still gets its figure.
            known = _completed(_read(root), systems)
            write_atomically(root / _FILE, json.dumps(known, indent=1).encode())
        known = _completed(known, systems)
    return [known[system] for system in systems]


def _read(root: Path) -> dict[str, Style]:
    """Users may edit the file. What cannot be drawn is chosen anew."""
    with suppress(OSError, ValueError, TypeError):
        return {
            name: Style(colour, marker)
            for name, (colour, marker) in dict(json.loads((root / _FILE).read_bytes())).items()
            if re.fullmatch("#[0-9A-Fa-f]{6}", colour) and marker in tuple(_MARKERS)
        }
    return {}


def _completed(known: Mapping[str, Style], systems: Sequence[str]) -> dict[str, Style]:
    styles = dict(known)
    used_by_all = Counter(part for style in styles.values() for part in style)
    used_here = Counter(part for system in systems for part in styles.get(system, ()))

    def least_used(choices: Collection[str]) -> str:
        return min(choices, key=lambda choice: (used_here[choice], used_by_all[choice]))

    for system in (system for system in systems if system not in styles):
        styles[system] = Style(least_used(_COLOURS), least_used(_MARKERS))
        used_here.update(styles[system])
    return styles
