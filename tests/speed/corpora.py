"""The text that jobs share. Each job runs in one scratch folder, which holds `yoruba`'s splits."""

from itertools import chain
from pathlib import Path

import benchmark
from benchmark.annotators.protocol import first_tokens

MILLION = 1_000_000


def sentences(dataset, split):
    path = benchmark.export(dataset, out=dataset.replace(":", "-")).files[split]
    return benchmark.read_corpus(path).splits["all"]


def masakhaner2(languages, tokens):
    found = chain.from_iterable(sentences(f"masakhaner2:{code}", "train") for code in languages)
    return first_tokens(found, tokens)


def million_tokens():
    return masakhaner2(["yor", "ibo", "kin", "nya", "swa", "hau"], MILLION)


def write_text(name, some):
    Path(name).write_text("".join(" ".join(one.tokens) + "\n" for one in some), "utf-8")
