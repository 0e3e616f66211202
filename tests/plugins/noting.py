"""Taggers that find nothing, and each note one thing while they train."""

from pathlib import Path

import numpy as np
import silent


class Neighbour(silent.Tagger):
    def fit(self, train, dev, context):
        import util

        context.details["folder"] = util.FOLDER


class FileBeside(silent.Tagger):
    def fit(self, train, dev, context):
        context.details["beside"] = Path(__file__ + ".txt").read_text()


class OddDetails(silent.Tagger):
    def fit(self, train, dev, context):
        context.details.update(loss=float("nan"), best=np.float32(0.5), me=OddDetails)
        context.details[1, 2] = [float("inf")]


class OpenLog(silent.Tagger):
    def fit(self, train, dev, context):
        OpenLog.log = Path("log").open("w")  # noqa: SIM115
        self.log.write("x")


class PromptLength(silent.Tagger):
    def __init__(self, prompt=""):
        self.prompt = prompt

    def fit(self, train, dev, context):
        context.details["length"] = len(self.prompt)


class UnknownShare(silent.Tagger):
    resources = ("pretrained encoder",)

    def fit(self, train, dev, context):
        context.details["unknown_token_share"] = float("nan")
