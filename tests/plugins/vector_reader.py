import silent


class Tagger(silent.Tagger):
    """Notes the shape of the first sentence's vectors."""

    accepts = ("vectors",)

    def fit(self, train, dev, context):
        context.details["shape"] = (train[0].vectors[0].values + 1).shape


class FirstColumns(Tagger):
    """Notes the first two numbers of each token that it tags."""

    def fit(self, train, dev, context):
        self.details = context.details

    def predict(self, sentences):
        rows = (row for sentence in sentences for row in sentence.vectors[0].values)
        self.details["columns"] = [round(float(value), 3) for row in rows for value in row[:2]]
        return super().predict(sentences)
