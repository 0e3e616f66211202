"""A sheet of a workbook (xlsx, xls, ods) as cells of text."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmark.corpus import limits
from benchmark.corpus.reading.cells import Cells, table_cells
from benchmark.corpus.reading.files import InputFile
from benchmark.corpus.types import Note
from benchmark.problems import BenchError, unknown


def claims(file: InputFile) -> bool:
    return file.suffix in {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read(file: InputFile, advice: str = "Choose one with --sheet.") -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    path, sheet = file.path, file.options.sheet
    try:
        if path.stat().st_size > limits.WORKBOOK_BYTES:
            raise limits.passed(path, "the file", limits.WORKBOOK_BYTES, "bytes for a workbook")
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            if sheet is not None and sheet not in workbook.sheet_names:
                raise unknown(f"--sheet of {path}", sheet, workbook.sheet_names)
            names = workbook.sheet_names if sheet is None else [sheet]
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            shown = {
                found.name
                for found in workbook.sheets_metadata
                if found.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, OSError) as error:
        raise BenchError(f"Cannot read the workbook {path}: {error}.") from None
    filled = [found for found in sheets if found.height]
    if not filled:
        raise BenchError(f"{path} holds no sentences.")
    if visible := [found for found in filled if found.name in shown]:
        if hidden := ", ".join(found.name for found in filled if found.name not in shown):
            file.notes.append(Note("hidden-sheet", file.name, f"hidden and left out: {hidden}"))
        filled = visible
    if len(filled) > 1:
        listed = ", ".join(found.name for found in filled)
        raise BenchError(f"{path} has the sheets {listed}. {advice}")
    cells = filled[0].to_python(skip_empty_area=False)
    converted: dict[int, dict[int, object]] = {}

    def rows() -> Iterator[Sequence[str]]:
        for line, row in enumerate(cells, 1):
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    converted.setdefault(column, {})[line] = cell
            yield list(map(_shown, row))

    lines = range(1, len(cells) + 1)
    empty = Cells(file.name, "table", [], [], lines, filled[0].name, converted, file.notes)
    return table_cells(rows(), empty)


def _shown(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
