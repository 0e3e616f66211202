"""Saved models on text as people write it, and their calibration: as_written.py [dev|test]."""

import sys
import tempfile
from contextlib import chdir
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mean

import benchmark
from benchmark.corpus.download import fetch
from benchmark.evaluation.scores import Score
from benchmark.options import Options
from benchmark.registry.datasets import find_source

LANGUAGES = [f"masakhaner:{c}" for c in "amh hau ibo kin lug luo pcm swa wol yor".split()]  # noqa: SIM905
_CLOSING = {*".,:;!?%…)]}”»።፣፤፥፦"}
_OPENING = {*"([{“«$£#@"}
_JOINING = {*"-‐/"}


def write_out(tokens, space=" "):
    """The text, with punctuation and hyphens closed up, and each token's place in it."""
    text, places, quoting, is_closed = "", [], False, True
    for token, following in pairwise([*tokens, ""]):
        is_quote = set(token) == {'"'}
        token = '"' if is_quote else token  # MasakhaNER has four for one.
        if not (is_closed or token in _CLOSING | _JOINING or (is_quote and quoting)):
            text += space
        in_number = token in ".,:" and text[-1:].isdigit() and following[:1].isdigit()
        places.append((len(text), len(text := text + token)))
        quoting ^= is_quote
        is_closed = in_number or token in _OPENING | _JOINING or (is_quote and quoting)
    return text, places


def write_unspaced(tokens):
    return "".join(tokens), list(pairwise(accumulate(map(len, tokens), initial=0)))


def as_written(tagger, sentences, write):
    """F1 by offsets, and the expected calibration error over ten bins of equal width."""
    written = [write(sentence.tokens) for sentence in sentences]
    lines = tagger.tag([text for text, _ in written])
    right, gaps = [], [0.0] * 10
    for sentence, (_, places), line in zip(sentences, written, lines, strict=True):
        gold = {(places[s.start][0], places[s.end - 1][1], s.type) for s in sentence.spans}
        for entity in line.entities:
            right.append(entity[:3] in gold)
            gaps[min(int(10 * entity.confidence), 9)] += entity.confidence - right[-1]
    score = Score(sum(len(s.spans) for s in sentences), len(right), sum(right))
    return score.f1, sum(map(abs, gaps)) / len(right)


def measure(dataset, split, write):
    name = dataset.replace(":", "-")
    (run,) = benchmark.run(dataset, seeds=1, save=f"models/{name}").runs
    path = benchmark.export(dataset, out=f"splits/{name}").files[split]
    sentences = benchmark.read_corpus(path).splits["all"]
    f1, error = as_written(benchmark.load(f"models/{name}"), sentences, write)
    given = run.f1 if split == "test" else run.dev_f1
    print(f"{dataset:18} {100 * given:9.2f} {100 * f1:10.2f} {error:6.3f}", flush=True)
    return error


def main(split="test"):
    print(f"{split:18} bench run as written    ECE")
    errors = [
        measure(name, split, partial(write_out, space="፡" if name.endswith("amh") else " "))
        for name in LANGUAGES
    ]
    print(f"Mean ECE of the ten: {mean(errors):.3f}")
    measure("masakhaner2:twi", split, write_out)
    Path("uner-zh-words").mkdir()
    for name, pin in find_source("uner-zh", Options()).dataset.files.items():
        Path(f"uner-zh-words/{name}.iob2").write_bytes(fetch(pin).read_bytes())
    measure("uner-zh-words", split, write_unspaced)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(*sys.argv[1:])
