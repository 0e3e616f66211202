"""The Markdown leaderboard."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.corpus.types import digest
from benchmark.reports import markdown, plots, rankings, zero_shot
from benchmark.reports.board import Section, bundled_store, load_board
from benchmark.reports.curves import curve_tables
from benchmark.reports.summaries import summaries
from benchmark.reports.tables import Code, Table, percent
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
    blocks += [markdown.block(table, 2) for table in summaries(sections)]
    for matrix in zero_shot.matrices(sections):
        picture = plots.write_heat_map(files, _PLOTS, "png", matrix)
        blocks.append(markdown.block(matrix.table(), 2))
        blocks.append(markdown.image("Heat map", picture, files.root))
    for section in sections:
        blocks += _section(section, files)
    page = files.write(PAGE, "\n\n".join(blocks) + "\n", made_from)
    files.remove_others(_PLOTS)
    return page


def _section(section: Section, files: OwnedFiles) -> Iterator[str]:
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
        picture = plots.write_section_curves(files, _PLOTS, "png", section, section.curves)
        yield markdown.image(plots.CURVES_DESCRIPTION, picture, files.root)
