import silent


class Tagger(silent.Tagger):
    """Notes the second token of each sentence of other languages."""

    accepts = ("other languages",)

    def fit(self, train, dev, context):
        context.details["got"] = [sentence.tokens[1] for sentence in context.other_languages]
