import os

import silent


class Raises(silent.Tagger):
    deterministic = False

    def fit(self, train, dev, context):
        raise ValueError("no luck")


class Crashes(Raises):
    def fit(self, train, dev, context):
        os._exit(3)
