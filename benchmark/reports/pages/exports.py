"""The board as a paper needs it: CSV, JSON, LaTeX, BibTeX, and curves as PDF and SVG."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import stdev
from typing import Any

from benchmark.reports.pages import rankings, zero_shot
from benchmark.reports.pages.curves import write_section_curves
from benchmark.reports.pages.suites import suites_of
from benchmark.reports.pages.summaries import families
from benchmark.reports.render import csv, latex
from benchmark.reports.render.tables import MEASURES
from benchmark.reports.rows.board import Row, Section, current
from benchmark.reports.rows.means import outlines_of
from benchmark.store.files import OwnedFiles

_FOLDER = "export/"


def board_rows(sections: Sequence[Section]) -> list[dict[str, Any]]:
    return [_row(section, row) for section in current(sections) for row in section.ranked]


def _row(section: Section, row: Row) -> dict[str, Any]:
    standing, f1 = section.standings[row.name], row.values("f1")
    low, high = standing.interval or (None, None)
    usage = rankings.mean_usage(row.runs)
    return {
        "dataset": section.title,
        "system": row.name,
        **{measure: row.mean(measure) for measure in MEASURES},
        "f1_sd": stdev(f1) if len(f1) > 1 else None,
        "f1_low": low,
        "f1_high": high,
        "ties_with_best": standing.ties_with_best,
        "dev_f1": row.dev_f1,
        "f1_novel": section.novel_f1(row),
        "test_in_train": section.test_in_train,
        "seeds": len(f1),
        "train_seconds": row.train_seconds,
        "uses": "; ".join(row.uses),
        "imported": row.spec.imported,
        "bundled": row.bundled,
        "remark": section.remark,
        "test_hash": section.test_set.hash,
        "command": row.spec.command,
        **{f"f1:{kind}": row.of_type(kind) for kind in section.types},
        **{f"{split}:{name}": mean for split in usage for name, mean in usage[split].items()},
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
            "dev_f1": record.score("dev").f1 if "dev" in record.scores else None,
            "train_tokens": record.train_tokens,
            "f1_novel": (record.novel or record.score()).f1,
            "test_in_train": record.test_in_train,
            "uses": "; ".join(row.uses),
        }
        for section in sections
        for row in section.current_curves
        for fraction in row.fractions
        for record in row.at(fraction)
    ]


def _citations(section: Section) -> Iterator[str]:
    """Of the dataset, and of the other corpora that its rows learnt from."""
    yield from section.about.get("citations", ())
    for row in [*section.ranked, *section.current_curves]:
        yield from row.spec.about.get("credits", ())


def _csv(rows: Sequence[Mapping[str, Any]]) -> str:
    header = list(dict.fromkeys(key for row in rows for key in row))
    return csv.text([header, *([row.get(key) for key in header] for row in rows)])


def write_exports(files: OwnedFiles, sections: Sequence[Section]) -> list[Path]:
    sections = current(sections)
    rows = board_rows(sections)
    citations = dict.fromkeys(citation for one in sections for citation in _citations(one))
    outlines = outlines_of(sections)
    suites = suites_of(families(outlines))
    tables = [suite.headline() for suite in suites if suite.family.means]
    tables += [rankings.for_a_paper(section) for section in sections if section.ranked]
    contents = {
        "leaderboard.csv": _csv(rows),
        "leaderboard.json": json.dumps({"rows": rows}, indent=1, ensure_ascii=False) + "\n",
        "leaderboard.tex": latex.document(tables),
        "datasets.bib": "".join(f"{citation}\n\n" for citation in citations),
    }
    if points := _curve_points(sections):
        contents["curves.csv"] = _csv(points)
    paths = [files.write(_FOLDER + name, content) for name, content in contents.items()]
    matrices = list(zero_shot.matrices(outlines))
    for kind in ("pdf", "svg"):
        for section in sections:
            paths += write_section_curves(files, _FOLDER, kind, section, section.current_curves)
        for suite in suites:
            paths += suite.write_figure(files, _FOLDER, kind)
        for matrix in matrices:
            paths.append(zero_shot.write_heat_map(files, _FOLDER, kind, matrix))
    files.remove_others(_FOLDER)
    return paths
