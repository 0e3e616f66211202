"""Made-up corpora, and the command line as a user calls it."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmark.corpus.predictions.for_score import read_sides
from benchmark.corpus.reading.schema import DEFAULTS
from benchmark.corpus.types import Sentence, Span
from benchmark.corpus.writers import render

ROOT = Path(__file__).parents[1]
PLUGINS = ROOT / "tests" / "plugins"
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


def write_raw(path, sentences):
    path.write_text("".join(" ".join(sentence.tokens) + "\n" for sentence in sentences), "utf-8")
    return path


def write_splits(folder, **splits):
    splits = splits or {"train": made_up(60), "dev": made_up(15, 1), "test": made_up(25, 2)}
    for name, sentences in splits.items():
        write(folder / f"{name}.txt", sentences)
    return folder


def read_scored(gold, predictions=None, options=DEFAULTS):
    aligned, _ = read_sides(gold, predictions, options)
    return aligned.gold, aligned.predicted, aligned.notes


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


def everything_in(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    contents = [
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    ]
    return repr([files, contents])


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


def copy_plugin(name, to=None):
    """Copy a file of `tests/plugins`, with those it imports, and give what `--model` takes.

    `name` is `file` or `file:Class`. The copy is `to`, or has its own name in the working folder.
    """
    stem, _, attribute = name.partition(":")
    source, to = (PLUGINS / f"{stem}.py").read_text("utf-8"), Path(to or f"{stem}.py")
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_text(source, "utf-8")
    for imported in re.findall(r"^(?:from|import) (\w+)", source, re.M):
        if (PLUGINS / f"{imported}.py").exists():
            copy_plugin(imported, to.with_name(f"{imported}.py"))
    return f"{os.path.relpath(to)}:{attribute or 'Tagger'}"


def articles(count, length=20):
    """Sentences in which each article has names of its own, whose spelling tells nothing."""
    chance = random.Random(0)
    sentences = []
    for number in range(count):
        names = {k: ["".join(chance.choices("bdfgklmnaeiou", k=7)).title()] for k in NAMES}
        sentences += made_up(length, number, names)
    return sentences
