class Tagger:
    """Finds nothing."""

    deterministic = True

    def fit(self, train, dev, context):
        pass

    def predict(self, sentences):
        return [[] for _ in sentences]
