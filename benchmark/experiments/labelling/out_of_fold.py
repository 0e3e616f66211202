"""Label scores for each sentence of a corpus, from models that did not train on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmark.corpus.types import Sentence, Unit
from benchmark.experiments.labelling.other_mentions import with_other_mentions
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.crf import fitted_crf
from benchmark.models.mixing import Mix, Opinion, opinion_of
from benchmark.models.protocol import Context

FOLDS = 5
_QUICK: dict[str, Any] = {"epochs": 8, "unmarked": 0.0}
_WITHOUT_MARGINS = {**_QUICK, "wrong_cost": 0.0, "missed_cost": 0.0}
# A CRF halves the scores that it gives out, which is right only for one with margins.
_MIX = Mix([0.5, 1.0])


def out_of_fold(sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit) -> Opinion:
    """The mean of two unlike CRFs, of which one also knows how other mentions are labelled."""
    plain = [Sentence(sentence.tokens, sentence.spans) for sentence in sentences]
    # Unlike folds for scoring, these part neighbours, so that an article's names are known.
    # Sentences with entities are dealt first, so that every fit has some.
    dealt = sorted(range(len(plain)), key=lambda index: not plain[index].spans)
    folds = np.argsort(dealt) % FOLDS
    members = [(plain, _QUICK), (with_other_mentions(plain), _WITHOUT_MARGINS)]
    return _MIX.of([_by_folds(text, folds.tolist(), labels, unit, how) for text, how in members])


def _by_folds(
    sentences: Sequence[Sentence],
    folds: Sequence[int],
    labels: SpanLabels,
    unit: Unit,
    settings: dict[str, Any],
) -> Opinion:
    fold_of_token = np.repeat(folds, [len(sentence) for sentence in sentences])
    scores = np.zeros((len(fold_of_token), len(labels)), np.float32)
    transitions = np.zeros(labels.allowed.shape, np.float32)
    for fold in range(FOLDS):
        train = [s for s, own in zip(sentences, folds, strict=True) if own != fold]
        held_out = [s for s, own in zip(sentences, folds, strict=True) if own == fold]
        model = fitted_crf(train, Context(unit=unit), **settings)
        opinion = opinion_of(model, "crf", held_out, labels)
        scores[fold_of_token == fold] = opinion.scores
        transitions += opinion.transitions / FOLDS
    return Opinion(scores, transitions)
