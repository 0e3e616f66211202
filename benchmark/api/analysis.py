"""`compare` and `errors`. Both read the store and train nothing."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.comparison import Comparison
from benchmark.api.finder import Finder
from benchmark.api.report import Report
from benchmark.api.requirements import require_different_corpora, require_points
from benchmark.api.scored_text import scored_text
from benchmark.api.selection import DatasetName, DatasetNames, Fraction, Split, SystemName
from benchmark.evaluation import mistakes
from benchmark.evaluation.scores import counted
from benchmark.evaluation.significance import DEFAULT_RESAMPLES, resample
from benchmark.experiments.planning.fractions import parse_fraction
from benchmark.options import DEFAULT_OUT, Options, Out, TableOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.reports import analyses, error_page
from benchmark.reports.board import Row
from benchmark.reports.lineups import Lineup, caveats, title_of, too_few
from benchmark.reports.plots import file_stem
from benchmark.reports.tables import Block
from benchmark.store.files import owned_files
from benchmark.store.records import Predictions
from benchmark.store.results import Store

Resamples = Annotated[
    int | None, Option("Of the test sentences. Default: 2000.", "N", limits=(100, 10**6))
]

_PAGES = "errors/"


@command
def compare(
    a: SystemName,
    b: SystemName,
    dataset: DatasetNames,
    *,
    split: Split = "test",
    fraction: Fraction = "1",
    resamples: Resamples = None,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Test whether A is really better than B, on one dataset or on average over several.

    Example: bench compare crf:CF+transfer crf --dataset masakhaner:all

    `SYSTEM@DATASET` is a system that ran on another dataset with the same test set.
    """
    store, share = Store(out), parse_fraction(fraction)
    with store.held():
        finder = Finder(store, dataset, Options(options), split)
        a, b = finder.name(a), finder.name(b)
        lineups = finder.lineups([a, b], lambda row: bool(row.at(share)), len(finder.sources) == 1)
        require_points(finder, lineups, [share])
        require_different_corpora(lineups)
        runs = [
            resample(
                [row.evaluations(share) for row in lineup.rows], resamples or DEFAULT_RESAMPLES
            )
            for lineup in lineups
        ]
        few = too_few(lineups)
    whole = Comparison.of(a, b, title_of(lineups), runs)
    notes = [*few, *_comparison_notes(lineups, share), *caveats(lineups, fraction=share)]
    if whole.p_value is None and not few:
        notes.insert(0, "The difference never varies, so it has no interval and no verdict.")
    if len(lineups) == 1:
        return replace(whole, notes=notes)
    pairs = zip(lineups, runs, strict=True)
    each = [Comparison.of(a, b, lineup.section.title, [pair]) for lineup, pair in pairs]
    return replace(whole, notes=notes, datasets=each)


def _comparison_notes(lineups: Sequence[Lineup], fraction: float) -> Iterator[str]:
    for lineup in lineups:
        where = f" on {lineup.section.title}" if len(lineups) > 1 else ""
        a, b = ({run.predictions_hash for run in row.at(fraction)} for row in lineup.rows)
        if a == b and lineup.rows[0].split == "test":
            yield f"Their predictions{where} are identical."
        for row in lineup.section.rows:
            if row.age == "newer" and row.spec.system in lineup.names and row not in lineup.rows:
                yield f"{row.name} is not compared{where}. To do so, give it and its --fraction."


class Errors(Report, dict[str, Any]):
    """`counts`, `confusion`, `by_familiarity`, `by_length`, `commonest`, `differences`, `page`."""

    rows: list[dict[str, Any]]
    """Every occurrence of every mistake of the first system."""

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def blocks(self) -> list[Block]:
        page = [f"Every mistake in its sentence: {self['page']}"] if self["page"] else []
        return [*analyses.error_blocks(self), *self["notes"], *page]


@command
def errors(
    system: SystemName,
    other: Annotated[str | None, Option("A system to set against it.", positional=True)] = None,
    *,
    dataset: DatasetName,
    split: Split = "test",
    seed: Annotated[int, Option("The run to analyse.", "N", limits=(0, 1000))] = 0,
    top: Annotated[int, Option("How many mistakes to list.", "N", limits=(1, 100_000))] = 10,
    out: Out = DEFAULT_OUT,
    **options: Unpack[TableOptions],
) -> Errors:
    """Analyse a system's mistakes, and write a page with each of them marked in its sentence.

    Example: bench errors crf --dataset yoruba --split dev
    """
    store = Store(out)
    with store.held():
        finder = Finder(store, dataset, Options(options), split)
        source, *others = finder.sources.values()
        if others:
            raise BenchError("--dataset names several datasets; this command takes one.")
        names = [finder.name(name) for name in [system, *filter(None, [other])]]
        (lineup,) = finder.lineups(names, superseded=True)
        require_points(finder, [lineup])
        section = lineup.section
        found = [_predictions(row, seed, section.test_set.strict) for row in lineup.rows]
    text, notes = scored_text(store, section, lineup.rows[0], source)
    result = Errors(system=names[0], dataset=section.title, split=split, seed=seed)
    result.update(remark=section.remark, notes=notes, page=None)
    result.update(mistakes.analyse(text, found[0].spans, found[0].unmatched or ()))
    if other:
        differences = mistakes.differences(text, found[0].spans, found[1].spans)
        result["differences"] = {"system": names[1], **differences}
    page = error_page.page(result, text, [predictions.spans for predictions in found])
    stem = "-".join([*map(file_stem, [section.title, *names]), split, f"seed{seed}"])
    if not store.root.exists() or os.access(store.root, os.W_OK):
        result["page"] = str(_write_page(store, f"{stem}.html", page))
    else:
        notes.append(f"No page was written, since {store.root} is read-only.")
    result.rows = list(_occurrences(result["commonest"]))
    for _, listed in analyses.mistake_lists(result):
        del listed[top:]
    return result


def _predictions(row: Row, seed: int, strict: bool) -> Predictions:
    runs = {run.spec.seed: run for run in row.runs}
    if seed not in runs and not row.spec.deterministic:
        raise BenchError(f"{row.name} has the seeds {', '.join(map(str, runs))}, not {seed}.")
    found = row.store.predictions(runs.get(seed) or runs[min(runs)]).get(row.split)
    if found is None:
        raise BenchError(f"The predictions of {row.name} are not bundled. Run: {row.spec.command}")
    return Predictions(counted(found.spans, strict), found.unmatched)


def _write_page(store: Store, name: str, page: str) -> Path:
    with owned_files(store.root) as files:
        if not files.is_foreign(ignore := f"{_PAGES}.gitignore"):
            files.write(
                ignore, "# These pages hold corpus text, which is not ours to publish.\n*\n"
            )
        return files.write(_PAGES + name, page)


def _occurrences(listed: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for mistake in listed:
        entities: dict[str, str | None] = {}
        for side in ("gold", "predicted"):
            entity = mistake[side] or {}
            entities |= {side: entity.get("text"), f"{side}_type": entity.get("type")}
        for found in mistake["occurrences"]:
            where = {key: found[key] for key in ("sentence", "place", "file", "line", "context")}
            yield {"kind": mistake["kind"], **entities, **where}
