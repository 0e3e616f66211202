"""Text with a row on each line: CoNLL, CoNLL-U, TSV and CSV."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence

from benchmark.corpus import limits
from benchmark.corpus.reading.cells import Cells, gather, table_cells, trimmed
from benchmark.corpus.reading.files import InputFile
from benchmark.problems import BenchError

_SPACES = re.compile(r"[ \t]+")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


def claims(file: InputFile) -> bool:
    return not file.path.is_dir()


def first_lines(file: InputFile) -> list[str]:
    """Enough lines to tell how a file is laid out, without empty ones and comments."""
    lines = [line for line in file.head.split("\n", 200)[:200] if line.strip()]
    return [line for line in lines if not line.startswith("# ")] or lines


def _find_separator(file: InputFile) -> str:
    """A tab, a space, or the delimiter of a CSV file."""
    lines = first_lines(file)

    def share(separator: str) -> float:
        return sum(separator in line.rstrip(" \t") for line in lines) / max(len(lines), 1)

    delimiter = max(";,|", key=share)
    is_csv = file.suffix == ".csv"
    if share("\t") >= 0.5:
        return "\t"
    if share(delimiter) >= 0.5 if is_csv else share(delimiter) > max(0.8, share(" ")):
        return delimiter
    # Where O is left blank, few lines have a tab.
    return "\t" if share("\t") and share(" ") < 0.5 else " "


def split_line(line: str, separator: str) -> Sequence[str]:
    if separator == "\t" and "\t" in line:
        cells = line.split("\t")
        if " " in line:
            cells = [cell.strip(" ") or cell for cell in cells]
        return cells if cells[-1].strip() else trimmed(cells)
    cells = line.split(" ")
    if "" not in cells and "\t" not in line and not line.isspace():
        return cells
    if not line.strip():
        return []
    cells = _SPACES.split(line.strip(" \t"))
    if len(cells) == 1 and line[0] in " \t":
        # A lone tag: one space before it follows an empty token, and two a token that is a space.
        return [" " if line.startswith("  ") else "", *cells]
    return cells


def _split_label_studio(line: str, separator: str) -> Sequence[str]:
    """Its CoNLL export keeps the spaces in a label: `Adé -X- _ B-Given name`."""
    row = split_line(line, separator)
    return [*row[:3], " ".join(row[3:])] if row[1:3] == ["-X-", "_"] and row[4:] else row


def read(file: InputFile) -> Cells:
    split = _split_label_studio if " -X- _ " in file.head else split_line
    return read_table(file, _find_separator(file), split)


def read_table(
    file: InputFile, separator: str, split: Callable[[str, str], Sequence[str]]
) -> Cells:
    """`split` cuts a line at tabs or spaces. Any other separator makes the file CSV."""
    name = file.name
    if separator not in " \t":
        lines: list[int] = []
        empty = Cells(name, "table", [], [], lines, notes=file.notes)
        return table_cells(_csv_rows(file, separator, lines), empty)

    def make(distinct: list[str], order: Sequence[int]) -> Cells:
        rows = [split(line, separator) for line in distinct]
        lines = range(1, len(order) + 1)
        if separator == " ":
            return Cells(name, "spaces", rows, order, lines, notes=file.notes)
        quoting = [row for row, line in zip(rows, distinct, strict=True) if '"' in line]
        if _quoted_by_spreadsheet(quoting):
            rows = [trimmed(list(map(_unquote, row))) for row in rows]
        return Cells(name, "tabs", rows, order, lines, notes=file.notes)

    return gather(name, file.batches(), make, lambda line: not line.strip())


def _quoted_by_spreadsheet(rows: Sequence[Sequence[str]]) -> bool:
    """In most tab-separated corpora a quotation mark is only a token, or part of one."""
    cells = [cell for row in rows for cell in row if '"' in cell]
    if not all(map(_QUOTED_CELL.fullmatch, cells)):
        return False
    return any(row[-1][0] == '"' for row in rows if row) or any(
        '"' in cell[1:-1] or "," in cell for cell in cells
    )


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def _csv_rows(file: InputFile, delimiter: str, lines: list[int]) -> Iterator[Sequence[str]]:
    """Rows, while `lines` is filled with the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    source = (line + "\n" for line in file.lines())
    reader = csv.reader(source, delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            lines.append(line)
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BenchError(
            f"{file.name}:{line}: not valid CSV ({error}). "
            'A token that is a quotation mark is """".'
        ) from None
