"""A suite in a few lines: each system's mean, its means by script, and where it is behind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmark.reports.pages.curves import write_panels
from benchmark.reports.pages.rankings import dev_notes
from benchmark.reports.pages.summaries import Family, Mean
from benchmark.reports.render.figures import Curve, Point
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Strong, Table, interval, listed, percent
from benchmark.reports.rows.lineups import (
    TOO_FEW_NOTE,
    Group,
    main_groups,
    notes_of_uses,
    part_notes,
    script_groups,
)
from benchmark.store.files import OwnedFiles
from benchmark.store.records import TestSet

SUITE_DESCRIPTION = "Mean F1 by the number of labelled sentences"

Rivals = Mapping[TestSet, Mapping[str, float]]
"""The F1 of every system that a dataset has, by name."""

_WEAKEST_SHOWN = 5


class Suite:
    """The tables and the figure of a family that is a suite."""

    def __init__(self, family: Family, rivals: Rivals | None = None) -> None:
        assert family.suite
        self.family, self.about, members = family, family.suite, family.members
        self.scripts = script_groups([one.script for one in members])
        self.whole, *self.halves = main_groups(self.scripts, len(members))
        self._rivals = rivals or {
            one.test_set: {name: row.spread.f1 for name, row in one.rows.items()} for one in members
        }

    @property
    def title(self) -> str:
        count, whole = len(self.family.members), self.about["datasets"]
        extent = f"{count} datasets" if count >= whole else f"{count} of {whole} datasets"
        return f"{self.family.name}, {extent}" + (", on dev" if self.family.split == "dev" else "")

    @property
    def notes(self) -> Iterator[str]:
        family, count = self.family, len(self.family.members)
        yield f"{self.about['description'].removesuffix('.')}."
        yield from part_notes([self.about] * count)
        for name, found in family.incomplete.items():
            if found < count:
                yield f"No mean: {name} ran on {found} of the {count} datasets."
            else:
                yield f"No mean: {name} has no amount of train on every dataset."
        if family.split == "dev":
            yield from dev_notes(mean.rows[0].setup for mean in family.means)
        if family.means:
            pairs = zip(family.columns, family.means[0].rows, strict=True)
            if few := [title for title, row in pairs if not row.spread.enough_sentences]:
                yield f"{listed(few)}, each alone: {TOO_FEW_NOTE}"
        if bundled := [mean.system for mean in family.means if mean.bundled]:
            yield f"Bundled baselines: {'; '.join(bundled)}."
        yield from family.notes
        uses = [(mean.system, [row.uses for row in mean.rows]) for mean in family.means]
        yield from notes_of_uses(family.columns, uses)

    def weakest(self, mean: Mean) -> list[dict[str, Any]]:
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
        for mean in (mean for curve in self.family.curves for mean in curve):
            low, high = mean.interval or (None, None)
            yield {
                "suite": self.family.name,
                "description": self.about["description"],
                "datasets": len(mean.rows),
                "is_part": len(mean.rows) < self.about["datasets"],
                "split": self.family.split,
                "system": mean.system,
                "train_sentences": mean.sentences,
                "seeds": mean.seeds,
                "f1": mean.f1,
                "f1_low": low,
                "f1_high": high,
                "by_script": {group.code: mean.within(group).f1 for group in self.scripts},
                "weakest": self.weakest(mean),
            }

    def headline(self) -> Table:
        """Each system at its largest amount of train."""
        rows = [
            [
                mean.system,
                Strong(percent(mean.f1)) if mean is self.family.means[0] else percent(mean.f1),
                interval(mean.interval),
                *(percent(mean.within(group).f1, 1) for group in self.halves),
                str(mean.sentences),
                str(mean.seeds),
            ]
            for mean in self.family.means
        ]
        halves = (group.title for group in self.halves)
        header = ["System", "Mean F1", "95% interval", *halves, "Sentences", "Seeds"]
        return Table(self.title, header, rows, [*self.notes])

    def _by_script(self, means: Sequence[Mean]) -> list[list[str]]:
        return [[g.title, *(percent(mean.within(g).f1, 1) for mean in means)] for g in self.scripts]

    def _curve_table(self, curve: Sequence[Mean], notes: Sequence[str] = ()) -> Table:
        rows = [
            ["Mean F1", *(Strong(percent(mean.f1)) for mean in curve)],
            ["95% interval", *(interval(mean.interval) for mean in curve)],
            *self._by_script(curve),
        ]
        title = f"{curve[0].system} on {self.title}, F1 by labelled sentences"
        return Table(title, ["Sentences", *(str(mean.sentences) for mean in curve)], rows, notes)

    def _details(self) -> Iterator[Table]:
        if len(self.scripts) > 1 and self.family.means:
            header = ["Script (datasets)", *(mean.system for mean in self.family.means)]
            yield Table("Mean F1 by script", header, self._by_script(self.family.means))
        by_kind = defaultdict(list)
        for mean in self.family.means:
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
        if all(len(curve) == 1 for curve in self.family.curves):
            return [self.headline(), *self._details()]
        *first, last = self.family.curves
        return [*map(self._curve_table, first), self._curve_table(last, [*self.notes])]

    def every_table(self) -> list[Table]:
        curves = (self._curve_table(curve) for curve in self.family.curves if len(curve) > 1)
        return [self.headline(), *self._details(), *curves]

    def write_figure(self, files: OwnedFiles, folder: str, kind: str) -> Iterator[Path]:
        """There is none if no system has a mean."""

        def point(mean: Mean) -> Point:
            return Point(mean.sentences, mean.f1, *mean.interval or (mean.f1, mean.f1))

        def lines(group: Group) -> list[Curve]:
            return [
                Curve(c[0].system, [point(m.within(group)) for m in c]) for c in self.family.curves
            ]

        if self.family.curves:
            panels = {group.title: lines(group) for group in [self.whole, *self.halves]}
            name = f"{folder}suite-{file_stem(self.family.name)}.{kind}"
            axes = "Labelled sentences", "Mean F1 and its 95% interval"
            yield write_panels(files, name, self.title, panels, axes)


def suites_of(families: Iterable[Family]) -> list[Suite]:
    return [Suite(family) for family in families if family.suite]
