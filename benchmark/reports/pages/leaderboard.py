"""The board's Markdown pages: a single one, or an overview and one for each family of corpora.

Each section's outline is kept with its part of the page, so a run pays only for its own section.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmark.corpus.types import digest
from benchmark.reports.pages import rankings, zero_shot
from benchmark.reports.pages.curves import CURVES_DESCRIPTION, curve_tables, write_section_curves
from benchmark.reports.pages.suites import SUITE_DESCRIPTION, Suite, suites_of
from benchmark.reports.pages.summaries import (
    FIGURE_DESCRIPTION,
    OTHERS,
    Family,
    families,
    full_table,
    fullest,
    write_time_plot,
)
from benchmark.reports.pages.zero_shot import write_heat_map
from benchmark.reports.render import markdown
from benchmark.reports.render.files import code_hash, file_stem
from benchmark.reports.render.tables import Command, Table, percent
from benchmark.reports.rows.board import Section, bundled_store, load_board
from benchmark.reports.rows.means import Outline, family_of
from benchmark.store.files import OwnedFiles, owned_files, write_atomically
from benchmark.store.results import Store

PAGE = "LEADERBOARD.md"
_FAMILY_PAGES = "families/"

_INTRODUCTION = """Written by `bench`. Scores are exact-match micro precision (P), recall (R) and \
F1 on test, in percent, as mean ± SD over seeds. Type columns hold F1. The 95% interval covers the \
choice of test sentences and, with more than one seed, the seeds. Train s is the seconds of \
feature extraction and fitting in one run; after a + come those of the helpers that all runs \
share, such as the POS tagger and transfer. Encoding text with a pretrained encoder is not in it."""
_SHORT_INTRODUCTION = """Written by `bench`. Scores are exact-match micro F1 on test, in percent, \
as means over seeds. The 95% interval of a mean covers the choice of test sentences and, with \
more than one seed, the seeds, on these datasets."""

PLOTS = "plots/"

_FILE = ".bench-board.json"


def refresh_board(store: Store) -> Path:
    """Rewrite the board, unless neither its records nor the code that draws it have changed."""
    with owned_files(store.root) as files:
        kept = KeptOutlines(store)
        state = digest(kept.states)
        return files.keep_if_current(PAGE, state) or write_board(files, kept.current(files), state)


def write_board(files: OwnedFiles, outlines: Sequence[Outline], made_from: str = "") -> Path:
    """Write every page, and remove those and the plots that no longer belong to the board."""
    counted = [outline for outline in outlines if outline.points]
    found, pages = families(counted), _Pages(files)
    matrices = list(pages.zero_shot(zero_shot.matrices(counted)))
    if not outlines:
        blocks = ["No runs yet."]
    elif all(family.name == OTHERS for family in found):
        blocks = [_INTRODUCTION, *_summaries(found), *matrices, *pages.tables(outlines, files.root)]
    else:
        blocks = [
            _SHORT_INTRODUCTION,
            *pages.overview(found),
            *pages.links(found, outlines),
            *matrices,
        ]
    page = pages.write(PAGE, ["# Leaderboard", *blocks], made_from)
    ours = (PLOTS, _FAMILY_PAGES)
    files.remove(lambda name: name.startswith(ours) and files.root / name not in pages.used)
    return page


def _summaries(found: Iterable[Family]) -> list[str]:
    return [markdown.block(table, 2) for family in found if (table := family.summary())]


class _Pages:
    """The blocks of the pages, and the files that they need."""

    def __init__(self, files: OwnedFiles) -> None:
        self._files = files
        self.used: set[Path] = set()

    def write(self, name: str, blocks: Iterable[str], made_from: str = "") -> Path:
        self.used.add(page := self._files.write(name, "\n\n".join(blocks) + "\n", made_from))
        return page

    def _image(self, description: str, picture: Path, page_folder: Path | None = None) -> str:
        self.used.add(picture)
        return markdown.image(description, picture, page_folder or self._files.root)

    def tables(self, outlines: Iterable[Outline], page_folder: Path) -> Iterator[str]:
        for outline in outlines:
            yield outline.page
            for name in outline.pictures:
                picture = self._files.root / name
                yield self._image(CURVES_DESCRIPTION, picture, page_folder)

    def zero_shot(self, matrices: Iterable[zero_shot.Matrix]) -> Iterator[str]:
        for matrix in matrices:
            yield markdown.block(matrix.table(), 2)
            yield self._image("Heat map", write_heat_map(self._files, PLOTS, "png", matrix))

    def _suite(self, suite: Suite, tables: Sequence[Table], page_folder: Path) -> Iterator[str]:
        yield markdown.block(tables[0], 2)
        for picture in suite.write_figure(self._files, PLOTS, "png"):
            yield self._image(SUITE_DESCRIPTION, picture, page_folder)
        yield from (markdown.block(table, 2) for table in tables[1:])

    def overview(self, found: Sequence[Family]) -> Iterator[str]:
        for suite in suites_of(found):
            yield from self._suite(suite, [suite.headline()], self._files.root)
        if family := fullest(found):
            yield markdown.block(full_table(family), 2)
            if picture := write_time_plot(self._files, f"{PLOTS}f1-by-time.png", family):
                yield self._image(FIGURE_DESCRIPTION, picture)

    def links(self, found: Sequence[Family], outlines: Sequence[Outline]) -> Iterator[str]:
        """Write a page for each family, and list them."""
        root, named = self._files.root, [family.name for family in found if family.name != OTHERS]
        by_family = defaultdict(list)
        for outline in outlines:
            family = family_of(outline.test_set)
            by_family[family if family in named else OTHERS].append(outline)
        lines = []
        for name in filter(by_family.__contains__, [*named, OTHERS]):
            title, own = name or "Other datasets", by_family[name]
            blocks = [markdown.heading(1, title), _INTRODUCTION]
            ours = [family for family in found if family.name == name]
            blocks += _summaries(ours)
            for suite in suites_of(ours):
                blocks += self._suite(suite, suite.every_table(), root / _FAMILY_PAGES)
            blocks += self.tables(own, root / _FAMILY_PAGES)
            stem = file_stem(name) if name else "other_datasets"
            page = self.write(f"{_FAMILY_PAGES}{stem}.md", blocks)
            datasets = dict.fromkeys(
                outline.test_set.dataset.removeprefix(f"{name}:") for outline in own
            )
            lines.append(
                f"- {markdown.link(title, page, root)}: {markdown.text(', '.join(datasets))}"
            )
        yield markdown.heading(2, "Every table")
        yield "Each page has all systems, their scores by type, their curves and their commands."
        yield "\n".join(lines)


def outline_with_page(section: Section, files: OwnedFiles) -> Outline:
    """This also writes the figures of its curves."""
    paths = write_section_curves(files, PLOTS, "png", section, section.curves)
    pictures = [path.relative_to(files.root).as_posix() for path in paths]
    page = "\n\n".join(_blocks(section))
    return replace(Outline.with_rows(section), page=page, pictures=pictures)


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
        rows = [[row.name, Command(row.spec.command)] for row in section.ranked]
        yield markdown.folded(Table("Commands that repeat the rows", ["System", "Command"], rows))
    if scores := about.get("published"):
        rows = [[score["system"], percent(score["f1"]), score["source"]] for score in scores]
        published = Table("Published figures, not scored here", ["System", "F1", "Source"], rows)
        yield markdown.block(published, 3)
    if section.curves:
        yield from (markdown.block(table, 3) for table in curve_tables(section))


class KeptOutlines:
    """A board's outlines, grouped as the store's files are: by the start of the test set's hash.

    Make it before reading the runs, so that one which is stored meanwhile counts as a change.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        own, bundled = _grouped(store.files()), _grouped(bundled_store().files())
        self.states = {group: code_hash() + _state([*own[group], *bundled[group]]) for group in own}
        """For each group, a hash that changes with its runs, its baselines or our code."""

    def current(self, files: OwnedFiles) -> list[Outline]:
        """Every outline: as it was kept, or else made anew and kept."""
        states, kept = self._read()
        pictures = set(files.names(PLOTS))
        stale = {
            group
            for group in {*self.states, *kept}
            if states.get(group) != self.states.get(group)
            or not all(pictures.issuperset(outline.pictures) for outline in kept[group])
        }
        while True:  # Tables of one title supersede each other, so they are made together.
            sections = load_board(self._store, test_hashes=stale)
            titles = {section.test_set.title for section in sections}
            titles |= {outline.test_set.title for group in stale for outline in kept.pop(group, ())}
            tied = {g for g in kept if titles & {outline.test_set.title for outline in kept[g]}}
            if not tied:
                break
            stale |= tied
        outlines = [outline_with_page(section, files) for section in sections]
        outlines += [outline for group in kept.values() for outline in group]
        if stale:
            self.keep(outlines)
        return sorted(
            outlines, key=lambda outline: (outline.test_set.title.casefold(), -outline.stored_at)
        )

    def keep(self, outlines: Sequence[Outline]) -> None:
        groups = {
            group: [
                outline.as_json() for outline in outlines if outline.test_set.hash.startswith(group)
            ]
            for group in self.states
        }
        content = json.dumps({"states": self.states, "outlines": groups})
        write_atomically(self._store.root / _FILE, content.encode())

    def _read(self) -> tuple[Mapping[str, str], dict[str, list[Outline]]]:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            values = json.loads((self._store.root / _FILE).read_bytes())
            groups = values["outlines"].items()
            kept = {
                g: [Outline.from_json(outline, self._store) for outline in outlines]
                for g, outlines in groups
            }
            return {group: values["states"][group] for group in kept}, kept
        return {}, {}


def _grouped(runs: Iterable[Path]) -> defaultdict[str, list[Path]]:
    groups = defaultdict(list)
    for path in runs:
        groups[path.name.partition("-")[0]].append(path)
    return groups


def _state(paths: Iterable[Path]) -> str:
    return digest(sorted((path.name, path.stat().st_mtime_ns) for path in paths))
