"""What may share a mean or a test across datasets: one system, one protocol, each corpus once.

The board and the commands both ask here. They pass outlines, since the board keeps those between
runs and does not read every table again.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any, TypeVar

from benchmark.corpus.splitting import BY_SENTENCE
from benchmark.corpus.text.sameness import plain_texts
from benchmark.corpus.types import digest
from benchmark.evaluation.significance import Spread, resample
from benchmark.options import DECLARED, TableOptions
from benchmark.parameters import flag, parameters_of
from benchmark.problems import BenchError
from benchmark.reports.render.tables import listed
from benchmark.reports.rows.board import Row, Section
from benchmark.store.migration import setup_of
from benchmark.store.records import TestSet
from benchmark.store.results import Store
from benchmark.store.setups import FILE_OPTIONS, Setup, SystemSpec, point_options

_Place = TypeVar("_Place")

_TABLE_OPTIONS = list(parameters_of(TableOptions))
# These say where a corpus is and how its files are laid out. Any other option of a table is part
# of its protocol, and so is one that is added later.
_OF_THE_FILES = ("data_dir", "columns", "encoding", "sheet", "labels", "offsets", "unit")


@dataclass(frozen=True)
class RowOutline:
    """What reports across datasets need of a row, at one amount of train."""

    setup_json: str
    """Read only for a mean, since every run loads the outlines of all rows."""
    train_on: str | None
    stored_at: float
    fractions: Sequence[float]
    bundled: bool
    spread: Spread
    train_seconds: float | None
    helper_seconds: float
    uses: Sequence[str]
    fraction: float
    sentences: int | None

    @classmethod
    def of(cls, row: Row, fraction: float, spread: Spread) -> "RowOutline":
        run = row.at(fraction)[0]
        return cls(
            json.dumps(row.setup.as_json()),
            row.setup.system.options.get("train_on"),
            row.stored_at,
            row.fractions,
            row.bundled,
            spread,
            row.train_seconds,
            run.helper_seconds,
            row.uses,
            fraction,
            run.train_sentences,
        )

    @property
    def setup(self) -> Setup:
        return Setup.from_json(json.loads(self.setup_json))


@dataclass(frozen=True, eq=False)
class Outline:
    """What reports across datasets need of a section: no runs, and so small enough to keep."""

    test_set: TestSet
    stored_at: float
    data_hash: str
    citation: str | None
    gold_counts: str
    """A hash of the number of entities in each sentence."""
    where: Mapping[str, Any]
    """The options that put a run into it."""
    protocols: Sequence[Mapping[str, Any]]
    """Each one that gives its test set. There are several if an option changed nothing here."""
    published: Sequence[Mapping[str, Any]]
    """Scores from papers: `system`, `f1` and `source`."""
    test_in_train: int
    script: str | None
    suite: Mapping[str, Any] | None
    store: Store
    points: Mapping[str, Sequence[RowOutline]] = field(default_factory=dict)
    """What counts in the board's means, by name: ranked rows, and in a suite curves too."""
    page: str = ""
    """The section as the board shows it, in Markdown."""
    pictures: Sequence[str] = ()
    """The files of its curves, within the board's folder."""

    @classmethod
    def of(cls, section: Section) -> "Outline":
        """Without rows, whose intervals take time."""
        latest = section.latest
        own = (row.spec for row in section.rows if row.spec.test_set == section.test_set)
        protocols = {digest(found): found for found in (_protocol(spec.options) for spec in own)}
        is_plain = section.test_set.title == section.test_set.dataset
        return cls(
            section.test_set,
            latest.stored_at,
            latest.spec.data_hash,
            next(iter(section.about.get("citations", ())), None),
            digest(section.any_evaluation.gold),
            {"dataset": setup_of(latest).dataset, **table_options(latest.spec.options)},
            [{}, *protocols.values()] if is_plain else [*protocols.values()],
            section.about.get("published", ()),
            section.test_in_train,
            section.about.get("script"),
            section.suite,
            section.rows[-1].store,
        )

    @classmethod
    def with_rows(cls, section: Section) -> "Outline":
        if section.superseded:
            return cls.of(section)
        points = {
            row.name: [RowOutline.of(row, 1.0, section.standings[row.name].spread)]
            for row in section.ranked
        }
        for row in (row for row in section.curves if section.suite and row.age is None):
            resampled = resample([row.evaluations(fraction) for fraction in row.fractions])
            pairs = zip(row.fractions, resampled, strict=True)
            points[row.name] = [RowOutline.of(row, f, found.spread) for f, found in pairs]
        return replace(cls.of(section), points=points)

    @cached_property
    def rows(self) -> dict[str, RowOutline]:
        """Those on the whole train split."""
        return {name: last for name, (*_, last) in self.points.items() if last.fraction == 1}

    def as_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__dataclass_fields__}
        points = {name: [*map(asdict, curve)] for name, curve in self.points.items()}
        return {**values, "test_set": vars(self.test_set), "store": None, "points": points}

    @classmethod
    def from_json(cls, values: dict[str, Any], store: Store) -> "Outline":
        points = {
            name: [RowOutline(**row | {"spread": Spread(**row["spread"])}) for row in curve]
            for name, curve in values["points"].items()
        }
        test_set = TestSet(**values["test_set"])
        return cls(**{**values, "test_set": test_set, "store": store, "points": points})


RowsBySection = Mapping[Outline, Row | RowOutline]
"""The rows of one name, with one for each dataset."""


def outlines_of(sections: Iterable[Section]) -> list[Outline]:
    """Those of the sections that count in a mean."""
    return [outline for outline in map(Outline.with_rows, sections) if outline.points]


def table_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every option that makes a table, with None for those that are not among `options`."""
    return {name: options.get(name) for name in _TABLE_OPTIONS}


def _protocol(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that decide how a corpus is split and scored."""
    names = (name for name in _TABLE_OPTIONS if name in options and name not in _OF_THE_FILES)
    protocol = {name: options[name] for name in names}
    if protocol.get("group") != BY_SENTENCE:  # Else it names the column of a file's documents.
        protocol.pop("group", None)
    return protocol


def why_no_mean(name: str, rows: RowsBySection, split: str = "test") -> str | None:
    """Why these rows are not one system under one protocol, with the command that mends it."""
    first, *others = rows
    if not any(all(p in other.protocols for other in others) for p in first.protocols):
        return _other_protocol(name, rows, split)
    latest, *earlier = sorted(rows, key=lambda outline: precedence(rows[outline]))
    reasons = other_systems({outline: rows[outline].setup.system for outline in [latest, *earlier]})
    if not reasons:
        return None
    odd = [outline for outline in rows if outline in reasons]
    setup = rows[latest].setup
    if setup.system.contents is None:  # Running it again tells what it is.
        odd = [outline for outline in rows if outline in reasons or outline is latest]
    commands = _commands([(setup, rows[outline], outline.where) for outline in odd], split)
    return (
        f"{name} on {_titles(reasons)} is not the system that it is on {latest.test_set.title}: "
        f"{next(iter(reasons.values()))}. {commands}"
    )


def precedence(row: Row | RowOutline) -> tuple[bool, float]:
    """Sorts first the row that is taken for the one that is meant: the user's latest."""
    return row.bundled, -row.stored_at


def other_systems(systems: Mapping[_Place, SystemSpec]) -> dict[_Place, str]:
    """The places where a name is not the system that it is in the first, each with the reason."""
    agreeing: list[SystemSpec] = []
    reasons = {}
    for place, system in systems.items():
        if system in agreeing:
            continue
        if reason := next(filter(None, (_difference(system, one) for one in agreeing)), None):
            reasons[place] = reason
        else:
            agreeing.append(system)
    return reasons


def _difference(a: SystemSpec, b: SystemSpec) -> str | None:
    if found := a.differs_from(b):
        return f"they differ in {found}"
    if (a.contents is None) != (b.contents is None) and (a.has_users_files or b.has_users_files):
        return "an earlier release stored no hash of its code and files, so they may have changed"
    return None


def _other_protocol(name: str, rows: RowsBySection, split: str) -> str:
    odd = [outline for outline in rows if {} not in outline.protocols]
    plain = [(rows[t].setup, rows[t], {**t.where, **dict.fromkeys(t.protocols[0])}) for t in odd]
    flags = dict.fromkeys(flag(option) for outline in odd for option in outline.protocols[0])
    return (
        f"{name} ran under more than one protocol: {_titles(odd)} and the other datasets differ "
        f"in {', '.join(flags)}. {_commands(plain, split)}"
    )


def _titles(outlines: Iterable[Outline]) -> str:
    return listed([outline.test_set.title for outline in outlines])


def _commands(runs: Iterable[tuple[Setup, Row | RowOutline, Mapping[str, Any]]], split: str) -> str:
    """What replaces each row by a setup's system, under some options. Like commands are joined."""
    joined: dict[str, tuple[Setup, dict[str, Any], list[str]]] = {}
    for setup, row, where in runs:
        if setup.system.needs_plan:
            return "Run its plan on all of them."
        is_curve = row.fractions != [1.0] or "select" in setup.system.options
        own = row.setup.system.options
        changes = {
            **where,
            **{k: own[k] for k in FILE_OPTIONS if k in own and k in setup.system.options},
            "dataset": "",
            "language": row.setup.arguments.get("language"),
            "split": None if split == DECLARED["split"].default else split,
        }
        for points in point_options(row.fractions) if is_curve else [{"fractions": None}]:
            command = setup.command_elsewhere(**changes, **points)
            joined.setdefault(command, (setup, {**changes, **points}, []))[2].append(
                where["dataset"]
            )
    commands = (
        setup.command_elsewhere(**changes | {"dataset": ",".join(datasets)})
        for setup, changes, datasets in joined.values()
    )
    return f"Run: {' ; '.join(commands)}"


def doubts(name: str, systems: Sequence[SystemSpec]) -> Iterator[str]:
    """What a reader must know of the systems that share a mean."""
    if len(systems) > 1 and any(one.contents is None and one.has_users_files for one in systems):
        yield (
            f"{name} was stored by an earlier release, which kept no hash of its code and files. "
            "To check that it is one system, run it again: what is unchanged is not trained."
        )
    for option in FILE_OPTIONS:
        if len({system.options.get(option) for system in systems}) > 1:
            yield f"{name} has different files for {flag(option)} on different datasets."


def family_of(test_set: TestSet) -> str:
    return test_set.dataset.partition(":")[0]


def repeats_among(outlines: Sequence[Outline]) -> dict[Outline, Outline]:
    """Each section that a mean leaves out, with the one of its corpus that counts.

    That is the one under the usual protocol, or else the latest.
    """

    def preference(outline: Outline) -> tuple[bool, bool, float]:
        is_plain = outline.test_set.title == outline.test_set.dataset
        return is_plain, {} in outline.protocols, outline.stored_at

    text_of = cache(_text)
    kept: list[Outline] = []
    repeats = {}
    for outline in sorted(outlines, key=preference, reverse=True):
        if twin := next((other for other in kept if _same_corpus(outline, other, text_of)), None):
            repeats[outline] = twin
        else:
            kept.append(outline)
    return repeats


def _text(outline: Outline) -> set[str]:
    """The sentences of all splits, without spaces, case and marks."""
    try:
        splits = outline.store.corpus(outline.data_hash).splits.values()
    except BenchError:  # A published board holds no text.
        return set()
    return set(plain_texts(list(chain.from_iterable(splits))))


def _same_corpus(a: Outline, b: Outline, text_of: Callable[[Outline], set[str]]) -> bool:
    # The sheets of a workbook may be different corpora.
    same_name = (a.test_set.dataset, a.where["sheet"]) == (b.test_set.dataset, b.where["sheet"])
    if same_name or a.test_set.hash == b.test_set.hash:
        return True
    # Corpora that were published apart, or as members of one family, differ.
    same_family = family_of(a.test_set) == family_of(b.test_set)
    if a.citation and b.citation and (a.citation != b.citation or same_family):
        return False
    if (text_a := text_of(a)) and (text_b := text_of(b)):
        return len(text_a & text_b) > min(len(text_a), len(text_b)) / 2
    return a.gold_counts == b.gold_counts
