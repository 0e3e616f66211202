"""The Markdown leaderboard."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.corpus.types import digest
from benchmark.reports import markdown, plots, views
from benchmark.reports.board import Row, Section, bundled_store, load_board
from benchmark.store.files import OwnedFiles, owned_files
from benchmark.store.results import Store

PAGE = "LEADERBOARD.md"
_PLOTS = "plots/"

_INTRODUCTION = """Written by `bench`. Scores are exact-match micro precision (P), recall (R) and \
F1 on test, in percent, as mean ± SD over seeds. Type columns hold F1. The 95% interval covers the \
choice of test sentences and, with more than one seed, the seeds. Train s is the seconds of \
feature extraction and fitting in one run; after a + come those of the POS tagger and transfer, \
which all runs share."""


def refresh_board(store: Store) -> Path:
    """Rewrite the board, unless neither its records nor the code that draws it have changed."""
    with owned_files(store.root) as files:
        inputs = [*store.files(), *bundled_store().files()]
        inputs += sorted(Path(__file__).parent.glob("*.py"))
        state = digest([(path.name, path.stat().st_mtime_ns) for path in inputs])
        return files.keep_if_current(PAGE, state) or write_board(files, load_board(store), state)


def write_board(files: OwnedFiles, sections: Sequence[Section], made_from: str = "") -> Path:
    blocks = ["# Leaderboard", _INTRODUCTION if sections else "No runs yet."]
    blocks += [markdown.block(table, 2) for table in views.summaries(sections)]
    for matrix in views.zero_shot(sections):
        name = f"{_PLOTS}zero-shot-{plots.file_stem(matrix.system)}.png"
        picture = plots.write_heat_map(files, name, matrix)
        blocks += [
            markdown.block(matrix.table(), 2),
            markdown.image("Heat map", picture, files.root),
        ]
    for section in sections:
        blocks += _section(section, files)
    page = files.write(PAGE, "\n\n".join(blocks) + "\n", made_from)
    files.remove_others(_PLOTS)
    return page


def write_section_curves(
    files: OwnedFiles, section: Section, curves: Sequence[Row], folder: str, kind: str
) -> Path:
    name = f"{folder}curve-{plots.file_stem(section.title)}.{kind}"
    lines = list(map(plots.Line.of, curves))
    return plots.write_curves(files, name, section.title, lines, section.about.get("remark", ""))


def _section(section: Section, files: OwnedFiles) -> Iterator[str]:
    about = section.about
    facts = [
        views.SUPERSEDED_NOTE if section.superseded else None,
        about.get("remark"),
        f"Test set {section.test_set.hash[:8]}: {about.get('test_sentences')} sentences.",
        about.get("licence") and f"Licence of the data: {about['licence']}.",
    ]
    yield markdown.heading(2, section.title)
    yield markdown.text(" ".join(filter(None, facts)))
    if section.ranked:
        yield markdown.grid(views.ranking(section))
        commands = views.commands(section)
        yield markdown.folded(commands.title, markdown.grid(commands))
    if (published := views.published(section)).rows:
        yield markdown.block(published, 3)
    if section.curves:
        yield markdown.block(views.curve(section), 3)
        picture = write_section_curves(files, section, section.curves, _PLOTS, "png")
        yield markdown.image("Precision, recall and F1 by share of train", picture, files.root)
