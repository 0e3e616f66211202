"""Models that open files by themselves."""

from pathlib import Path

import memory


class _Choosy(memory.Tagger):
    """Keeps only the types that its `wanted` text names."""

    deterministic = False

    def predict(self, sentences):
        wanted = self.wanted()
        self.known = {word: kind for word, kind in self.known.items() if kind in wanted}
        return super().predict(sentences)


class InWorkingFolder(_Choosy):
    def wanted(self):
        return Path("lists/wanted.txt").read_text()


class BesideItself(_Choosy):
    def wanted(self):
        return (Path(__file__).with_name("lists") / "wanted.txt").read_text()


class WholeFolder(_Choosy):
    def wanted(self):
        return "".join(path.read_text() for path in Path("lists").glob("*.txt"))


class OwnLog(memory.Tagger):
    deterministic = False

    def fit(self, train, dev, context):
        with Path("log").open("a") as log:
            log.write("x")
        Path("log").read_text()
        super().fit(train, dev, context)
