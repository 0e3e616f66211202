"""Rows side by side: their datasets' groups by script, and what a reader must know of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from benchmark.evaluation.scores import FEWEST_SENTENCES
from benchmark.reports.render.tables import FEW, listed, percent, script_name
from benchmark.reports.rows.board import Row, Section
from benchmark.reports.rows.means import doubts, family_of

WHOLE_TRAIN = math.inf
"""The size of the whole train split, which differs between datasets."""

TOO_FEW_NOTE = (
    f"Fewer than {FEWEST_SENTENCES} of the scored sentences hold an entity: "
    "too few for an interval or a verdict."
)

_MOST_DIFFERING_USES = 3
_MOST_SIDE_BY_SIDE = 10
"""More datasets of a suite than these are shown by script."""

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Lineup:
    """The rows that a user picked from one section, in the user's order."""

    section: Section
    names: Sequence[str]
    rows: Sequence[Row]

    @classmethod
    def of(cls, section: Section, rows: Sequence[Row]) -> "Lineup":
        return cls(section, [row.name for row in rows], rows)

    @property
    def named_rows(self) -> Iterable[tuple[str, Row]]:
        return zip(self.names, self.rows, strict=True)


def points_of(row: Row, by_size: bool) -> dict[float, float]:
    """A curve's fractions, by themselves or by their number of sentences."""
    if not by_size:
        return {fraction: fraction for fraction in row.fractions}
    sizes = {row.at(f)[0].train_sentences or 0: f for f in row.fractions}
    return {WHOLE_TRAIN if f == 1 else size: f for size, f in sizes.items()}


def common_family(lineups: Sequence[Lineup]) -> str | None:
    """The family that several datasets are all members of."""
    test_sets = [lineup.section.test_set for lineup in lineups]
    family = family_of(test_sets[0])
    is_common = all(test_set.dataset.startswith(f"{family}:") for test_set in test_sets)
    return family if is_common and len(lineups) > 1 else None


def short_titles(lineups: Sequence[Lineup]) -> list[str]:
    prefix = f"{family}:" if (family := common_family(lineups)) else ""
    return [lineup.section.title.removeprefix(prefix) for lineup in lineups]


def title_of(lineups: Sequence[Lineup]) -> str:
    if len(lineups) == 1:
        return lineups[0].section.title
    return " ".join(filter(None, [str(len(lineups)), common_family(lineups), "datasets"]))


class Group(NamedTuple):
    """Datasets that share a mean."""

    code: str
    """ISO 15924, or such as `non-Latn`."""
    name: str
    members: Sequence[int]
    """Their places among all the datasets."""

    @property
    def title(self) -> str:
        return f"{self.name} ({len(self.members)})"

    def among(self, by_dataset: Sequence[_Item]) -> list[_Item]:
        return [by_dataset[index] for index in self.members]


def script_groups(scripts: Sequence[str | None]) -> list[Group]:
    """Each script, the commonest first. If that has half, all the others together follow it."""
    if not any(scripts):
        return []
    places = defaultdict(list)
    for index, script in enumerate(scripts):
        places[script or "Zzzz"].append(index)  # The code of an unknown script.
    groups = [Group(code, script_name(code), members) for code, members in places.items()]
    first, *others = sorted(groups, key=lambda group: (-len(group.members), group.name))
    if len(others) < 2 or len(first.members) < len(scripts) / 2:
        return [first, *others]
    rest = [index for group in others for index in group.members]
    return [first, Group(f"non-{first.code}", f"Not {first.name}", rest), *others]


def main_groups(groups: Sequence[Group], datasets: int) -> list[Group]:
    """All the datasets, and then the commonest script and the rest, if those two are all."""
    whole, halves = Group("all", "All", range(datasets)), groups[:2]
    is_halved = len(halves) == 2 and sum(len(group.members) for group in halves) == datasets
    return [whole, *halves] if is_halved else [whole]


def part_notes(suites: Sequence[Mapping[str, Any] | None]) -> list[str]:
    """A note if several datasets, of which each one's suite is given, are only a part of one."""
    names = {suite and suite["name"] for suite in suites}
    if len(suites) < 2 or len(names) > 1 or not (suite := suites[0]):
        return []
    if len(suites) >= suite["datasets"]:
        return []
    return [
        f"This is a part of {suite['name']}, {len(suites)} of its {suite['datasets']} datasets, "
        "so a mean is not the suite's."
    ]


def groups_of(lineups: Sequence[Lineup]) -> list[Group]:
    return script_groups([lineup.section.about.get("script") for lineup in lineups])


def is_summed_up(lineups: Sequence[Lineup]) -> bool:
    """Whether these are too many datasets of a suite to show each."""
    is_suite = common_family(lineups) and all(lineup.section.suite for lineup in lineups)
    return bool(is_suite) and len(lineups) > _MOST_SIDE_BY_SIDE


def too_few(lineups: Sequence[Lineup]) -> list[str]:
    """A note if some test sets are too small for an interval."""
    few = [one.section.title for one in lineups if not one.section.any_evaluation.enough_sentences]
    return [f"{listed(few, '; ')}: {TOO_FEW_NOTE}"] if few else []


def caveats(
    lineups: Sequence[Lineup], label: Callable[[str], str] = str, fraction: float | None = None
) -> list[str]:
    """What a reader must know of these rows.

    `label` gives the reader's name for a system. `fraction` is by default each row's largest.
    """
    one_seed, bundled = {}, {}
    places: defaultdict[str, list[str]] = defaultdict(list)
    for lineup in lineups:
        section = lineup.section
        data_differ = len({row.spec.data_hash for row in lineup.rows}) > 1
        for name, row in lineup.named_rows:
            spec, point = row.spec, _point(row, fraction)
            if len(row.at(point)) == 1 and not row.is_certain(point):
                one_seed[name] = label(name)
            if row.bundled:
                bundled[name] = label(name)
            is_borrowed = spec.test_set != section.test_set
            if spec.data_hash != section.latest.spec.data_hash and (is_borrowed or data_differ):
                whose = f", of {spec.test_set.title}" if is_borrowed else ""
                note = f"{label(name)} ran on different train or dev data{whose}."
                places[note].append(section.title)
        if section.remark:
            places[section.remark].append(section.title)
    notes = part_notes([lineup.section.suite for lineup in lineups])
    if one_seed:
        names = listed(one_seed.values(), "; ", FEW)
        notes.append(f"With one seed, a result is about these runs only, not the method: {names}.")
    if bundled:
        notes.append(f"From nerbench's bundled baselines: {listed(bundled.values(), '; ', FEW)}.")
    notes += [f"{listed(at)}: {note}" if len(lineups) > 1 else note for note, at in places.items()]
    for name, rows in _by_system(lineups):
        notes += doubts(label(name), [row.setup.system for row in rows])
    return [*notes, *overlap_notes(lineups, label, fraction), *uses_notes(lineups, label)]


def _point(row: Row, fraction: float | None) -> float:
    return row.fractions[-1] if fraction is None else fraction


def _by_system(lineups: Sequence[Lineup]) -> Iterator[tuple[str, list[Row]]]:
    for index, name in enumerate(lineups[0].names if lineups else ()):
        yield name, [lineup.rows[index] for lineup in lineups]


def overlap_notes(
    lineups: Sequence[Lineup], label: Callable[[str], str] = str, fraction: float | None = None
) -> Iterator[str]:
    """The test sentences that are also in train, and each system's F1 without them."""
    counts = [lineup.section.test_in_train for lineup in lineups]
    if not any(counts) or not lineups[0].rows or lineups[0].rows[0].split != "test":
        return
    scores = []
    for name, rows in _by_system(lineups):
        pairs = zip(lineups, rows, strict=True)
        novel = [one.section.novel_f1(row, _point(row, fraction)) for one, row in pairs]
        known = [f1 for f1 in novel if f1 is not None]
        scores.append(f"{label(name)} {percent(fmean(known) if known == novel else None, 1)}")
    without = "; ".join(scores)
    if len(lineups) == 1:
        yield f"{counts[0]} test sentence(s) are also in train. F1 without them: {without}."
        return
    each = dict(zip(short_titles(lineups), counts, strict=True))
    yield f"{overlap_note(each)} Mean F1 without them: {without}."


def overlap_note(counts: Mapping[str, int]) -> str:
    """Of several datasets, by title, from the one with the most down."""
    each = [f"{title} {count}" for title, count in Counter(counts).most_common() if count]
    return f"Test sentences that are also in train: {listed(each)}."


def uses_notes(lineups: Sequence[Lineup], label: Callable[[str], str] = str) -> Iterator[str]:
    uses = [(label(name), [row.uses for row in rows]) for name, rows in _by_system(lineups)]
    return notes_of_uses(short_titles(lineups) if lineups else [], uses)


def notes_of_uses(
    titles: Sequence[str], uses: Iterable[tuple[str, Sequence[Sequence[str]]]]
) -> Iterator[str]:
    """What each system had beyond train on each dataset. What several share is said once."""
    users: defaultdict[str, list[str]] = defaultdict(list)
    for name, by_dataset in uses:
        for text in _uses_phrases(titles, by_dataset):
            users[text].append(name)
    shared: defaultdict[str, list[str]] = defaultdict(list)
    for text, names in users.items():
        shared[", ".join(names)].append(text)
    for systems, texts in shared.items():
        yield f"{systems}: {'; '.join(texts).removesuffix('.')}."


def _uses_phrases(titles: Sequence[str], by_dataset: Sequence[Sequence[str]]) -> list[str]:
    """Where the datasets differ in many ways, the one that used most stands for them."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    for title, uses in zip(titles, by_dataset, strict=True):
        for use in uses:
            places[use].append(title)
    everywhere = [use for use, where in places.items() if len(where) >= len(titles)]
    if len(places) - len(everywhere) > _MOST_DIFFERING_USES and len(titles) > _MOST_SIDE_BY_SIDE:
        title, uses = max(zip(titles, by_dataset, strict=True), key=lambda pair: len(pair[1]))
        own = "; ".join(use for use in uses if use not in everywhere)
        return [*everywhere, f"{own} (on {title}; the board has each dataset's)"]
    return [use if use in everywhere else f"{use} ({listed(at)})" for use, at in places.items()]
