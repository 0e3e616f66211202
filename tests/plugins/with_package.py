from pathlib import Path

import memory

Path("ran").touch()


class Tagger(memory.Tagger):
    """Takes its one type from a package beside it."""

    def predict(self, sentences):
        from tools.kinds import KIND

        self.known = dict.fromkeys(self.known, KIND)
        return super().predict(sentences)
