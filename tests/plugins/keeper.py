from pathlib import Path

import silent


class Kept:
    def save(self, folder):
        pass


def train_on_sources():
    with Path("trainings").open("a") as file:
        file.write("x")
    return Kept()


class Tagger(silent.Tagger):
    """Keeps something in the cache, and counts in a file how often it made that."""

    deterministic = False

    def fit(self, train, dev, context):
        context.cached("sources", train_on_sources, lambda folder: Kept())
