from pathlib import Path

from benchmark import Span


class Tagger:
    """Calls every first word a name, and is right whenever it has trained on the sentence."""

    deterministic = True

    def fit(self, train, dev, context):
        self.wrong = {sentence.tokens[0] for sentence in train if not sentence.spans}
        with Path("fits").open("a") as log:
            print(len(train), file=log)

    def predict_with_confidence(self, sentences):
        return [[] if s.tokens[0] in self.wrong else [(Span(0, 1, "PER"), 0.96)] for s in sentences]

    def predict(self, sentences):
        return [[span for span, _ in row] for row in self.predict_with_confidence(sentences)]

    def save(self, folder):
        (folder / "wrong").write_text(" ".join(self.wrong))

    def load(self, folder, context):
        self.wrong = set((folder / "wrong").read_text().split())
