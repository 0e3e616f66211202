import time
from pathlib import Path

import silent


class Tagger(silent.Tagger):
    """Says in a file that it has started, and then takes a minute."""

    deterministic = False

    def fit(self, train, dev, context):
        Path("started").touch()
        time.sleep(60)
