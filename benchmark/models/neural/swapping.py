"""More training sentences from the same ones: an entity is swapped for another of its type."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmark.corpus.types import Sentence
from benchmark.models.neural.inputs import Batch
from benchmark.models.neural.vocabulary import Encoded


class EntitySwapper:
    """Makes batches from token numbers, so that a token brings its features and label along."""

    def __init__(self, train: Sequence[Sentence], encoded: Encoded, share: float) -> None:
        self.train = train
        self.encoded = encoded
        self.share = share
        self.starts: list[int] = encoded.starts.tolist()
        distinct: dict[str, dict[tuple[str, ...], range]] = defaultdict(dict)
        for first, sentence in zip(self.starts, train, strict=False):
            for span in sentence.spans:
                name = sentence.tokens[span.start : span.end]
                distinct[span.type][name] = range(first + span.start, first + span.end)
        self.by_type = {kind: list(names.values()) for kind, names in distinct.items()}

    def batch(self, sentences: Sequence[int], random: np.random.RandomState) -> Batch:
        tokens: list[int] = []
        ends = [0]
        for index in sentences:
            first = copied = self.starts[index]
            for span in self.train[index].spans:
                if random.random() < self.share:
                    others = self.by_type[span.type]
                    tokens += range(copied, first + span.start)
                    tokens += others[random.randint(len(others))]
                    copied = first + span.end
            tokens += range(copied, self.starts[index + 1])
            ends.append(len(tokens))
        return Batch(self.encoded, np.array(tokens, np.int64), np.diff(ends))
