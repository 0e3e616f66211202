import silent


class Tagger(silent.Tagger):
    """Notes the shape of the first sentence's vectors."""

    accepts = ("vectors",)

    def fit(self, train, dev, context):
        context.details["shape"] = (train[0].vectors[0].values + 1).shape
