"""The table of runs that were scored on dev alone."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from benchmark.reports.tables import MEASURES, MISSING, Table, mean_and_sd, percent
from benchmark.store.records import Record

_NOTE = "Test was not scored, and these runs are not on the board."
_STOPPED_NOTE = "A model that picks its epoch or weights on dev scores a little high there."


def dev_tables(records: Iterable[Record]) -> list[Table]:
    """One for each dataset."""
    grouped: defaultdict[str, defaultdict[tuple[str, float], list[Record]]]
    grouped = defaultdict(lambda: defaultdict(list))
    for record in records:
        spec = record.spec
        grouped[spec.test_set.title][spec.system, spec.fraction].append(record)
    header = ["System", "Train", "Sentences", *MEASURES.values(), "Seeds"]
    tables = []
    for title, points in grouped.items():
        runs = [run for point in points.values() for run in point]
        notes = [_NOTE, runs[0].spec.about.get("remark")]
        if any({"best_epoch", "member_weights"} & run.details.keys() for run in runs):
            notes.append(_STOPPED_NOTE)
        rows = [_row(point) for point in points.values()]
        tables.append(Table(f"{title}, on dev", header, rows, [*filter(None, notes)]))
    return tables


def _row(runs: list[Record]) -> list[str]:
    spec, scores = runs[0].spec, [run.score("dev") for run in runs]
    return [
        spec.system,
        f"{100 * spec.fraction:.3g}%",
        str(runs[0].train_sentences or MISSING),
        percent(fmean(score.precision for score in scores)),
        percent(fmean(score.recall for score in scores)),
        mean_and_sd([score.f1 for score in scores]),
        str(len(runs)),
    ]
