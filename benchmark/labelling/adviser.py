"""The model that chooses sentences and pre-labels them, from whatever there is to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmark.annotators.pipeline import Pipeline
from benchmark.annotators.protocol import first_tokens
from benchmark.corpus.splitting import subset_order
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.text.phrases import Phrases
from benchmark.corpus.types import Sentence, Span, entity_types
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.models.crf.model import FeatureCRF, fitted_crf
from benchmark.models.opinions import opinion_of
from benchmark.models.protocol import Context
from benchmark.models.uncertainty import doubts, most_doubtful
from benchmark.problems import log

_BATCH_SENTENCES = 5000
_MATCHED_TOKENS = 50_000
_NO_ANNOTATORS = Pipeline("keep", keeps_pos=False, annotators={})


@dataclass(frozen=True)
class Adviser:
    learnt_from: str
    model: FeatureCRF | None = None
    pipeline: Pipeline = _NO_ANNOTATORS
    names: Phrases | None = None
    """Without labels to weigh them against, listed names overrule the model."""

    def best_first(self, pool: Sequence[Sentence]) -> Iterator[int]:
        if not (model := self.model):
            return iter(subset_order(tuple(pool), 0))
        by_batch = []
        for first in range(0, len(pool), _BATCH_SENTENCES):
            batch = self.pipeline.prepare(pool[first : first + _BATCH_SENTENCES])
            opinion = opinion_of(model, "crf", batch, model.labels)
            by_batch.append(doubts(opinion, model.labels, batch))
        return (index for index, _ in most_doubtful(pool, np.concatenate(by_batch)))

    def labelled(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if not self.model:
            return list(sentences)
        predicted = self.model.predict(self.pipeline.prepare(sentences))
        listed = _listed(self.names, sentences) if self.names else [()] * len(sentences)
        return [
            replace(sentence, spans=_merged(first, second))
            for sentence, first, second in zip(sentences, listed, predicted, strict=True)
        ]


def adviser_for(preparation: Preparation, pool: Sequence[Sentence]) -> Adviser:
    train, pipeline = preparation.gate.trains[0], preparation.prepared.pipeline
    context = Context(unit=preparation.unit)
    sources = [annotation.material.resource for annotation in preparation.annotations]
    if entity_types(train):
        model = fitted_crf(pipeline.prepare(train), context)
        sources.insert(0, f"{len(train):,} labelled sentences")
        return Adviser(" and ".join(sources), model, pipeline)
    names = _names(preparation)
    if taggers := [one.tagger for one in pipeline.annotators.values() if one.tagger]:
        return Adviser(" and ".join(sources), taggers[0], names=names)
    if names:
        # A model that learns from the listed names in this text finds others like them.
        pairs = zip(pool, _listed(names, pool), strict=True)
        if matched := [Sentence(s.tokens, spans) for s, spans in pairs if spans]:
            model = fitted_crf(first_tokens(matched, _MATCHED_TOKENS), context)
            return Adviser(" and ".join(sources), model, names=names)
        log.warning("No name of --gazetteer stands in the text, so there is nothing to learn from.")
    return Adviser("")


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
