"""What a large board opens with: one table without gaps, and F1 against training time."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmark.reports.plots import write_figure
from benchmark.reports.styles import styles_of
from benchmark.reports.summaries import OTHERS, Family
from benchmark.reports.tables import MISSING, Table, percent, seconds
from benchmark.reports.time_plot import Timed, draw_times
from benchmark.store.files import OwnedFiles

FIGURE_DESCRIPTION = "Mean F1 against training time"

_MOST_IN_THE_FIGURE = 11
_USES_NOTE = (
    "Rows may use more than their train split, such as other languages' labels or neighbouring "
    "sentences. The family's page says what each one used."
)
_TIME_NOTE = (
    "Train s is the mean time for one dataset: the seconds of feature extraction and fitting in "
    "one run, and after a + those of the helpers that all its runs share, such as the POS tagger "
    "and transfer. The time that a pretrained encoder takes to encode the text is not in it."
)


def fullest(families: Sequence[Family]) -> Family | None:
    """The named family whose complete rows hold the most scores, if any has such rows."""
    named = (f for f in families if f.name != OTHERS and len(f.members) > 1 and f.means)
    return max(named, key=lambda family: len(family.means) * len(family.members), default=None)


def _published(family: Family) -> dict[tuple[str, str], list[float]]:
    """F1 on each dataset, by system and source, of those that were published for all of them."""
    found = defaultdict(list)
    for table in family.members:
        for name, f1 in {(s["system"], s["source"]): s["f1"] for s in table.published}.items():
            found[name].append(f1)
    complete = (item for item in found.items() if len(item[1]) == len(family.members))
    return dict(sorted(complete, key=lambda item: -fmean(item[1])))


def _times(family: Family, system: str) -> tuple[float | None, float]:
    """The mean seconds of one run, if all are known, and those of its helpers."""
    entries = family.entries(system)
    own = [entry.train_seconds for entry in entries if entry.train_seconds is not None]
    return fmean(own) if len(own) == len(entries) else None, fmean(
        e.helper_seconds for e in entries
    )


def full_table(family: Family) -> Table:
    rows = [[name, *family.cells(name), seconds(*_times(family, name))] for name in family.means]
    rows = [["" if cell == MISSING else cell for cell in row] for row in rows]
    notes = [*family.notes, _USES_NOTE, _TIME_NOTE]
    if bundled := [n for n in family.means if any(entry.bundled for entry in family.entries(n))]:
        notes.append(f"Bundled baselines, timed on another machine: {'; '.join(bundled)}.")
    published = _published(family)
    for (system, _), f1 in published.items():
        cells = (percent(value, 1) for value in f1)
        rows.append([f"{system} (published)", *cells, percent(fmean(f1)), "", ""])
    if sources := "; ".join(dict.fromkeys(source for _, source in published)):
        notes.append(f"Published rows were not scored or timed here. They are from {sources}.")
    return Table(family.title, [*family.header, "Train s"], rows, notes)


def write_time_plot(files: OwnedFiles, name: str, family: Family) -> Path | None:
    """None if no complete row was timed."""
    times = {system: _times(family, system) for system in family.means}
    timed = [Timed(s, family.means[s], own, helpers) for s, (own, helpers) in times.items() if own]
    if not timed:
        return None
    title = f"{family.name}, {len(family.members)} datasets"
    if len(timed) > _MOST_IN_THE_FIGURE:
        timed = timed[:_MOST_IN_THE_FIGURE]
        title += f": the best {len(timed)} systems"
    published = [(system, fmean(f1)) for (system, _), f1 in _published(family).items()]
    styles = styles_of(files.root, [one.system for one in timed])
    data = title, timed, styles, published
    return write_figure(files, name, data, partial(draw_times, *data))
