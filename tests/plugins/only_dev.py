import memory


class Tagger(memory.Tagger):
    """Fails unless it is given the 15 sentences of the made-up dev split."""

    def predict(self, sentences):
        assert len(sentences) == 15
        return super().predict(sentences)
