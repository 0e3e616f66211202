import json


class Tagger:
    """Remembers one-word names."""

    deterministic = True

    def fit(self, train, dev, context):
        self.known = {
            sentence.tokens[span.start]: span.type
            for sentence in train
            for span in sentence.spans
            if span.end - span.start == 1
        }

    def predict(self, sentences):
        return [
            [(i, i + 1, self.known[word]) for i, word in enumerate(s.tokens) if word in self.known]
            for s in sentences
        ]

    def save(self, folder):
        (folder / "known.json").write_text(json.dumps(self.known), "utf-8")

    def load(self, folder, context):
        self.known = json.loads((folder / "known.json").read_text("utf-8"))
