"""CSV in which users' text stays text, also for a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from benchmark.reports.render.tables import visible


def _inert(cell: object) -> object:
    """The cell without control characters, and quoted if a spreadsheet would run it."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(tuple("=+-@"))
    return f"'{visible(cell)}" if is_formula else visible(cell)


def text(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(map(_inert, row) for row in rows)
    return written.getvalue()
