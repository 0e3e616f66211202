"""The annotators that a run's options ask for, each with its key, and fitted through the gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import compress

from benchmark.annotators.name_list import Name, as_matched
from benchmark.annotators.pipeline import OPTION_OF_KIND, annotator_class
from benchmark.annotators.protocol import Annotator, Material, OtherCorpus, Request
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.sameness import plain_texts
from benchmark.corpus.types import Sentence, digest
from benchmark.experiments.preparation.gate import Gate
from benchmark.experiments.preparation.target import Target
from benchmark.options import Options
from benchmark.parameters import flag
from benchmark.registry.datasets import find_other_sources, find_pos_source
from benchmark.store.cache import TimedCache, cached


@dataclass(frozen=True)
class Annotation:
    """One annotator, as one run asks for it."""

    kind: str
    annotator: type[Annotator]
    request: Request
    gate: Gate

    @property
    def flag(self) -> str:
        return flag(OPTION_OF_KIND[self.kind])

    @cached_property
    def material(self) -> Material:
        return self.annotator.material(self.request)

    @cached_property
    def key(self) -> str:
        return digest([self.kind, self.annotator.version, self.material.inputs])

    def learnt_from(self) -> Sentences:
        """What passes the gate, of all that it reads."""
        return self._admitted(self.request.once(self.annotator.read))

    def lent(self) -> Sentences:
        """What passes the gate, of what it offers a model to train on."""
        offered = self.annotator.lend(self.request.once(self.annotator.read))
        return self._admitted([OtherCorpus(self.flag, offered, is_needed=False)])

    def _admitted(self, corpora: Sequence[OtherCorpus]) -> Sentences:
        name = corpora[0].name if len(corpora) == 1 else self.flag
        return self.gate.admitted(corpora, self.annotator.lesson, name) if corpora else ()

    def obtain(self) -> tuple[Annotator, float]:
        """The fitted annotator, and the seconds that its fit took."""

        def fit() -> Annotator:
            return self.annotator.fit(self.request, self.learnt_from())

        if not self.annotator.is_cached:
            return fit(), 0.0
        name = f"{self.kind}-{self.key}"
        annotator, seconds = cached(name, fit, self.annotator.load, self.annotator.warm_up)
        return annotator.keeping(TimedCache(self.key)), seconds


def annotations(gate: Gate, options: Options) -> Iterator[Annotation]:
    target = gate.targets[0]
    source = target.source
    request = Request(
        source.name,
        source.dataset.language,
        gate.unit,
        target.corpus.types,
        source.type_map,
        options,
        barred_hash=gate.barred_hash,
        find_sources=cache(partial(find_other_sources, reading=options.reading)),
        find_pos_source=partial(find_pos_source, source.dataset),
        train_text=lambda: tuple(Sentence(sentence.tokens) for sentence in gate.usual_tokens),
    )
    for kind, option in OPTION_OF_KIND.items():
        if options[option] and (annotator := annotator_class(kind)).is_wanted(options[option]):
            yield Annotation(kind, annotator, request, gate)


def coverage_of_lists(names: Sequence[Name], gate: Gate, target: Target) -> str | None:
    """The share of the scored names that are listed and not in train: a list may copy test."""
    split = target.options["split"]
    tests = [test for _, test in target.parts] if split == "test" else [target.gold[split]]
    unseen: list[Sentence] = []
    for train, test in zip(gate.trains, tests, strict=True):
        known = set(plain_texts(_entities(train)))
        scored = _entities(test)
        unseen += compress(scored, (text not in known for text in plain_texts(scored)))
    if not unseen:
        return None
    listed, matched = as_matched(names, unseen, gate.unit)
    share = sum(map(set(listed).__contains__, matched)) / len(unseen)
    return f"the lists hold {share:.0%} of the names in {split} that train lacks"


def _entities(sentences: Sentences) -> list[Sentence]:
    return [Sentence(s.tokens[span.start : span.end]) for s in sentences for span in s.spans]
