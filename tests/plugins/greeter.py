import silent


class Tagger(silent.Tagger):
    """Prints while it trains."""

    deterministic = False

    def fit(self, train, dev, context):
        print("hello")
