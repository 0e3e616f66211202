"""Each table's part of the board's pages. Parts are kept, so a run pays only for its own."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.corpus.types import digest
from benchmark.reports import board, markdown, plots, rankings
from benchmark.reports.board import Section, load_board
from benchmark.reports.curves import curve_tables
from benchmark.reports.outlines import Outline, outlines_of
from benchmark.reports.tables import Code, Table, percent
from benchmark.store.files import OwnedFiles, write_atomically
from benchmark.store.records import TestSet
from benchmark.store.results import Store

PLOTS = "plots/"

_FILE = ".bench-board.json"


@dataclass(frozen=True)
class Part:
    test_set: TestSet
    stored_at: float
    text: str
    """In Markdown."""
    pictures: Sequence[str]
    """The files of its curves, within the board's folder."""
    outline: Outline | None
    """None if it counts in no mean."""

    @classmethod
    def of(cls, section: Section, files: OwnedFiles) -> "Part":
        paths = plots.write_section_curves(files, PLOTS, "png", section, section.curves)
        pictures = [path.relative_to(files.root).as_posix() for path in paths]
        text, outline = "\n\n".join(_blocks(section)), next(iter(outlines_of([section])), None)
        return cls(section.test_set, section.latest.stored_at, text, pictures, outline)

    def as_json(self) -> dict[str, Any]:
        outline = self.outline and self.outline.as_json()
        return {**vars(self), "test_set": vars(self.test_set), "outline": outline}

    @classmethod
    def from_json(cls, values: dict[str, Any], store: Store) -> "Part":
        outline = values["outline"] and Outline.from_json(values["outline"], store)
        test_set = TestSet(**values["test_set"])
        return cls(test_set, values["stored_at"], values["text"], values["pictures"], outline)


def _blocks(section: Section) -> Iterator[str]:
    about = section.about
    facts = [
        rankings.SUPERSEDED_NOTE if section.superseded else None,
        section.remark,
        f"Test set {section.test_set.hash[:8]}: {about.get('test_sentences')} sentences.",
        about.get("licence") and f"Licence of the data: {about['licence']}.",
    ]
    yield markdown.heading(2, section.title)
    yield markdown.text(" ".join(filter(None, facts)))
    if section.ranked:
        yield markdown.grid(rankings.ranking(section))
        rows = [[row.name, Code(row.spec.command)] for row in section.ranked]
        yield markdown.folded(Table("Commands that repeat the rows", ["System", "Command"], rows))
    if scores := about.get("published"):
        rows = [[score["system"], percent(score["f1"]), score["source"]] for score in scores]
        published = Table("Published figures, not scored here", ["System", "F1", "Source"], rows)
        yield markdown.block(published, 3)
    if section.curves:
        yield from (markdown.block(table, 3) for table in curve_tables(section))


class KeptParts:
    """The parts of a store's board, grouped as its files are: by the start of the test set's hash.

    Make it before reading the runs, so that one which is stored meanwhile counts as a change.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        package = Path(__file__).parents[1]
        code = _state([*package.glob("reports/*.py"), *package.glob("evaluation/*.py")])
        own, bundled = _grouped(store.files()), _grouped(board.bundled_store().files())
        self.states = {group: code + _state([*own[group], *bundled[group]]) for group in own}
        """For each group, a hash that changes with its runs, its baselines or our code."""

    def current(self, files: OwnedFiles) -> list[Part]:
        """Every part: as it was kept, or else made anew and kept."""
        states, kept = self._read()
        pictures = set(files.names(PLOTS))
        stale = {
            group
            for group in {*self.states, *kept}
            if states.get(group) != self.states.get(group)
            or not all(pictures.issuperset(part.pictures) for part in kept[group])
        }
        while True:  # Tables of one title supersede each other, so they are made together.
            sections = load_board(self._store, test_hashes=stale)
            titles = {section.test_set.title for section in sections}
            titles |= {part.test_set.title for group in stale for part in kept.pop(group, ())}
            tied = {
                g for g, parts in kept.items() if any(p.test_set.title in titles for p in parts)
            }
            if not tied:
                break
            stale |= tied
        parts = [Part.of(section, files) for section in sections]
        parts += [part for group in kept.values() for part in group]
        if stale:
            self.keep(parts)
        return sorted(parts, key=lambda part: (part.test_set.title.casefold(), -part.stored_at))

    def keep(self, parts: Sequence[Part]) -> None:
        groups = {
            group: [part.as_json() for part in parts if part.test_set.hash.startswith(group)]
            for group in self.states
        }
        content = json.dumps({"states": self.states, "parts": groups})
        write_atomically(self._store.root / _FILE, content.encode())

    def _read(self) -> tuple[Mapping[str, str], dict[str, list[Part]]]:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            values = json.loads((self._store.root / _FILE).read_bytes())
            groups = values["parts"].items()
            kept = {g: [Part.from_json(part, self._store) for part in parts] for g, parts in groups}
            return {group: values["states"][group] for group in kept}, kept
        return {}, {}


def _grouped(runs: Iterable[Path]) -> defaultdict[str, list[Path]]:
    groups = defaultdict(list)
    for path in runs:
        groups[path.name.partition("-")[0]].append(path)
    return groups


def _state(paths: Iterable[Path]) -> str:
    return digest(sorted((path.name, path.stat().st_mtime_ns) for path in paths))
