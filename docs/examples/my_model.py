from collections import Counter

from benchmark import Span


class MyTagger:
    """Tags each word that was an entity on its own in train, as `lookup` does for phrases."""

    deterministic = True

    def __init__(self, least: int = 1):
        self.least = least

    def fit(self, train, dev, context):
        seen = Counter(
            (s.tokens[e.start], e.type) for s in train for e in s.spans if e.end == e.start + 1
        )
        self.types = {w: kind for (w, kind), n in reversed(seen.most_common()) if n >= self.least}

    def predict(self, sentences):
        return [
            [Span(i, i + 1, self.types[w]) for i, w in enumerate(s.tokens) if w in self.types]
            for s in sentences
        ]
