"""Learning from raw text: a first fit labels it, and a second learns from that too.

If you change what the second fit gets, raise the version of the annotator that lends the text,
`RawText`. It is in the key of every run that self-trains.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmark.corpus.types import Sentence, entity_types
from benchmark.models.protocol import Context, Model, WarmsUp, part_of

_FIRST_FIT = 0.2


def fitted_model(
    build: Callable[[], Model],
    self_trains: bool,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    context: Context,
) -> tuple[Model, float]:
    """A new model, fitted, and the seconds that took. With raw text, it may be fitted twice."""
    model = build()
    if isinstance(model, WarmsUp):
        model.warm_up()
    started = time.perf_counter()
    if self_trains and train and context.raw_text:
        model.fit(list(train), list(dev), part_of(context, 0, _FIRST_FIT))
        train = [*train, *_labelled_by(model, context, entity_types(train))]
        model, context = build(), part_of(context, _FIRST_FIT, 1)
    model.fit(list(train), list(dev), context)
    return model, time.perf_counter() - started


def _labelled_by(model: Model, context: Context, types: Sequence[str]) -> list[Sentence]:
    """The raw sentences in which the model finds entities, after comparing all mentions of a word.

    The others are left out, since they would teach it to miss what it has missed.
    """
    from benchmark.linear_chain.labels import SpanLabels
    from benchmark.models.opinions import opinion_of, with_neighbours

    raw, labels = context.raw_text, SpanLabels(types)
    scores, transitions = opinion_of(model, type(model).__name__, raw, labels, context.unit)
    scores = with_neighbours(raw, labels, scores, transitions, reach=len(raw))
    found = labels.best_spans(scores, [len(sentence) for sentence in raw], transitions)
    return [replace(s, spans=spans) for s, spans in zip(raw, found, strict=True) if spans]
