"""How many planted label errors `bench review` puts in its top tenth, and how long it takes.

python tests/speed/planted.py --seeds 1,2,3
"""

import argparse
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import benchmark
from benchmark.corpus.types import Span, entity_types
from benchmark.corpus.writers import render
from benchmark.models.catalogue import CRF
from benchmark.models.crf.model import FeatureCRF
from benchmark.options import Options
from benchmark.registry.datasets import find_sources


def spoilt(sentence, kinds, types, chance):
    """Each kind of error that fits one of its entities, with the spans that it would leave."""
    span = chance.choice(sentence.spans)
    rest = [other for other in sentence.spans if other != span]
    free = set(range(len(sentence))) - {at for s in sentence.spans for at in range(s.start, s.end)}
    found = {
        "dropped": rest,
        "retyped": [*rest, replace(span, type=chance.choice(sorted(set(types) - {span.type})))],
    }
    if span.end - span.start > 1:
        ends = [replace(span, end=span.end - 1), replace(span, start=span.start + 1)]
        found["shortened"] = [*rest, chance.choice(ends)]
    if span.end in free:
        found["lengthened"] = [*rest, replace(span, end=span.end + 1)]
    if words := sorted(at for at in free if sentence.tokens[at].isalpha()):
        at = chance.choice(words)
        found["invented"] = [*sentence.spans, Span(at, at + 1, chance.choice(types))]
    return {kind: spans for kind, spans in found.items() if kind in kinds}


def plant(sentences, kinds, seed):
    """The sentences with an error in one in twenty, and each error's kind by its index."""
    chance, types, sentences = random.Random(seed), entity_types(sentences), list(sentences)
    candidates = [index for index, sentence in enumerate(sentences) if sentence.spans]
    planted = {}
    for index in chance.sample(candidates, len(candidates)):
        if len(planted) < len(sentences) // 20 and (
            ways := spoilt(sentences[index], kinds, types, chance)
        ):
            planted[index] = chance.choice(sorted(ways))
            spans = tuple(sorted(ways[planted[index]]))
            sentences[index] = replace(sentences[index], spans=spans)
    return sentences, planted


def review(sentences, folder):
    """The indexes of the sentences in the top tenth, found from the lines that are reported."""
    file = folder / "planted.txt"
    file.write_text(render(sentences, "conll"), "utf-8", newline="")
    by_line = [index for index, s in enumerate(sentences) for _ in range(len(s) + 1)]
    found = benchmark.review(file, top=len(sentences) // 10, out=folder)
    return {by_line[suspect["line"] - 1] for suspect in found.as_dict()["suspects"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="masakhaner:all")
    parser.add_argument("--splits", default="train,dev,test")
    parser.add_argument("--kinds", default="dropped,retyped,shortened")
    parser.add_argument("--seeds", default="1,2,3")
    given = parser.parse_args()
    means, by_kind = [], {}
    for source in find_sources(given.dataset, Options()):
        splits = source.corpus.splits
        clean = [sentence for name in given.splits.split(",") for sentence in splits[name]]
        model, started = FeatureCRF("CF", **CRF.settings), time.process_time()
        model.fit(splits["train"], (), benchmark.Context())
        training, shares, seconds = time.process_time() - started, [], []
        for seed in map(int, given.seeds.split(",")):
            sentences, planted = plant(clean, given.kinds.split(","), seed)
            with tempfile.TemporaryDirectory() as folder:
                started = time.process_time()
                top = review(sentences, Path(folder))
                seconds.append(time.process_time() - started)
            shares.append(fmean(index in top for index in planted))
            for index, kind in planted.items():
                by_kind.setdefault(kind, []).append(index in top)
        means.append(fmean(shares))
        trainings = fmean(seconds) / training
        print(f"{source.name:16} {means[-1]:6.1%} in {trainings:.1f} trainings", flush=True)
    print(f"{'mean':16} {fmean(means):6.1%}")
    print(", ".join(f"{kind} {fmean(found):.1%}" for kind, found in sorted(by_kind.items())))


if __name__ == "__main__":
    main()
