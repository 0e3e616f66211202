"""The board as a paper needs it: CSV, JSON, LaTeX, BibTeX, and curves as PDF and SVG."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import stdev
from typing import Any

from benchmark.reports import latex, plots, rankings, zero_shot
from benchmark.reports.board import Row, Section, current
from benchmark.reports.tables import MEASURES
from benchmark.reports.usage import usage_columns
from benchmark.store.files import OwnedFiles

_FOLDER = "export/"


def board_rows(sections: Sequence[Section]) -> list[dict[str, Any]]:
    return [_row(section, row) for section in current(sections) for row in section.ranked]


def _row(section: Section, row: Row) -> dict[str, Any]:
    standing, f1 = section.standings[row.name], row.values("f1")
    low, high = standing.interval or (None, None)
    return {
        "dataset": section.title,
        "system": row.name,
        **{measure: row.mean(measure) for measure in MEASURES},
        "f1_sd": stdev(f1) if len(f1) > 1 else None,
        "f1_low": low,
        "f1_high": high,
        "ties_with_best": standing.ties_with_best,
        "f1_novel": section.novel_f1(row),
        "seeds": len(f1),
        "train_seconds": row.train_seconds,
        "uses": "; ".join(row.spec.resources),
        "imported": row.spec.imported,
        "bundled": row.bundled,
        "remark": section.remark,
        "test_hash": section.test_set.hash,
        "command": row.spec.command,
        **{f"f1:{kind}": row.of_type(kind) for kind in section.types},
        **usage_columns(row.runs),
    }


def _curve_points(sections: Sequence[Section]) -> list[dict[str, Any]]:
    return [
        {
            "dataset": section.title,
            "system": row.name,
            "fraction": fraction,
            "seed": record.spec.seed,
            "train_sentences": record.train_sentences,
            **record.score().as_dict(),
        }
        for section in sections
        for row in section.current_curves
        for fraction in row.fractions
        for record in row.at(fraction)
    ]


def _csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    def inert(cell: Any) -> Any:
        """The cell, quoted if a spreadsheet would run it as a formula."""
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: inert(cell) for key, cell in row.items()} for row in rows)
    return text.getvalue().encode()


def write_exports(files: OwnedFiles, sections: Sequence[Section]) -> list[Path]:
    sections = current(sections)
    rows = board_rows(sections)
    citations = dict.fromkeys(c for section in sections for c in section.about.get("citations", ()))
    contents: dict[str, str | bytes] = {
        "leaderboard.csv": _csv(rows),
        "leaderboard.json": json.dumps({"rows": rows}, indent=1, ensure_ascii=False) + "\n",
        "leaderboard.tex": latex.document(rankings.for_a_paper(s) for s in sections if s.ranked),
        "datasets.bib": "".join(f"{citation}\n\n" for citation in citations),
    }
    if points := _curve_points(sections):
        contents["curves.csv"] = _csv(points)
    paths = [files.write(_FOLDER + name, content) for name, content in contents.items()]
    for kind in ("pdf", "svg"):
        for section in sections:
            if curves := section.current_curves:
                paths.append(plots.write_section_curves(files, _FOLDER, kind, section, curves))
        for matrix in zero_shot.matrices(sections):
            paths.append(plots.write_heat_map(files, _FOLDER, kind, matrix))
    files.remove_others(_FOLDER)
    return paths
