"""Models for tests of `--save`."""

from pathlib import Path

import memory


class CountsFits(memory.Tagger):
    def fit(self, train, dev, context):
        with Path("fits").open("a") as log:
            log.write("x")
        super().fit(train, dev, context)


class NeedsKey(memory.Tagger):
    def load(self, folder, context):
        Path("key").read_bytes()
        super().load(folder, context)
