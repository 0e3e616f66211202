import memory


class Tagger(memory.Tagger):
    """Finds nothing unless it has trained on `best_at` sentences."""

    def __init__(self, best_at=0):
        self.best_at = best_at

    def fit(self, train, dev, context):
        super().fit(train if len(train) == self.best_at else [], dev, context)
