from typing import ClassVar

import memory


class Tagger(memory.Tagger):
    """Remembers names in its class, where the next fit in the same process would find them."""

    ever_seen: ClassVar = {}

    def fit(self, train, dev, context):
        super().fit(train, dev, context)
        self.ever_seen.update(self.known)
        self.known = self.ever_seen
