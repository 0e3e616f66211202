"""The datasets of a suite: their groups by script, and whether they are all of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from benchmark.reports.render.tables import script_name

MOST_SIDE_BY_SIDE = 10
"""More datasets of a suite than these are shown by script."""

_Item = TypeVar("_Item")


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
