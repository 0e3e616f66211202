"""The annotators that a run's options ask for, each with its key and from the cache."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from benchmark.annotators.pipeline import OPTION_OF_KIND, annotator_class
from benchmark.annotators.protocol import Annotator, Material, Request
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.types import Sentence, digest
from benchmark.experiments.preparation.target import Target
from benchmark.options import Options
from benchmark.registry.datasets import find_other_sources, find_pos_source
from benchmark.store.cache import TimedCache, cached


@dataclass(frozen=True)
class Annotation:
    """One annotator, as one target asks for it."""

    kind: str
    annotator: type[Annotator]
    request: Request

    @cached_property
    def material(self) -> Material:
        return self.annotator.material(self.request)

    @cached_property
    def key(self) -> str:
        return digest([self.kind, self.annotator.version, self.material.inputs])

    def obtain(self) -> tuple[Annotator, float]:
        """The fitted annotator, and the seconds that its fit took."""
        fit = partial(self.annotator.fit, self.request)
        if not self.annotator.is_cached:
            return fit(), 0.0
        name = f"{self.kind}-{self.key}"
        annotator, seconds = cached(name, fit, self.annotator.load, self.annotator.warm_up)
        return annotator.keeping(TimedCache(self.key)), seconds


def annotations(target: Target, options: Options) -> Iterator[Annotation]:
    source = target.source
    request = Request(
        source.name,
        source.dataset.language,
        target.corpus.unit,
        target.corpus.types,
        source.type_map,
        options,
        held_out=partial(_unlabelled, target.gold.values()),
        text=partial(_unlabelled, source.corpus.splits.values()),
        find_sources=cache(partial(find_other_sources, reading=options.reading)),
        find_pos_source=partial(find_pos_source, source.dataset),
        train_text=partial(_unlabelled, [train for train, _ in target.parts[:1]]),
    )
    for kind, option in OPTION_OF_KIND.items():
        if options[option] and (annotator := annotator_class(kind)).is_wanted(options[option]):
            yield Annotation(kind, annotator, request)


def _unlabelled(splits: Iterable[Sentences]) -> Sentences:
    return tuple(Sentence(sentence.tokens) for split in splits for sentence in split)
