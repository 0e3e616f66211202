import time
from pathlib import Path

import silent


class Tagger(silent.Tagger):
    def fit(self, train, dev, context):
        Path("began").touch()
        time.sleep(60)
