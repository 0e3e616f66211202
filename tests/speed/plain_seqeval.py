"""The script that a researcher would write on seqeval: plain_seqeval.py GOLD PRED"""

import sys
from pathlib import Path

from seqeval.metrics import classification_report


def tags(path):
    blocks = Path(path).read_text("utf-8").strip().split("\n\n")
    return [[line.rsplit("\t", 1)[1] for line in block.split("\n")] for block in blocks]


print(classification_report(tags(sys.argv[1]), tags(sys.argv[2]), digits=4))
