class Tagger:
    """Takes `longest` words from each first name that it knows."""

    deterministic = True

    def __init__(self, longest=0):
        self.longest = longest

    def fit(self, train, dev, context):
        pass

    def predict(self, sentences):
        return [
            [(i, i + self.longest, "PER") for i, w in enumerate(s.tokens) if w in ("Adé", "Bọ́lá")]
            for s in sentences
        ]
