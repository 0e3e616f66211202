"""Which sentences are most worth annotating: those whose words a model is least sure of."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from benchmark.corpus.types import Sentence, Span
from benchmark.features.numbering import numbering
from benchmark.linear_chain import kernel
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.opinions import Opinion, opinion_of
from benchmark.models.protocol import Model, Scoring

_SHARPNESS = 1.4
_SHARE_OF_STARTS = 0.7
_EXTRA_TOKENS = 3  # What opening a sentence costs an annotator, whatever its length.
_DISCOUNT = 0.3
_LEAST_DOUBT = 0.1
_SENTENCES_AT_ONCE = 5000


def doubts(opinion: Opinion, labels: SpanLabels, sentences: Sequence[Sentence]) -> Floats:
    """For the tokens of all sentences, end to end, how unsure the model is, from 0 to 1.

    Mostly it counts whether an entity starts there, so that a long name weighs little more than
    a short one.
    """
    lengths = [len(sentence) for sentence in sentences]
    scores, transitions = (part * np.float32(_SHARPNESS) for part in opinion)
    _, marginals, _ = kernel.marginals(
        scores, lengths, transitions, labels.allowed, labels_only=True
    )
    of_label = 1 - marginals.max(axis=1)
    starts = marginals[:, [name[0] == "B" for name in labels.names]]
    starts += marginals[:, [name[0] == "S" for name in labels.names]]
    of_start = 1 - np.maximum(starts.max(axis=1, initial=0), 1 - starts.sum(axis=1))
    found: Floats = (_SHARE_OF_STARTS * of_start + (1 - _SHARE_OF_STARTS) * of_label).clip(0, 1)
    return found


def spans_and_doubts(
    model: Model, name: str, sentences: Sequence[Sentence]
) -> tuple[list[tuple[Span, ...]], Floats]:
    """What a model with label scores finds in each sentence, and its `doubts`."""
    assert isinstance(model, Scoring)
    labels = SpanLabels.of_names(model.label_scores(sentences[:1])[0])
    spans, by_batch = [], []
    for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
        batch = sentences[first : first + _SENTENCES_AT_ONCE]
        opinion = opinion_of(model, name, batch, labels)
        spans += labels.best_spans(opinion.scores, list(map(len, batch)), opinion.transitions)
        by_batch.append(doubts(opinion, labels, batch))
    return spans, np.concatenate(by_batch)


def most_doubtful(sentences: Sequence[Sentence], doubt: Floats) -> Iterator[tuple[int, float]]:
    """Each sentence's index and worth, the best first. Take as many as are needed.

    A sentence is worth its doubt for each token to read. A doubtful word counts for less each
    time that it has been picked, since its label will then be known.
    """
    numbers, words = numbering(chain.from_iterable(sentence.tokens for sentence in sentences))
    starts = kernel.starts_of([len(sentence) for sentence in sentences]).tolist()
    weights = np.ones(len(numbers))

    def worth(index: int) -> float:
        tokens = slice(starts[index], starts[index + 1])
        total = (doubt[tokens] * weights[words[tokens]]).sum()
        return float(total) / (len(sentences[index]) + _EXTRA_TOKENS)

    # Worth only ever falls, so only the sentence on top needs to be valued again.
    waiting = [(-worth(index), index) for index in range(len(sentences))]
    heapq.heapify(waiting)
    while waiting:
        before, index = heapq.heappop(waiting)
        if (now := worth(index)) < -before:
            heapq.heappush(waiting, (-now, index))
            continue
        yield index, now
        tokens = slice(starts[index], starts[index + 1])
        weights[words[tokens][doubt[tokens] > _LEAST_DOUBT]] *= _DISCOUNT
