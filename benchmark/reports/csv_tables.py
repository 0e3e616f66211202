"""CSV in which users' text stays text, also for a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def _inert(cell: object) -> object:
    """The cell, quoted if a spreadsheet would run it as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if is_formula else cell


def text(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(map(_inert, row) for row in rows)
    return written.getvalue()
