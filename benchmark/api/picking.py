"""What `table` and `plot` share: the systems that a user picks, and their labels."""

from collections.abc import Callable, Iterable
from typing import Annotated

from benchmark.api.finder import Finder
from benchmark.api.names import Pairs, Systems, pairs_of, spellings_of, split_systems
from benchmark.parameters import Option
from benchmark.problems import BenchError

PickedSystems = Annotated[
    Systems,
    Option("The systems, in this order. Default: all of yours.", "NAMES", repeats=True),
]
Labels = Annotated[
    Pairs, Option("What to call a system or a dataset.", "SYSTEM=TEXT", repeats=True)
]


def picked_names(finder: Finder, systems: Systems) -> list[str]:
    names = [finder.name(given) for given in split_systems(systems, finder.spellings)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise BenchError(f"--systems has {twice} twice.")
    return names


def labeller(given: Pairs, names: Iterable[str], family: str | None) -> Callable[[str], str]:
    """Gives the user's label for each of the names that are shown, and else the name itself.

    A member of `family` is shown as `hau`, and may be written as `masakhaner:hau` too.
    """
    known = spellings_of(names)
    in_full = {f"{family}:{name}": name for name in known.values() if family}
    labels = pairs_of(given, in_full | known, "--label SYSTEM=TEXT", "name to label")
    return lambda name: labels.get(name, name)
