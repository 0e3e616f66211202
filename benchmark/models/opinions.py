"""A model's scores over a given set of labels, and how other mentions of a word sway them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmark.corpus.schemes import encode
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import Sentence, Unit
from benchmark.features.numbering import look_up, numbered
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.protocol import LabelScores, Model, Scoring
from benchmark.models.validation import checked_spans
from benchmark.problems import BenchError

_VOTE = 4.0  # The log-odds that a member without scores gives the labels of its spans.

_NEIGHBOURS_WEIGHT = 0.8
_LEAST_SHARE = 0.05
_MOST_MENTIONS = 3


class Opinion(NamedTuple):
    scores: Floats
    transitions: Floats


def opinion_of(
    model: Model, name: str, sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit = "token"
) -> Opinion:
    """A label that the member lacks gets its lowest score for that token."""
    given = model.label_scores(sentences) if isinstance(model, Scoring) else None
    names, scores, transitions = given or _votes(model, name, sentences, labels, unit)
    scores, shape = np.asarray(scores, np.float32), (sum(map(len, sentences)), len(names))
    if scores.shape != shape or not np.isfinite(scores).all():
        raise BenchError(f"{name}.label_scores must give finite scores in the shape {shape}.")
    ours = [place for place, label in enumerate(labels.names) if label in names]
    theirs = [list(names).index(labels.names[place]) for place in ours]
    if len(ours) < 2:
        raise BenchError(f"{name}.label_scores must use BIOES labels, such as {labels.names[-1]}.")
    opinion = Opinion(
        np.repeat(scores.min(axis=1, keepdims=True), len(labels), axis=1),
        np.zeros(labels.allowed.shape, np.float32),
    )
    opinion.scores[:, ours] = scores[:, theirs]
    if transitions is not None:
        ours, theirs = [*ours, -1], [*theirs, -1]
        opinion.transitions[np.ix_(ours, ours)] = np.asarray(transitions)[np.ix_(theirs, theirs)]
    return opinion


def _votes(
    model: Model, name: str, sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit
) -> LabelScores:
    output = model.predict(list(sentences)) if sentences else []
    found = checked_spans(output, sentences, name, "input", unit)
    pairs = zip(found, sentences, strict=True)
    tags = [tag for spans, sentence in pairs for tag in encode(spans, len(sentence), "BIOES")]
    return LabelScores(labels.names, _VOTE * (np.array(tags, str)[:, None] == labels.names))


def with_neighbours(
    sentences: Sequence[Sentence],
    labels: SpanLabels,
    scores: Floats,
    transitions: Floats,
    reach: int,
) -> Floats:
    """The scores, with each capitalised or caseless word drawn towards its other mentions."""
    lengths = [len(sentence) for sentence in sentences]
    tokens = [token for sentence in sentences for token in sentence.tokens]
    forms = {token: strip_marks(token).lower() for token in set(tokens)}
    may_name = {t: not t.islower() and any(map(str.isalpha, t)) for t in forms}
    at = np.flatnonzero([may_name[token] for token in tokens])
    words = [forms[tokens[index]] for index in at]

    # Sorted by word and then by sentence, the mentions within reach are one stretch.
    places = np.repeat(np.arange(len(lengths)), lengths)[at]
    keys = look_up(numbered(words, 0), words) * (len(lengths) + reach + 1) + places
    order = np.argsort(keys, kind="stable")
    at, keys = at[order], keys[order]
    first, end = np.searchsorted(keys, keys - reach), np.searchsorted(keys, keys + reach, "right")

    marginals = kernel.marginals(scores, lengths, transitions, labels.allowed)[1][at]
    kinds = (np.arange(len(labels)) + 3) // 4  # 0 for O, and one for each type's four labels.
    by_kind = marginals[:, : len(labels)].astype(float) @ np.eye(kinds[-1] + 1)[kinds]
    sums = np.vstack([np.zeros(by_kind.shape[1]), by_kind.cumsum(axis=0)])
    others = (end - first - 1)[:, None]
    mean = (sums[end] - sums[first] - by_kind) / others.clip(min=1)
    pull = (
        _NEIGHBOURS_WEIGHT * np.sqrt(others.clip(max=_MOST_MENTIONS)) * np.log(mean + _LEAST_SHARE)
    )
    drawn = scores.copy()
    drawn[at] += pull[:, kinds]
    return drawn
