"""Models that say what they accept."""

import silent


class HintsAndScores(silent.Tagger):
    accepts = ("hints", "label scores")

    def fit(self, train, dev, context):
        first = train[0]
        vectors = [[v.name, len(v.values) == len(first), v.labels[0]] for v in first.vectors]
        context.details.update(hints=sorted(first.hints), pos=bool(first.pos), vectors=vectors)


class Misspelt(silent.Tagger):
    accepts = ("hint",)


class RawText(silent.Tagger):
    accepts = ("raw text", "pos")

    def fit(self, train, dev, context):
        context.details["raw"] = [[s.tokens, s.spans, s.pos] for s in context.raw_text]
