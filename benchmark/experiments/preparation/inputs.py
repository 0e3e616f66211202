"""A preparation: the gate, POS and annotators that the runs which differ in none of them share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from benchmark.annotators.name_list import Name
from benchmark.annotators.protocol import credit
from benchmark.corpus.source import Source
from benchmark.corpus.types import Unit, digest
from benchmark.experiments.preparation.annotation import Annotation, annotations, coverage_of_lists
from benchmark.experiments.preparation.gate import Gate, Selection
from benchmark.experiments.preparation.prepared import FitInputs, PreparedData
from benchmark.experiments.preparation.subsets import CHOICE_VERSION, Subsets
from benchmark.experiments.preparation.target import Target
from benchmark.options import DECLARED, Options, Pos
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_other_sources


@dataclass(eq=False)
class Preparation:
    gate: Gate
    wants_pos: bool = True
    way: str | None = None
    """One value of `--select`."""
    _prepared: PreparedData | None = field(default=None, init=False, repr=False)

    @property
    def targets(self) -> Sequence[Target]:
        return self.gate.targets

    @property
    def train_on(self) -> Source | None:
        return self.gate.train_on

    @property
    def unit(self) -> Unit:
        return self.gate.unit

    @cached_property
    def options(self) -> Options:
        source = self.train_on and [self.train_on.reference or self.train_on.name]
        return self.targets[0].options.but(train_on=source, select=self.way)

    @cached_property
    def pos(self) -> Pos:
        """Where POS comes from in the end."""
        source, asked = self.targets[0].source, self.options["pos"]
        in_files = all(target.corpus.has_pos for target in self.targets)
        predicts = source.dataset.predicts_pos
        if self.train_on:  # A POS tagger would bring in labels of the target's language.
            in_files, predicts = in_files and self.train_on.corpus.has_pos, False
            if asked == "predict" or (asked == "file" and not in_files):
                raise BenchError("With --train-on, POS can only come from files that all have it.")
        if asked == "file" and not in_files:
            raise BenchError(f"--pos file: {source.name} has no POS column. --columns names one.")
        usual: Pos = "file" if in_files else "predict" if predicts else "none"
        return (asked or usual) if self.wants_pos else "none"

    @cached_property
    def annotations(self) -> list[Annotation]:
        return list(annotations(self.gate, self.options.but(pos=self.pos)))

    @property
    def resources(self) -> Iterator[str]:
        """What a model gets beyond the target's train split, as the board names it."""
        yield from self.gate.resources
        if self.pos == "file":
            yield "the corpus's POS"
        yield from (annotation.material.resource for annotation in self.annotations)

    @property
    def listed_names(self) -> list[Name]:
        return [
            name for one in self.annotations for name in one.annotator.listed_names(one.request)
        ]

    @cached_property
    def caveats(self) -> list[list[str]]:
        """For each target, what a reader must know of those resources to trust its score."""
        names = self.listed_names
        found = (coverage_of_lists(names, self.gate, t) if names else None for t in self.targets)
        return [[caveat] if caveat else [] for caveat in found]

    @property
    def credits(self) -> Iterator[Mapping[str, str]]:
        if self.train_on:
            yield credit(self.train_on.name, self.train_on.dataset)
        for annotation in self.annotations:
            yield from annotation.material.credits

    def identity(self, needs_dev: bool) -> str:
        """A hash of all that decides what a model sees, beyond the target's corpus."""
        options, data = self.options, self.gate.content
        values = [options["diacritics"], options["test_diacritics"]]
        labels = options.labels("row").items()
        values += [text for name, text in labels if not DECLARED[name].option.keyed_by_content]
        if options["split"] == "dev":
            values.append("dev alone")
        if self.subsets.needs_training:
            values.append(CHOICE_VERSION)
        if needs_dev and not self.gate.data.dev:
            data += [selection.dev for selection in self.select(1.0, 0, needs_dev)]
        return digest([self.pos, values, data, [annotation.key for annotation in self.annotations]])

    @property
    def prepared(self) -> PreparedData:
        if self._prepared is None:
            self._prepared = PreparedData(
                self.gate, self.options, self.annotations, self.pos == "file"
            )
        return self._prepared

    def release(self, keep_sources: bool = False) -> None:
        """Free what only training needs."""
        self._prepared = None
        for annotation in () if keep_sources else self.annotations:
            annotation.request.release()

    @property
    def subsets(self) -> Subsets:
        return self.prepared.subsets

    def select(self, fraction: float, seed: int, needs_dev: bool) -> list[Selection]:
        """A selection for each fit."""
        return [
            self.gate.selection(fit, self.subsets.of(fit, fraction, seed), needs_dev)
            for fit in range(len(self.gate.trains))
        ]

    def inputs(self, fraction: float, seed: int, needs_dev: bool = False) -> Iterator[FitInputs]:
        """For each fit of a run: train, dev and what to tag."""
        for fit, selection in enumerate(self.select(fraction, seed, needs_dev)):
            yield self.prepared.inputs(fit, selection)


def preparations(targets: Sequence[Target]) -> list[Preparation]:
    """One for each training that the targets need, as a model that accepts POS gets it."""
    options = targets[0].options
    gates = [Gate([target]) for target in targets]
    if options["train_on"]:
        alike: dict[str, list[Target]] = {}
        for target in targets:
            alike.setdefault(digest([target.source.type_map, target.corpus.unit]), []).append(
                target
            )
        sources = find_other_sources(options["train_on"], options.reading)
        gates = [Gate(group, source) for source, group in product(sources, alike.values())]
    return [Preparation(gate, way=way) for gate in gates for way in options["select"] or [None]]
