"""A loaded `crf` beside sklearn-crfsuite, each called with one sentence at a time."""

import time
from functools import partial

import plain_crfsuite as plain
from measure import ratio

import benchmark


def seconds(tag, sentences):
    started = time.process_time()
    for sentence in sentences:
        tag(sentence)
    return time.process_time() - started


def peer(crf, templates, rows):
    return crf.predict_single(plain.features(rows, templates))


def one_by_one():
    """We get raw text, and give offsets and confidences. The peer gets tokens and POS for free."""
    train, test = (plain.read(f"yoruba/{split}.conll") for split in ("train", "test"))
    texts = [" ".join(row[0] for row in rows) for rows in test]
    for pos, example in [("none", benchmark.Sentence(())), ("predict", plain.WITH_POS)]:
        benchmark.run("yoruba", pos=pos, seeds=1, save=f"pos-{pos}", out="one-by-one")
        templates = plain.templates_for("CF", "token", example)
        theirs = partial(peer, plain.fit(train, templates, "pa"), templates)
        rounds = []
        for _ in range(5):
            ours = benchmark.load(f"pos-{pos}")  # Anew, so that it remembers no word.
            ours("A")
            rounds.append((seconds(ours, texts), seconds(theirs, test)))
        times = sorted(rounds, key=lambda pair: pair[1] / pair[0])[2]
        note = f"{1e6 * times[0] / len(test):.0f} µs a sentence"
        ratio(f"a sentence at a time, --pos {pos}", *times, note)
