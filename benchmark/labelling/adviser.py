"""The model that chooses sentences and pre-labels them, from whatever there is to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from benchmark.annotators.protocol import first_tokens
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences, sentences_at, subset_order
from benchmark.corpus.tagging import Untagged
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.text.phrases import Phrases
from benchmark.corpus.types import Corpus, Sentence, Span, entity_types
from benchmark.experiments.execution.job import JobResult
from benchmark.experiments.planning.naming import RowNames
from benchmark.experiments.planning.systems import System, find_systems
from benchmark.experiments.planning.tasks import Task, check_accepted, check_without_labels, keyed
from benchmark.experiments.preparation.gate import Gate
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.target import Target
from benchmark.experiments.runner import Runner
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.labelling.pool import near_repeats_last
from benchmark.labelling.pre_labelled import PreLabelled
from benchmark.options import Options, command_line
from benchmark.problems import BenchError, log

_USUAL_MODEL = "crf"
_MATCHED_TOKENS = 50_000


@dataclass(frozen=True)
class OnlyTrain(Source):
    """A corpus that is still to be made. It has no test, and perhaps no sentence at all."""

    train: Sentences = ()

    def read(self) -> Corpus:
        return Corpus({"train": self.train, "test": ()}, self.dataset.unit or "token")


class Adviser:
    """`text` is the file to choose from, which a saved model names in its command."""

    def __init__(self, target: Target, model: object, save: str | Path | None, text: Path) -> None:
        self.gate, self._runner = Gate([target]), Runner(target.options)
        self.folder = Path(save).expanduser() if save else None
        self.learnt_from = ""
        """Empty if there was nothing, so that the sentences are a random draw."""
        self._system = self._find_system(model, target.options)
        self._command = _command(text, target, self._system)
        self._preparation = Preparation(self.gate, wants_pos=False)
        check_accepted(self._system, self._preparation)
        self._has_labels = bool(entity_types(self.gate.trains[0]))
        # Without labels to weigh them against, listed names overrule the model.
        self._names = None if self._has_labels else _names(self._preparation)
        if self.folder:
            from benchmark.experiments.saved.saving import check_savable

            check_savable(self._system.model, target.options, refit=False)

    def _find_system(self, model: object, options: Options) -> System:
        systems = find_systems(model, DEFAULT_GROUP, options, RowNames(self._runner.store))
        if len(systems) > 1 or len(systems[0]) > 1:
            raise BenchError("suggest takes one model, with one value for each setting.")
        return systems[0][0]

    def chosen(self, pool: Sequence[Untagged], count: int) -> list[PreLabelled]:
        """The sentences that are most worth annotating, the best first."""
        sentences = tuple(line.sentence for line in pool)
        learning, system = self._learning_from(sentences), self._system
        order: Iterator[int] = iter(subset_order(sentences, 0))
        if learning:
            from benchmark.models.uncertainty import most_doubtful

            # A model without label scores cannot say what it doubts, so a CRF chooses for it.
            usual = not system.model.info.gives_label_scores
            chooser = self._find_system(_USUAL_MODEL, Options()) if usual else system
            spans, doubts = self._fit(chooser, learning, to_rate=sentences).rated
            order = (index for index, _ in most_doubtful(sentences, doubts))
        order = near_repeats_last(order, sentences, self.gate.trains[0], self.gate.unit)
        picked = list(islice(order, count))
        chosen = sentences_at(sentences, picked)

        found: Sequence[Sequence[Span]] = [()] * len(chosen)
        if learning and system.model.info.gives_label_scores:
            found = [spans[index] for index in picked]
        elif learning or not system.model.info.trains:
            found = self._fit(system, learning or self._preparation, chosen).spans[0]["input"]
        listed = _listed(self._names, chosen) if self._names else [()] * len(chosen)
        return [
            PreLabelled(pool[index].text, replace(sentences[index], spans=_merged(first, second)))
            for index, first, second in zip(picked, listed, found, strict=True)
        ]

    def _learning_from(self, pool: Sentences) -> Preparation | None:
        """What a model can be trained on, if anything."""
        preparation, target = self._preparation, self.gate.targets[0]
        if self._has_labels:
            return preparation
        without_labels = Task(self._system, preparation)
        if any("other languages" in one.annotator.gives for one in preparation.annotations):
            check_without_labels(without_labels)
            return self._training_on((), target.source.name, target.options)
        if self._names:
            # A model that learns from the listed names in this text finds others like them.
            pairs = zip(pool, _listed(self._names, pool), strict=True)
            if matched := [Sentence(s.tokens, spans) for s, spans in pairs if spans]:
                name, options = f"listed names in {target.source.name}", target.options
                train = first_tokens(matched, _MATCHED_TOKENS)
                return self._training_on(train, name, options.but(gazetteer=None))
            log.warning(
                "No name of --gazetteer stands in the text, so there is nothing to learn from."
            )
        if self._system.model.info.trains and (self.folder or self._system.label != _USUAL_MODEL):
            check_without_labels(without_labels)
        return None

    def _training_on(self, train: Sentences, name: str, options: Options) -> Preparation:
        source = self.gate.targets[0].source
        dataset = replace(source.dataset, unit=self.gate.unit)
        made = OnlyTrain(name, "", dataset, source.reading, source.users_map, train=train)
        return Preparation(Gate([Target(made, options.but(add_train=None))]), wants_pos=False)

    def _fit(
        self, system: System, learning: Preparation, to_tag: Sentences = (), to_rate: Sentences = ()
    ) -> JobResult:
        task, folder = Task(system, learning, command=self._command), self.folder
        self.learnt_from = " and ".join(self._resources(system))
        if not folder or system is not self._system:
            return self._runner.fit_once(task, False, to_tag, to_rate)
        from benchmark.experiments.saved.saving import check_room, save_unscored

        task = keyed(task, self._runner.execution)
        check_room(folder, [task], False, self._runner.force)
        fit = self._runner.fit_once(task, True, to_tag, to_rate)
        save_unscored(self._runner, task, fit, folder, calibrate=self._has_labels)
        return fit

    def _resources(self, system: System) -> Iterator[str]:
        info = system.model.info
        if self._has_labels and info.trains:
            yield f"{len(self.gate.trains[0]):,} labelled sentences"
        yield from (one.material.resource for one in self._preparation.annotations)
        yield from info.resources(system.settings)


def _command(text: Path, target: Target, system: System) -> str:
    arguments = {
        "dataset": target.source.reference or None,
        "model": system.model.reference,
        "set": system.spec(target.options).asked_settings,
    }
    return command_line(["suggest", str(text)], arguments | target.options.changed())


def _names(preparation: Preparation) -> Phrases | None:
    """The user's listed names, without marks. Case counts, or ordinary words would match."""
    names = preparation.listed_names
    bare = change_diacritics([Sentence(tokens) for tokens, _ in names], "strip-all")
    typed = ((name.tokens, kind) for name, (_, kind) in zip(bare, names, strict=True))
    return Phrases.commonest(typed) if names else None


def _listed(names: Phrases, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
    return [tuple(names.find(s.tokens)) for s in change_diacritics(sentences, "strip-all")]


def _merged(first: Sequence[Span], second: Sequence[Span]) -> tuple[Span, ...]:
    """All of `first`, and those of `second` that touch none of them."""
    free = (b for b in second if not any(a.start < b.end and b.start < a.end for a in first))
    return tuple(sorted([*first, *free]))
