import memory


class Tagger(memory.Tagger):
    """Notes the sentences that its last fit got."""

    self_trains = True

    def fit(self, train, dev, context):
        super().fit(train, dev, context)
        context.details["train"] = [
            [sentence.tokens, [(span.start, span.end, span.type) for span in sentence.spans]]
            for sentence in train
        ]
