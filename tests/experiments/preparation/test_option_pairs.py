"""Every pair of the options that bring, split or score data, with a spy as model and as member.

Each file of other data holds the whole target, so whatever the gate lets slip shows in the spy.
The spy passes for a built-in model, so that it runs in this process and the test stays quick.
"""

import hashlib
import importlib.util
import inspect
import random
import re
import shutil
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint
from itertools import chain, combinations
from types import SimpleNamespace

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.corpus.dataset import PosSource
from benchmark.corpus.download import PinnedFile
from benchmark.parameters import parameters_of
from benchmark.registry import entry_points
from benchmark.store.results import Store
from support import write, write_raw, write_splits

# What to try for each option. One that is neither here nor among BRINGS_NO_DATA fails the test.
TRIED = {
    "dataset": "target,second",
    "columns": "token,tag",
    "encoding": "utf-8",
    "sheet": "any",
    "labels": "O,B-PER,B-LOC",
    "offsets": "characters",
    "unit": "character",
    "map": "LOC=PLACE",
    "data_dir": "copy",
    "group": "sentence",
    "folds": 2,
    "strict": True,
    "language": "qaa",
    "pos": "predict",
    "diacritics": "strip-tones",
    "test_diacritics": "strip-all",
    "train_on": "instead",
    "add_train": "added.txt",
    "transfer_from": "source.txt",
    "gazetteer": "names.tsv",
    "unlabelled": "raw.txt",
    "encoder": "encoder",
    "settings": "search",
    "split": "dev",
    "fractions": 70,
    "sizes": 20,
    "select": "uncertain",
    "save": "kept",
    "refit": True,
}
BRINGS_NO_DATA = {"model", "features", "seeds", "name", "threads", "out", "jobs", "device"}
BRINGS_NO_DATA |= {"cluster", "force", "trust_code", "dry_run", "progress"}
NEEDS = {"pos": {"language": "qaa"}, "refit": {"save": "kept"}, "select": {"fractions": 70}}
OF_CURVES = {"fractions", "sizes", "select"}
OF_FILES = {"train_on", "add_train", "transfer_from", "gazetteer", "unlabelled"}
REFUSED = {
    "train_on": {"transfer_from", "add_train", "folds", "settings", "pos", "refit"},
    "split": {"folds", "test_diacritics"},
    "folds": {"settings", "save"},
    "sizes": {"fractions", "select"},
    "dataset": {"data_dir", "save", "refit"},
    "unit": {"pos"},
    "save": OF_CURVES,
    "refit": OF_CURVES,
}


def _sentences(count, chance):
    """No two share a word, so each can be told apart however it is cut or spelled."""

    def word():
        return "".join(chance.choices("bdfgklmnprstwy", k=7)) + chance.choice("áà")

    spans = (Span(1, 2, "PER"), Span(3, 4, "LOC"))
    return [Sentence((word(), word().title(), word(), word().title()), spans) for _ in range(count)]


_chance = random.Random(0)
TRAIN, DEV, TEST, SECOND, ADDED, *OTHER = (
    _sentences(count, _chance) for count in (40, 8, 8, 36, 10, 30, 30)
)
LABELLED = TRAIN + DEV + TEST + SECOND + ADDED


def text_of(sentence):
    return re.sub("[áà]", "a", "".join(sentence.tokens).lower())


def texts(*groups):
    return set(map(text_of, chain(*groups)))


@dataclass
class Fit:
    train: list
    dev: list
    other_languages: list
    raw_text: list
    tagged: list = field(default_factory=list)


FITS = []


class Spy:
    def __init__(self, size):
        self.log = None

    def fit(self, train, dev, context):
        self.log, self.usage = (
            Fit(train, dev, context.other_languages, context.raw_text),
            context.usage,
        )
        FITS.append(self.log)
        self._count([*train, *dev, *context.other_languages, *context.raw_text])

    def predict(self, sentences):
        if self.log:
            self.log.tagged += sentences
            self._count(sentences)
        return [[] for _ in sentences]

    def _count(self, sentences):
        """A checksum of its inputs, which is stored with the run."""
        seen = [
            (s.tokens, s.spans, s.pos, s.hints, [v.values.tobytes() for v in s.vectors])
            for s in sentences
        ]
        self.usage["inputs"] += zlib.crc32(repr(seen).encode())

    def save(self, folder):
        (folder / "nothing").touch()

    def load(self, folder, context):
        pass


def _pos_tag(sentence):
    return f"T{zlib.crc32(text_of(sentence).encode())}"


@pytest.fixture
def spy(here, monkeypatch):
    """Registers the spy, and POS data in which each sentence has a tag of its own."""
    rows = ("".join(f"{t} {_pos_tag(s)}\n" for t in s.tokens) for s in LABELLED + OTHER[0][:2])
    content = "\n".join(rows).encode()
    (here / "pos.txt").write_bytes(content)
    monkeypatch.setenv("BENCH_MIRROR", str(here))
    pos = PosSource("pos", (PinnedFile("pos.txt", hashlib.sha256(content).hexdigest()),))
    accepts = ("pos", "hints", "label scores", "vectors", "other languages", "raw text")
    module = SimpleNamespace(
        __spec__=None,
        Spy=Spy,
        model=benchmark.ModelInfo("benchmark.spy:Spy", settings={"size": 1}, accepts=accepts),
        dataset=benchmark.Dataset(language="qaa", pos_source=pos),
    )
    monkeypatch.setitem(sys.modules, "benchmark.spy", module)
    for kind in ("model", "dataset"):
        entry = EntryPoint("spy", f"benchmark.spy:{kind}", f"benchmark.{kind}s")
        monkeypatch.setitem(entry_points.entries(kind), "spy", entry)
    # Drawing the board would take most of the time.
    _ = benchmark.run, benchmark.curve
    for name, loaded in list(sys.modules.items()):
        if name.startswith("benchmark.api.") and hasattr(loaded, "refresh_board"):
            monkeypatch.setattr(loaded, "refresh_board", lambda store: None)


def write_targets(here, has_dev):
    splits = {"train": TRAIN, "test": TEST} | ({"dev": DEV} if has_dev else {})
    write_splits(here / "target", **splits)
    write_splits(here / "copy", **splits)
    write_splits(here / "second", train=SECOND[:30], test=SECOND[30:])


def write_other_data(here, version):
    """Two versions of the same files, which must never get one key."""
    other = OTHER[version]
    write(here / "added.txt", ADDED[version:] + TEST[:2] + TRAIN[-2:] + SECOND[30:])
    write(here / "source.txt", other + LABELLED)
    write_raw(here / "raw.txt", other + LABELLED)
    write_splits(here / "instead", train=LABELLED + other, test=other[:1])
    (here / "names.tsv").write_text(f"{TRAIN[version].tokens[1]}\tPER\n", "utf-8")


def faults_of_fit(fit, options):
    tagged, dev = texts(fit.tagged), texts(fit.dev)
    learnt = texts(fit.train, fit.other_languages, fit.raw_text)
    if learnt & (tagged | dev):
        yield "it learns from text that it is scored or tuned on"
    if any(sentence.spans for sentence in chain(fit.tagged, fit.raw_text)):
        yield "it gets the labels of what it tags"
    if (
        options.get("split") == "dev"
        and "dataset" not in options
        and texts(TEST) & (learnt | tagged)
    ):
        yield "it sees test"
    if "unit" in options:  # Single letters are no sentence's own.
        return
    if any(any(s.hints.get("names-type", ())) for s in chain(fit.train, fit.tagged)):
        yield "transfer has learnt the target's labels"
    # Sentences that a fit sets aside from train are its own to know.
    is_scored = texts(TEST, SECOND[30:], DEV, TRAIN if options.keys() & {"folds", "split"} else ())
    for sentence in (s for s in fit.tagged if text_of(s) in is_scored):
        if _pos_tag(sentence) in (sentence.pos or ()):
            yield "the POS tagger has learnt from held-out text"
        if any(sentence.hints.get("raw-capitals", ())):
            yield "the clusters have learnt from held-out text"


def faults_of_command(fits, run, options, has_dev):
    """Of one command with one dataset, one point and one seed."""
    given_dev = texts(DEV) if has_dev else set()
    if options.get("split") == "dev" and not has_dev and "train_on" not in options:
        given_dev = texts(fits[0].dev)
    if options.get("refit"):
        *fits, last = fits
        everything = texts(TRAIN, TEST, DEV if has_dev else ())
        if not texts(last.train, last.dev) >= everything:
            yield "the refit lacks labelled sentences"
        if "add_train" in options and not texts(last.train) >= texts(ADDED[1:]):
            yield "the refit does not train on the added sentences"
    for fit in fits:
        yield from faults_of_fit(fit, options)
        if "add_train" in options and texts(fit.dev) & texts(ADDED):
            yield "added sentences serve as dev"
    if "dataset" in options:
        return
    used = texts(*(fit.train for fit in fits), *(fit.dev for fit in fits)) - given_dev
    if "folds" not in options and len(used) != run.train_sentences:
        yield f"it uses the labels of {len(used)} sentences, and says {run.train_sentences}"
    if "add_train" in options and not options.keys() & OF_CURVES:
        new = [texts(fit.train) - texts(TRAIN, DEV, TEST) for fit in fits]
        if {len(one) for one in new} != {run.details["added"]}:
            yield "it trains on other added sentences than it says"


def run_with(pair, role):
    options = {name: TRIED[name] for name in pair}
    for name in pair:
        options = NEEDS.get(name, {}) | options
    settings = {"members": "spy", "neighbours": 0} if role == "ensemble" else {}
    if "settings" in options:
        settings |= {"neighbours": [0, 1]} if role == "ensemble" else {"size": [1, 2]}
    given = {"dataset": "target", **options, "settings": settings, "seeds": 1, "jobs": 1}
    command = benchmark.curve if options.keys() & OF_CURVES else benchmark.run
    FITS.clear()
    shutil.rmtree("results", ignore_errors=True)
    shutil.rmtree("kept", ignore_errors=True)
    return options, command(model=role, device="cpu", **given).runs[0]


def test_every_option_is_tried_or_brings_no_data():
    commands = (benchmark.run, benchmark.curve)
    declared = {name for one in commands for name in parameters_of(inspect.unwrap(one))}
    assert declared - BRINGS_NO_DATA == set(TRIED)


@pytest.mark.parametrize("has_dev", [False, True], ids=["without dev", "with dev"])
@pytest.mark.parametrize("role", ["spy", "ensemble"], ids=["as model", "as member"])
def test_no_pair_of_options_leaks_or_shares_a_key(here, spy, role, has_dev):
    names = list(TRIED)
    if importlib.util.find_spec("transformers"):
        from tiny_encoders import tiny_encoder

        (here / "encoder").mkdir()
        tiny_encoder(here / "encoder", LABELLED)
    else:
        names.remove("encoder")
    write_targets(here, has_dev)
    faults, inputs_by_key = defaultdict(list), defaultdict(dict)
    for version in (0, 1):
        write_other_data(here, version)
        for pair in combinations(names, 2):
            if version and not OF_FILES.intersection(pair):
                continue
            if pair[1] in REFUSED.get(pair[0], ()) or pair[0] in REFUSED.get(pair[1], ()):
                with pytest.raises(BenchError):
                    run_with(pair, role)
                continue
            try:
                options, run = run_with(pair, role)
            except BenchError as error:
                faults[f"refused: {error}"].append("+".join(pair))
                continue
            for fault in set(faults_of_command(list(FITS), run, options, has_dev)):
                faults[re.sub(r"\d+", "N", fault)].append("+".join(pair))
            for record in Store("results").records():
                inputs = repr(record.details["usage_by_split"])
                inputs_by_key[record.spec.key][inputs] = "+".join(pair)
    for pairs in inputs_by_key.values():
        if len(pairs) > 1:
            faults["other inputs have the same key"].append(" and ".join(pairs.values()))
    assert not faults, "\n".join(f"{fault}: {sorted(set(by))}" for fault, by in faults.items())
