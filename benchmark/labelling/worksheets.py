"""The files that people work in: where they go, and workbooks in which text stays text."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmark.options import DEFAULT_OUT
from benchmark.store.files import check_writable, owned_files

CellValue = str | int | float | None

# XML cannot hold these characters, so xlsx spells them _x0001_, and must escape that spelling too.
_SPELLED_OUT = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WRAPPED_WIDTH = 50
_LAST_ROW = 1 << 20


def names_a_file(out: str | Path | None) -> bool:
    return out is not None and bool(Path(out).suffix) and not Path(out).expanduser().is_dir()


def destination(out: str | Path | None, folder: str, name: str) -> Path:
    """`out` itself if that is a file's name. Otherwise `name` in it, or in a folder of results."""
    path = Path(out).expanduser() if out else Path(DEFAULT_OUT, folder)
    path = path if names_a_file(out) else path / name
    check_writable(path.parent)
    return path


def write_beside_edits(path: Path, content: bytes | str) -> Path:
    """A file that someone has changed stays, and this one gets another name. Returns that."""
    with owned_files(path.parent) as files:
        return files.write(path.name, content)


def workbook(
    title: str,
    widths: Mapping[str, int],
    rows: Iterable[Sequence[CellValue]],
    choices: Mapping[str, Sequence[str]] = {},
    wrap: bool = True,
) -> bytes:
    """One sheet. `widths` names its columns, and `choices` gives some a drop-down list."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for number, (name, width) in enumerate(widths.items(), 1):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = width
        if name in choices:
            listed, cells = f'"{",".join(choices[name])}"', f"{letter}2:{letter}{_LAST_ROW}"
            sheet.data_validations.append(DataValidation("list", listed, sqref=cells))

    def cell(value: CellValue, width: int = 0) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, _SPELLED_OUT.sub(lambda m: f"_x{ord(m[0]):04X}_", value))
        # Never a formula or a number, not even after it is edited.
        made.data_type, made.number_format = "s", "@"
        if wrap and width >= _WRAPPED_WIDTH:
            made.alignment = Alignment(wrap_text=True)
        return made

    header = list(map(cell, widths))
    for made in header:
        made.font = Font(bold=True)
    sheet.append(header)
    for row in rows:
        sheet.append(list(map(cell, row, widths.values())))
    written = io.BytesIO()
    book.save(written)
    return written.getvalue()
