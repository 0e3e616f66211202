import memory


class Tagger(memory.Tagger):
    """Gives entities as text, and always one that the sentence lacks."""

    def predict(self, sentences):
        return [
            [*((w, self.known[w]) for w in s.tokens if w in self.known), ("Nobody", "PER")]
            for s in sentences
        ]
