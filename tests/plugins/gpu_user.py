import time
from pathlib import Path

import silent
import torch


class Tagger(silent.Tagger):
    """Notes its GPU, and waits until a second run has begun."""

    deterministic = False

    def fit(self, train, dev, context):
        context.details["gpu"] = torch.cuda.chosen
        Path(f"began-{context.seed}").touch()
        while len(list(Path().glob("began-*"))) < 2:
            time.sleep(0.01)
