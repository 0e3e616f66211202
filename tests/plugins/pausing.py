import os
import time
from pathlib import Path

from my_model import MyTagger


class Pausing(MyTagger):
    """The docs' example, which stalls on a worker that has VICTIM set."""

    deterministic = False

    def __init__(self, note: str = ""):
        self.least = len(Path(note).read_text())

    def fit(self, train, dev, context):
        if victim := os.environ.get("VICTIM"):
            Path(victim).touch()
            time.sleep(60)
        super().fit(train, dev, context)
