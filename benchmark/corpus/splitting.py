"""Splits, folds, subsets and samples. They go by order or by text.

So a corrected label moves them only if it changes whether a file is taken to be sorted.

`group` is the value of `--group`. Without one, parts are stretches of the file, because names
repeat within an article. With one, sentences or documents are dealt out by a hash.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from benchmark.corpus.text.sameness import plain_texts, repeated
from benchmark.corpus.types import Sentence
from benchmark.problems import BenchError

Sentences = tuple[Sentence, ...]

TEST_SHARE = 0.2
DEV_SHARE = 0.1
BY_SENTENCE = "sentence"
_SHORTEST_STRETCH = 15
_MOST_SKEW = 3
_CHANCE = 3
"""So many entities more or fewer in a part say nothing of the file's order."""


class _Stretches(NamedTuple):
    """How many stretches of a sorted file make a held-out part.

    Each edge of a stretch may cut an article, which raises scores. That matters less for dev.
    """

    usual: int
    """A short file has fewer, of `_SHORTEST_STRETCH` sentences, but at least three."""
    long_enough: int
    """A long file has more, of about this many sentences."""


_TEST_STRETCHES = _Stretches(usual=5, long_enough=100)
_DEV_STRETCHES = _Stretches(usual=10, long_enough=30)


def _text(sentence: Sentence) -> str:
    return "\t".join(sentence.tokens)


def _rank(salt: str, text: str) -> bytes:
    return hashlib.blake2b(f"{salt}\n{text}".encode(), digest_size=8).digest()


def _blocks(sentences: Sequence[Sentence], group: str | None, salt: str) -> list[list[int]]:
    """The indexes that stay together (a document, or equal sentences), held-out ones first."""
    if group == BY_SENTENCE:
        names = list(map(_text, sentences))
    else:
        pairs = zip(plain_texts(sentences), sentences, strict=True)
        names = [text if s.group is None else s.group for text, s in pairs]
    blocks = defaultdict(list)
    for index, name in enumerate(names):
        blocks[name].append(index)
    if group is None:
        return list(reversed(blocks.values()))
    return [blocks[name] for name in sorted(blocks, key=lambda name: _rank(salt, name))]


def _cut(blocks: Sequence[list[int]], shares: Sequence[float]) -> list[list[int]]:
    """Parts that end at the cumulative `shares`, and the rest. None is empty."""
    if len(blocks) <= len(shares):
        raise BenchError(
            f"Cannot make {len(shares) + 1} parts of {len(blocks)} distinct sentence(s) or "
            "document(s). Does the file have blank lines between its sentences? To cut "
            "documents, give --group sentence."
        )
    sizes = list(accumulate(map(len, blocks)))
    edges = [0]
    for done, share in enumerate(shares):
        possible = range(edges[-1] + 1, len(blocks) - len(shares) + done + 1)
        edges.append(min(possible, key=lambda end: abs(sizes[end - 1] - share * sizes[-1])))
    return [
        sorted(index for block in blocks[first:end] for index in block)
        for first, end in zip(edges, [*edges[1:], len(blocks)], strict=True)
    ]


def _is_unlike_the_rest(sentences: Sentences, part: Sequence[int]) -> bool:
    """Whether it has several times more or fewer entities than its share, in all or of a type."""
    whole, found = (
        Counter(kind for s in some for span in s.spans for kind in (span.type, None))
        for some in (sentences, sentences_at(sentences, part))
    )
    for kind, count in whole.items():
        fewer, more = sorted([found[kind], count * len(part) / len(sentences)])
        # One type alone varies more, as articles have their topics.
        if more > _MOST_SKEW * (fewer + _CHANCE) * (1 if kind is None else 2):
            return True
    return False


def _spread(blocks: Sequence[list[int]], share: float, wanted: _Stretches) -> list[list[int]]:
    """The blocks in an order that starts with the held-out part, as evenly spread stretches.

    Each is the middle of an equal section of the file.
    """
    total = sum(map(len, blocks))
    size = round(total * share)
    stretches = max(min(wanted.usual, size // _SHORTEST_STRETCH), size // wanted.long_enough, 3)
    section = total / stretches
    middles = [
        end - len(block) / 2
        for block, end in zip(blocks, accumulate(map(len, blocks)), strict=True)
    ]
    order = sorted(range(len(blocks)), key=lambda at: abs(middles[at] % section - section / 2))
    return [blocks[at] for at in order]


def indexes_without_repeats(
    sentences: Sentences, train: Sequence[int], held_out: Sequence[int], group: str | None
) -> list[int]:
    """Train, less what stands in the held-out part too. Only whole documents leave any."""
    if group == BY_SENTENCE or all(sentence.group is None for sentence in sentences):
        return list(train)
    dropped = set(repeated(sentences_at(sentences, train), sentences_at(sentences, held_out)))
    return [index for place, index in enumerate(train) if place not in dropped]


def sentences_at(sentences: Sequence[Sentence], indexes: Iterable[int]) -> Sentences:
    return tuple(sentences[index] for index in indexes)


def _two_parts(
    sentences: Sentences,
    blocks: list[list[int]],
    share: float,
    wanted: _Stretches,
    group: str | None,
) -> tuple[list[int], list[int]]:
    held_out, rest = _cut(blocks, [share])
    # A file's end is the newest text, but that of a sorted file does not represent it.
    if group is None and _is_unlike_the_rest(sentences, held_out):
        held_out, rest = _cut(_spread(blocks, share, wanted), [share])
    return indexes_without_repeats(sentences, rest, held_out, group), held_out


def train_and_test(
    sentences: Sentences, group: str | None = None, salt: str = ""
) -> tuple[Sentences, Sentences]:
    blocks = _blocks(sentences, group, "test" + salt)
    train, test = _two_parts(sentences, blocks, TEST_SHARE, _TEST_STRETCHES, group)
    return sentences_at(sentences, train), sentences_at(sentences, test)


def train_and_dev_indexes(
    train: Sentences, group: str | None = None
) -> tuple[list[int], list[int]]:
    """Dev is empty if train is one sentence or one document."""
    blocks = _blocks(train, group, "dev")
    if len(blocks) < 2:
        return list(range(len(train))), []
    return _two_parts(train, blocks, DEV_SHARE, _DEV_STRETCHES, group)


def train_and_dev(train: Sentences, group: str | None = None) -> tuple[Sentences, Sentences]:
    rest, dev = train_and_dev_indexes(train, group)
    return sentences_at(train, rest), sentences_at(train, dev)


def folds(sentences: Sentences, count: int, group: str | None = None) -> list[Sentences]:
    parts = _cut(_blocks(sentences, group, "fold"), [fold / count for fold in range(1, count)])
    if group is None:
        parts.reverse()  # The first fold is the start of the file.
    return [sentences_at(sentences, part) for part in parts]


def _drawn(sentences: Sentences, salt: str) -> list[int]:
    return sorted(range(len(sentences)), key=lambda i: _rank(salt, _text(sentences[i])))


def subset_order(train: Sentences, seed: int) -> list[int]:
    """The order in which a curve takes up train, so that a larger subset holds every smaller."""
    return _drawn(train, f"subset{seed}")


def subset_size(sentences: int, fraction: float) -> int:
    return max(1, round(sentences * fraction))


def sample(sentences: Sentences, tokens: int, seed: int) -> Sentences:
    """Whole sentences with at most `tokens` tokens in all, and as near to that as fits."""
    chosen = []
    for index in _drawn(sentences, f"sample{seed}"):
        if len(sentences[index]) <= tokens:
            tokens -= len(sentences[index])
            chosen.append(index)
    return sentences_at(sentences, sorted(chosen))
