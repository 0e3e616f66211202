"""Label scores for each sentence of a corpus, from models that did not train on it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from benchmark.corpus.schemes import encode
from benchmark.corpus.text.marks import strip_marks
from benchmark.corpus.types import Sentence, Unit
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.crf.model import fitted_crf
from benchmark.models.ensemble.model import Mix
from benchmark.models.opinions import Opinion, opinion_of
from benchmark.models.protocol import Context

FOLDS = 5
_QUICK: dict[str, Any] = {"epochs": 8, "unmarked": 0.0}
_WITHOUT_MARGINS = {**_QUICK, "wrong_cost": 0.0, "missed_cost": 0.0}
# A CRF halves the scores that it gives out, which is right only for one with margins.
_MIX = Mix([0.5, 1.0])
_AGREED_SHARE = 0.8
_MANY = 4


def out_of_fold(sentences: Sequence[Sentence], labels: SpanLabels, unit: Unit) -> Opinion:
    """The mean of two unlike CRFs, of which one also knows how other mentions are labelled."""
    plain = [Sentence(sentence.tokens, sentence.spans) for sentence in sentences]
    # Unlike folds for scoring, these part neighbours, so that an article's names are known.
    # Sentences with entities are dealt first, so that every fit has some.
    dealt = sorted(range(len(plain)), key=lambda index: not plain[index].spans)
    folds = np.argsort(dealt) % FOLDS
    members = [(plain, _QUICK), (_with_other_mentions(plain), _WITHOUT_MARGINS)]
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


def _with_other_mentions(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Each token gets the usual tag of its word, and of the pair with either neighbour.

    Its own tag is never counted, so a wrong one cannot vouch for itself.
    """
    tokens = [token for sentence in sentences for token in sentence.tokens]
    tags = [tag for s in sentences for tag in encode(s.spans, len(s), "BIOES")]
    plain = {token: strip_marks(token).lower() for token in set(tokens)}
    padded = [["", *map(plain.__getitem__, s.tokens), ""] for s in sentences]
    mentions: dict[str, Sequence[Hashable]] = {
        "usual-tag": tokens,
        "usual-tag-after": [pair for words in padded for pair in pairwise(words[:-1])],
        "usual-tag-before": [pair for words in padded for pair in pairwise(words[1:])],
    }
    hints = {name: _usual_tags(keys, tags) for name, keys in mentions.items()}
    bounds = pairwise(accumulate(map(len, sentences), initial=0))
    return [
        Sentence(s.tokens, s.spans, hints={name: found[a:b] for name, found in hints.items()})
        for s, (a, b) in zip(sentences, bounds, strict=True)
    ]


def _usual_tags(keys: Sequence[Hashable], tags: Sequence[str]) -> tuple[str, ...]:
    uses = Counter(zip(keys, tags, strict=True))
    by_key: defaultdict[Hashable, dict[str, int]] = defaultdict(dict)
    for (key, tag), times in uses.items():
        by_key[key][tag] = times
    said = {use: _described({**by_key[use[0]], use[1]: times - 1}) for use, times in uses.items()}
    return tuple(map(said.__getitem__, zip(keys, tags, strict=True)))


def _described(times_by_tag: dict[str, int]) -> str:
    """The commonest tag, and how much speaks for it."""
    total = sum(times_by_tag.values())
    if not total:
        return ""
    times, tag = max(zip(times_by_tag.values(), times_by_tag, strict=True))
    if times < _AGREED_SHARE * total:
        return f"{tag} disputed"
    return f"{tag} {'once' if total == 1 else 'seldom' if total < _MANY else 'often'}"
