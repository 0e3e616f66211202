"""A sheet of a workbook as a grid of text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.formats.grid import Grid, Probe, Row, table_grid
from benchmark.corpus.formats.text import file_name
from benchmark.problems import BenchError, unknown

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def sheet_grid(path: Path, sheet: str | None, probe: Probe) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if path.stat().st_size > limits.WORKBOOK_BYTES:
            raise limits.large_file(path, limits.WORKBOOK_BYTES, "bytes for a workbook")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            if sheet is not None and sheet not in workbook.sheet_names:
                raise unknown(f"--sheet of {path}", sheet, workbook.sheet_names)
            names = workbook.sheet_names if sheet is None else [sheet]
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, OSError) as error:
        raise BenchError(f"Cannot read the workbook {path}: {error}.") from None
    filled = [found for found in sheets if found.height]
    if not filled:
        raise BenchError(f"{path} holds no sentences.")
    if len(filled) > 1:
        listed = ", ".join(found.name for found in filled)
        raise BenchError(f"{path} has the sheets {listed}. Choose one with --sheet.")
    cells = filled[0].to_python(skip_empty_area=False)
    converted: dict[int, dict[int, object]] = {}

    def rows() -> Iterator[Row]:
        for line, row in enumerate(cells, 1):
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    converted.setdefault(column, {})[line] = cell
            yield list(map(_shown, row))

    grid = table_grid(file_name(path), rows(), range(1, len(cells) + 1), probe)
    grid.sheet, grid.converted = filled[0].name, converted
    return grid


def _shown(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
