"""Models that write down what they are given, in the working folder."""

import json
import pickle
from pathlib import Path

import silent


class Fits(silent.Tagger):
    """Writes each fit's train and dev into a file of its own."""

    def fit(self, train, dev, context):
        number = len(list(Path().glob("seen-*")))
        parts = [[sentence.tokens for sentence in part] for part in (train, dev)]
        Path(f"seen-{number}").write_text(json.dumps(parts), "utf-8")


class NeedsDev(Fits):
    needs_dev = True


class Searched(Fits):
    def __init__(self, size=1):
        pass


class Tagged(silent.Tagger):
    """Adds a line for each batch that it tags."""

    def __init__(self, size=1):
        pass

    def predict(self, sentences):
        with Path("tagged").open("a", encoding="utf-8") as log:
            print(json.dumps([" ".join(sentence.tokens) for sentence in sentences]), file=log)
        return super().predict(sentences)


class Spy(silent.Tagger):
    """Takes every input, and writes train, other languages, raw text and what it has tagged."""

    accepts = ("hints", "label scores", "vectors", "other languages", "raw text")

    def fit(self, train, dev, context):
        self.got = [train, context.other_languages, context.raw_text]

    def predict(self, sentences):
        self.got.append(sentences)
        seen = [
            [[s.tokens, s.spans, s.hints, [v.values.tolist() for v in s.vectors]] for s in part]
            for part in self.got
        ]
        Path("seen").write_bytes(pickle.dumps(seen))
        return super().predict(sentences)


class CountsTagged(silent.Tagger):
    def fit(self, train, dev, context):
        self.details = context.details

    def predict(self, sentences):
        self.details["sentences"] = len(sentences)
        return super().predict(sentences)


class FromOtherLanguages(Fits):
    accepts = ("other languages",)
