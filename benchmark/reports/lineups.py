"""The rows that a user sets side by side."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from benchmark.reports.board import Row, Section
from benchmark.reports.corpora import family_of
from benchmark.reports.rankings import TOO_FEW_NOTE

WHOLE_TRAIN = math.inf
"""The size of the whole train split, which differs between datasets."""

_MOST_NAMES_IN_A_NOTE = 6


@dataclass(frozen=True)
class Lineup:
    """Some systems' rows on one test set, in the user's order."""

    section: Section
    names: Sequence[str]
    rows: Sequence[Row]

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


def too_few(lineups: Sequence[Lineup]) -> list[str]:
    """A note if some test sets are too small for an interval."""
    few = [one.section.title for one in lineups if not one.section.any_evaluation.enough_sentences]
    return [f"{'; '.join(few)}: {TOO_FEW_NOTE}"] if few else []


def caveats(
    lineups: Sequence[Lineup], label: Callable[[str], str] = str, fraction: float | None = None
) -> list[str]:
    """What a reader must know of these rows.

    `label` gives the reader's name for a system. `fraction` is by default each row's largest.
    """
    one_seed, bundled, notes = {}, {}, []
    for lineup in lineups:
        section = lineup.section
        where = f"{section.title}: " if len(lineups) > 1 else ""
        data_differ = len({row.spec.data_hash for row in lineup.rows}) > 1
        for name, row in lineup.named_rows:
            spec, point = row.spec, fraction or row.fractions[-1]
            if len(row.at(point)) == 1 and not (spec.deterministic and point == 1):
                one_seed[name] = label(name)
            if row.bundled:
                bundled[name] = label(name)
            is_borrowed = spec.test_set != section.test_set
            if spec.data_hash != section.latest.spec.data_hash and (is_borrowed or data_differ):
                whose = f", of {spec.test_set.title}" if is_borrowed else ""
                notes.append(f"{where}{label(name)} ran on different train or dev data{whose}.")
        if section.remark:
            notes.append(where + section.remark)
    if bundled:
        notes.insert(0, f"From nerbench's bundled baselines: {_listed(bundled.values())}.")
    if one_seed:
        names = _listed(one_seed.values())
        notes.insert(
            0, f"With one seed, a result is about these runs only, not the method: {names}."
        )
    return notes


def _listed(names: Collection[str]) -> str:
    more = len(names) - _MOST_NAMES_IN_A_NOTE
    return "; ".join(islice(names, _MOST_NAMES_IN_A_NOTE)) + (f"; {more} more" if more > 0 else "")
