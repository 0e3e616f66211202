"""Hints that tell a model how the rest of a corpus labels the same words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise

from benchmark.corpus.diacritics import strip_marks
from benchmark.corpus.schemes import encode
from benchmark.corpus.types import Sentence

_AGREED_SHARE = 0.8
_MANY = 4


def with_other_mentions(sentences: Sequence[Sentence]) -> list[Sentence]:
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
