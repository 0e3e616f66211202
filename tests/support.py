"""Made-up corpora, and the command line as a user calls it."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.types import Sentence, Span
from benchmark.corpus.writers import render

ROOT = Path(__file__).parents[1]
NAMES = {
    "PER": ["Adé", "Bọ́lá Òjó", "Túndé", "Kẹ́mi Àjàyí", "Ṣadé", "Fẹ́mi"],
    "LOC": ["Èkó", "Ìbàdàn", "Ilé Ifẹ̀", "Kánò", "Òṣogbo"],
}
_WORDS = "lọ sí ní rí àti pẹ̀lú ọjà ilé oko omi owó iṣẹ́ àná òní dé wá".split()  # noqa: SIM905


def made_up(count, seed=0, names=NAMES):
    """Easy sentences: a few filler words around one or two names."""
    chance = random.Random(seed)
    sentences = []
    for _ in range(count):
        tokens, spans = [], []
        for kind in chance.choices(list(names), k=chance.randint(1, 2)):
            tokens += chance.choices(_WORDS, k=chance.randint(1, 4))
            name = chance.choice(names[kind]).split()
            spans.append(Span(len(tokens), len(tokens) + len(name), kind))
            tokens += name
        sentences.append(Sentence((*tokens, *chance.choices(_WORDS, k=2), "."), tuple(spans)))
    return sentences


def write(path, sentences, format="conll"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(render(sentences, format), "utf-8")
    return path


def write_splits(folder, **splits):
    splits = splits or {"train": made_up(60), "dev": made_up(15, 1), "test": made_up(25, 2)}
    for name, sentences in splits.items():
        write(folder / f"{name}.txt", sentences)
    return folder


def command(*arguments):
    return [sys.executable, "-m", "benchmark", *map(str, arguments)]


def bench(*arguments, status=0, stdin=None, **environment):
    done = subprocess.run(
        command(*arguments),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **environment},
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def bench_json(*arguments, **options):
    return json.loads(bench(*arguments, "--json", **options).stdout)


def scores(results):
    return sorted((r.dataset, r.system, r.fraction, r.seed, r.f1, r.dev_f1) for r in results.runs)


class Block(NamedTuple):
    note: str
    language: str
    text: str


def blocks(page):
    """A Markdown page's code blocks, each with the comment on the line before it."""
    fenced = r"(?:^<!-- ([^\n]*) -->\n)?^```(\w+)\n(.*?)^```"
    return [Block(*found) for found in re.findall(fenced, page.read_text("utf-8"), re.M | re.S)]


def example(folder, name):
    """Write out one of the files that the docs show."""
    shown = (block for page in ROOT.glob("docs/*.md") for block in blocks(page))
    (text,) = (block.text for block in shown if block.note == f"file: {name}")
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return folder / name
