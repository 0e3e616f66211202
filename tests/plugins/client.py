import memory


class Tagger(memory.Tagger):
    """Has secrets, and tells them in its details."""

    def __init__(self, api_key="", address="", model=""):
        self.keys = api_key, address

    def fit(self, train, dev, context):
        context.details.update(keys=self.keys, lengths=list(map(len, self.keys)))
        super().fit(train, dev, context)


class Refused(Tagger):
    def fit(self, train, dev, context):
        raise ValueError(f"refused {self.keys[0]}")
