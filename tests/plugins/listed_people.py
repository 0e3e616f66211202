from pathlib import Path


class Tagger:
    """Finds the words of `people.txt`, which it opens by itself."""

    deterministic = True

    def fit(self, train, dev, context):
        self.people = Path("people.txt").read_text("utf-8").split()

    def predict(self, sentences):
        return [
            [(i, i + 1, "PER") for i, word in enumerate(s.tokens) if word in self.people]
            for s in sentences
        ]
