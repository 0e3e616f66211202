import threading

LOCK = threading.Lock()
FINDS_NAMES = True


class Tagger:
    """Cannot be pickled with its code, as that uses a lock."""

    deterministic = True

    def fit(self, train, dev, context):
        LOCK.acquire()
        self.known = {s.tokens[span.start]: span.type for s in train for span in s.spans}

    def predict(self, sentences):
        known = self.known if FINDS_NAMES else {}
        return [
            [(i, i + 1, known[w]) for i, w in enumerate(s.tokens) if w in known] for s in sentences
        ]
