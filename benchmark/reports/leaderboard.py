"""The board's Markdown pages: a single one, or an overview and one for each family of corpora."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmark.corpus.types import digest
from benchmark.reports import markdown, overview, plots, zero_shot
from benchmark.reports.corpora import family_of
from benchmark.reports.parts import PLOTS, KeptParts, Part
from benchmark.reports.summaries import OTHERS, Family, families
from benchmark.store.files import OwnedFiles, owned_files
from benchmark.store.results import Store

PAGE = "LEADERBOARD.md"
_FAMILY_PAGES = "families/"

_INTRODUCTION = """Written by `bench`. Scores are exact-match micro precision (P), recall (R) and \
F1 on test, in percent, as mean ± SD over seeds. Type columns hold F1. The 95% interval covers the \
choice of test sentences and, with more than one seed, the seeds. Train s is the seconds of \
feature extraction and fitting in one run; after a + come those of the helpers that all runs \
share, such as the POS tagger and transfer. Encoding text with a pretrained encoder is not in it."""
_SHORT_INTRODUCTION = """Written by `bench`. Scores are exact-match micro F1 on test, in percent, \
as means over seeds. The 95% interval of a mean covers the choice of test sentences and the seeds, \
on these datasets."""


def refresh_board(store: Store) -> Path:
    """Rewrite the board, unless neither its records nor the code that draws it have changed."""
    with owned_files(store.root) as files:
        kept = KeptParts(store)
        state = digest(kept.states)
        return files.keep_if_current(PAGE, state) or write_board(files, kept.current(files), state)


def write_board(files: OwnedFiles, parts: Sequence[Part], made_from: str = "") -> Path:
    """Write every page, and remove those and the plots that no longer belong to the board."""
    outlines = [part.outline for part in parts if part.outline]
    found, pages = families(outlines), _Pages(files)
    matrices = list(pages.zero_shot(zero_shot.matrices_of(outlines)))
    if not parts:
        blocks = ["No runs yet."]
    elif all(family.name == OTHERS for family in found):
        blocks = [_INTRODUCTION, *_summaries(found), *matrices, *pages.tables(parts, files.root)]
    else:
        blocks = [
            _SHORT_INTRODUCTION,
            *pages.overview(found),
            *pages.links(found, parts),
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

    def tables(self, parts: Iterable[Part], page_folder: Path) -> Iterator[str]:
        for part in parts:
            yield part.text
            for name in part.pictures:
                picture = self._files.root / name
                yield self._image(plots.CURVES_DESCRIPTION, picture, page_folder)

    def zero_shot(self, matrices: Iterable[zero_shot.Matrix]) -> Iterator[str]:
        for matrix in matrices:
            yield markdown.block(matrix.table(), 2)
            yield self._image("Heat map", plots.write_heat_map(self._files, PLOTS, "png", matrix))

    def overview(self, found: Sequence[Family]) -> Iterator[str]:
        if family := overview.fullest(found):
            yield markdown.block(overview.full_table(family), 2)
            if picture := overview.write_time_plot(self._files, f"{PLOTS}f1-by-time.png", family):
                yield self._image(overview.FIGURE_DESCRIPTION, picture)

    def links(self, found: Sequence[Family], parts: Sequence[Part]) -> Iterator[str]:
        """Write a page for each family, and list them."""
        root, named = self._files.root, [family.name for family in found if family.name != OTHERS]
        by_family = defaultdict(list)
        for part in parts:
            family = family_of(part.test_set)
            by_family[family if family in named else OTHERS].append(part)
        lines = []
        for name in filter(by_family.__contains__, [*named, OTHERS]):
            title, own = name or "Other datasets", by_family[name]
            blocks = [markdown.heading(1, title), _INTRODUCTION]
            blocks += _summaries(family for family in found if family.name == name)
            blocks += self.tables(own, root / _FAMILY_PAGES)
            stem = plots.file_stem(name) if name else "other_datasets"
            page = self.write(f"{_FAMILY_PAGES}{stem}.md", blocks)
            datasets = dict.fromkeys(part.test_set.dataset.removeprefix(f"{name}:") for part in own)
            lines.append(
                f"- {markdown.link(title, page, root)}: {markdown.text(', '.join(datasets))}"
            )
        yield markdown.heading(2, "Every table")
        yield "Each page has all systems, their scores by type, their curves and their commands."
        yield "\n".join(lines)
