"""A suite in a few lines: each system's mean, its means by script, and where it is behind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmark.evaluation.significance import mean_interval
from benchmark.reports.pages.curves import write_panels
from benchmark.reports.pages.rankings import DEV_NOTE, STOPPED_NOTE
from benchmark.reports.pages.summaries import Family
from benchmark.reports.render.figures import Curve, Point
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Strong, Table, interval, percent
from benchmark.reports.rows.lineups import notes_of_uses
from benchmark.reports.rows.means import RowOutline, doubts, why_no_mean
from benchmark.reports.rows.suites import Group, main_groups, part_notes, script_groups
from benchmark.store.files import OwnedFiles
from benchmark.store.records import TestSet

SUITE_DESCRIPTION = "Mean F1 by the number of labelled sentences"

Rivals = Mapping[TestSet, Mapping[str, float]]
"""The F1 of every system that a dataset has, by name."""

_WEAKEST_SHOWN = 5


@dataclass(frozen=True)
class SuiteMean:
    """A system at one amount of train, with its row on each dataset."""

    system: str
    rows: Sequence[RowOutline]

    @property
    def sentences(self) -> int:
        return round(fmean(row.sentences or 0 for row in self.rows))

    @property
    def seeds(self) -> int:
        return min(len(row.spread.by_seed) for row in self.rows)

    def f1(self, group: Group) -> float:
        return fmean(row.spread.f1 for row in group.among(self.rows))

    def interval(self, group: Group) -> tuple[float, float] | None:
        return mean_interval([row.spread for row in group.among(self.rows)])


def _shared_points(curves: Sequence[Sequence[RowOutline]]) -> Iterator[list[RowOutline]]:
    """The points that every dataset's curve has: by number of sentences, or else by share."""
    for point in curves[0]:
        for amount in ("sentences", "fraction"):
            wanted = getattr(point, amount)
            found = [[one for one in curve if getattr(one, amount) == wanted] for curve in curves]
            if all(found):
                yield [alike[-1] for alike in found]
                break


class Suite:
    """The means of the systems that ran on all the datasets of a suite that `family` has."""

    def __init__(self, family: Family, split: str = "test", rivals: Rivals | None = None) -> None:
        self.family, self.split, members = family, split, family.members
        self.about = next(one.suite for one in members if one.suite)
        self.scripts = script_groups([one.script for one in members])
        self.whole, *self.halves = main_groups(self.scripts, len(members))
        self._rivals = rivals or {
            one.test_set: {name: row.spread.f1 for name, row in one.rows.items()} for one in members
        }
        self._left_out: list[str] = []
        curves = {name for one in members for name in one.points}
        found = filter(None, map(self._curve, sorted(curves)))
        self.curves = sorted(found, key=lambda curve: -curve[-1].f1(self.whole))
        """Each system's means, from its fewest sentences up. The best system is first."""
        self.means = [curve[-1] for curve in self.curves]

    def _curve(self, name: str) -> list[SuiteMean]:
        members = self.family.members
        curves = [one.points[name] for one in members if name in one.points]
        if len(curves) < len(members):
            reason = f"{name} ran on {len(curves)} of the {len(members)} datasets."
        elif not (points := list(_shared_points(curves))):
            reason = f"{name} has no amount of train on every dataset."
        elif not (
            reason := why_no_mean(name, dict(zip(members, points[-1], strict=True)), self.split)
            or ""
        ):
            return [SuiteMean(name, rows) for rows in points]
        self._left_out.append(f"No mean: {reason}")
        return []

    @property
    def title(self) -> str:
        count, whole = len(self.family.members), self.about["datasets"]
        extent = f"{count} datasets" if count >= whole else f"{count} of {whole} datasets"
        return f"{self.family.name}, {extent}" + (", on dev" if self.split == "dev" else "")

    @property
    def notes(self) -> list[str]:
        members = self.family.members
        notes = [f"{self.about['description'].removesuffix('.')}."]
        notes += [*part_notes([self.about] * len(members)), *self._left_out]
        systems = {mean.system: [row.setup.system for row in mean.rows] for mean in self.means}
        if self.split == "dev":
            stops = any(specs[0].stops_on_dev for specs in systems.values())
            notes += [DEV_NOTE, STOPPED_NOTE] if stops else [DEV_NOTE]
        notes += [doubt for name, specs in systems.items() for doubt in doubts(name, specs)]
        if bundled := [m.system for m in self.means if any(row.bundled for row in m.rows)]:
            notes.append(f"Bundled baselines: {'; '.join(bundled)}.")
        uses = [(mean.system, [row.uses for row in mean.rows]) for mean in self.means]
        return [*notes, *self.family.data_notes, *notes_of_uses(self.family.columns, uses)]

    def weakest(self, mean: SuiteMean) -> list[dict[str, Any]]:
        """The datasets where it is furthest behind the best other system, or else its lowest."""
        found: list[dict[str, Any]] = []
        for outline, row in zip(self.family.members, mean.rows, strict=True):
            rivals = self._rivals.get(outline.test_set, {})
            best = max(sorted(rivals.keys() - {mean.system}), key=rivals.__getitem__, default=None)
            gap = None if best is None else row.spread.f1 - rivals[best]
            own = {"dataset": outline.test_set.title, "f1": row.spread.f1}
            found.append({**own, "best_other": best, "difference": gap})
        if compared := [one for one in found if one["best_other"]]:
            return sorted(compared, key=lambda one: one["difference"])[:_WEAKEST_SHOWN]
        return sorted(found, key=lambda one: one["f1"])[:_WEAKEST_SHOWN]

    def as_dicts(self) -> Iterator[dict[str, Any]]:
        for mean in (mean for curve in self.curves for mean in curve):
            low, high = mean.interval(self.whole) or (None, None)
            yield {
                "suite": self.family.name,
                "description": self.about["description"],
                "datasets": len(mean.rows),
                "is_part": len(mean.rows) < self.about["datasets"],
                "split": self.split,
                "system": mean.system,
                "train_sentences": mean.sentences,
                "seeds": mean.seeds,
                "f1": mean.f1(self.whole),
                "f1_low": low,
                "f1_high": high,
                "by_script": {group.code: mean.f1(group) for group in self.scripts},
                "weakest": self.weakest(mean),
            }

    def headline(self) -> Table:
        """Each system at its largest amount of train."""
        rows = [
            [
                mean.system,
                Strong(percent(mean.f1(self.whole))),
                interval(mean.interval(self.whole)),
                *(percent(mean.f1(group), 1) for group in self.halves),
                str(mean.sentences),
                str(mean.seeds),
            ]
            for mean in self.means
        ]
        halves = (group.title for group in self.halves)
        header = ["System", "Mean F1", "95% interval", *halves, "Sentences", "Seeds"]
        return Table(self.title, header, rows, self.notes)

    def _by_script(self, means: Sequence[SuiteMean]) -> list[list[str]]:
        return [[g.title, *(percent(mean.f1(g), 1) for mean in means)] for g in self.scripts]

    def _curve_table(self, curve: Sequence[SuiteMean], notes: Sequence[str] = ()) -> Table:
        rows = [
            ["Mean F1", *(Strong(percent(mean.f1(self.whole))) for mean in curve)],
            ["95% interval", *(interval(mean.interval(self.whole)) for mean in curve)],
            *self._by_script(curve),
        ]
        title = f"{curve[0].system} on {self.title}, F1 by labelled sentences"
        return Table(title, ["Sentences", *(str(mean.sentences) for mean in curve)], rows, notes)

    def _details(self) -> Iterator[Table]:
        if len(self.scripts) > 1 and self.means:
            header = ["Script (datasets)", *(mean.system for mean in self.means)]
            yield Table("Mean F1 by script", header, self._by_script(self.means))
        by_kind = defaultdict(list)
        for mean in self.means:
            for index, one in enumerate(self.weakest(mean)):
                cells = ["" if index else mean.system, one["dataset"], percent(one["f1"], 1)]
                if other := one["best_other"]:
                    cells += [other, f"{100 * one['difference']:+.1f}"]
                by_kind[bool(other)].append(cells)
        header = ["System", "Dataset", "F1"]
        if behind := by_kind[True]:
            title = "Furthest behind, or least ahead"
            yield Table(title, [*header, "Best other system", "Difference"], behind)
        if lowest := by_kind[False]:
            yield Table("Lowest scores", header, lowest)

    def tables(self) -> list[Table]:
        """What a command prints: a table for each curve, or else the headline and its details."""
        if all(len(curve) == 1 for curve in self.curves):
            return [self.headline(), *self._details()]
        *first, last = self.curves
        return [*map(self._curve_table, first), self._curve_table(last, self.notes)]

    def every_table(self) -> list[Table]:
        curves = (self._curve_table(curve) for curve in self.curves if len(curve) > 1)
        return [self.headline(), *self._details(), *curves]

    def write_figure(self, files: OwnedFiles, folder: str, kind: str) -> Iterator[Path]:
        """There is none until there are two amounts of train, since drawing takes a second."""

        def line(curve: Sequence[SuiteMean], group: Group) -> Curve:
            points = [
                Point(mean.sentences, mean.f1(group), *mean.interval(group) or [mean.f1(group)] * 2)
                for mean in curve
            ]
            return Curve(curve[0].system, points)

        if len({mean.sentences for curve in self.curves for mean in curve}) > 1:
            groups = [self.whole, *self.halves]
            panels = {group.title: [line(one, group) for one in self.curves] for group in groups}
            name = f"{folder}suite-{file_stem(self.family.name)}.{kind}"
            axes = "Labelled sentences", "Mean F1 and its 95% interval"
            yield write_panels(files, name, self.title, panels, axes)
