"""Times our neural models beside their peers on `yoruba`.

Every system trains for one epoch, with the same sizes, batch size and threads, and then tags
the test split. Times include feature extraction. The peers use their libraries as tutorials do.
"""

import os
import pkgutil
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import torch
from measure import ratio, verdict
from torch import nn
from torch.nn.utils import rnn

from benchmark.corpus.types import entity_types
from benchmark.experiments.preparation.gate import Gate
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.target import Target
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.neural import catalogue
from benchmark.models.neural.chain.network import DILATIONS
from benchmark.models.protocol import Context
from benchmark.options import Options
from benchmark.registry.datasets import find_source

SETTINGS = catalogue.IDCNN_CRF.settings
HIDDEN, BATCH_SIZE = SETTINGS["hidden"], SETTINGS["batch_size"]
WORD_SIZE, LETTER_SIZE, SPELLING_SIZE = 128, 32, 64
WARM_UP_SENTENCES = 40
MOST_GIGABYTES = 2
THREADS = int(os.environ.get("BENCH_SPEED_THREADS", 1))
OTHER_TARGETS = [
    ("bilstm-crf", "packed nn.LSTM + pytorch-crf", "epoch", 3),
    ("bilstm-crf", "stock Flair", "epoch", 10),
    ("bilstm-crf", "stock Flair", "predict", 5),
    ("idcnn-crf", "stock Flair", "predict", 5),
]


class PackedLSTM(nn.Module):
    size = 2 * HIDDEN

    def __init__(self, inputs):
        super().__init__()
        self.lstm = nn.LSTM(inputs, HIDDEN, bidirectional=True, batch_first=True)

    def forward(self, tokens, mask):
        packed = rnn.pack_padded_sequence(tokens, mask.sum(1), True, enforce_sorted=False)
        return rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


class PlainConvolutions(nn.Module):
    size = HIDDEN

    def __init__(self, inputs):
        super().__init__()
        self.entry = nn.Conv1d(inputs, HIDDEN, 3, padding=1)
        self.block = nn.ModuleList(nn.Conv1d(HIDDEN, HIDDEN, 3, 1, d, d) for d in DILATIONS)

    def forward(self, tokens, mask):
        states = tokens.transpose(1, 2)
        for layer in [self.entry, *list(self.block) * SETTINGS["iterations"]]:
            states = layer(states * mask[:, None]).relu()
        return states.transpose(1, 2)


class Tutorial(nn.Module):
    """Word embeddings, a character CNN, an encoder and pytorch-crf, on random batches."""

    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder(WORD_SIZE + SPELLING_SIZE)

    def fit(self, train, dev, context):
        from torchcrf import CRF

        labels = SpanLabels(entity_types(train))
        self.words = {w: n for n, w in enumerate({t for s in train for t in s.tokens}, 1)}
        self.letters = {c: n for n, c in enumerate(set("".join(self.words)), 1)}
        self.word_vectors = nn.Embedding(len(self.words) + 1, WORD_SIZE)
        self.letter_vectors = nn.Embedding(len(self.letters) + 1, LETTER_SIZE)
        self.spelling = nn.Conv1d(LETTER_SIZE, SPELLING_SIZE, 3, padding=1)
        self.dropout = nn.Dropout(SETTINGS["dropout"])
        self.output = nn.Linear(self.encoder.size, len(labels))
        self.crf = CRF(len(labels), batch_first=True)
        optimiser = torch.optim.Adam(self.parameters(), SETTINGS["rate"])
        for indices in torch.randperm(len(train)).split(BATCH_SIZE):
            batch = [train[index] for index in indices]
            gold = rnn.pad_sequence([torch.from_numpy(labels.encode([s])) for s in batch], True)
            scores, mask = self(batch)
            optimiser.zero_grad()
            (-self.crf(scores, gold, mask, reduction="mean")).backward()
            optimiser.step()

    def forward(self, batch):
        lengths = [len(sentence) for sentence in batch]
        tokens = [token for sentence in batch for token in sentence.tokens]
        letters = np.zeros((len(tokens), max(map(len, tokens))), np.int64)
        for row, token in zip(letters, tokens, strict=True):
            row[: len(token)] = [self.letters.get(letter, 0) for letter in token]
        spelt = self.spelling(self.letter_vectors(torch.from_numpy(letters)).transpose(1, 2))
        words = self.word_vectors(torch.tensor([self.words.get(token, 0) for token in tokens]))
        inputs = self.dropout(torch.cat([words, spelt.max(dim=2).values], dim=1))
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        states = self.encoder(rnn.pad_sequence(inputs.split(lengths), True), mask)
        return self.output(self.dropout(states)), mask

    @torch.no_grad()
    def predict(self, sentences):
        self.eval()
        for first in range(0, len(sentences), BATCH_SIZE):
            self.crf.decode(*self(sentences[first : first + BATCH_SIZE]))


class StockFlair:
    """Flair's own embeddings, batches and trainer. Our `flair` model is faster than this."""

    def fit(self, train, dev, context):
        import flair

        from benchmark.models.neural.flair import trainer as ours

        with ours.flair_session(context), tempfile.TemporaryDirectory() as folder:
            corpus = flair.data.Corpus(list(map(ours.labelled, train)), sample_missing_splits=False)
            letters = ours.dictionary([c for s in train for c in "".join(s.tokens)], True)
            stack = [
                flair.embeddings.OneHotEmbeddings.from_corpus(corpus, embedding_length=WORD_SIZE),
                flair.embeddings.CharacterEmbeddings(letters, LETTER_SIZE, SPELLING_SIZE // 2),
            ]
            self.tagger = flair.models.SequenceTagger(
                flair.embeddings.StackedEmbeddings(stack),
                ours.dictionary(SpanLabels(entity_types(train)).names, False),
                ours.GOLD,
                hidden_size=HIDDEN,
            )
            flair.trainers.ModelTrainer(self.tagger, corpus).train(
                folder, mini_batch_size=BATCH_SIZE, max_epochs=1, save_final_model=False
            )

    def predict(self, sentences):
        from benchmark.models.neural.flair.trainer import unlabelled

        self.tagger.eval().predict(list(map(unlabelled, sentences)), BATCH_SIZE)


def registered(info):
    sizes = {"epochs": 1, "hidden": HIDDEN, "batch_size": BATCH_SIZE}
    return pkgutil.resolve_name(info.target)(**{**info.settings, **sizes})


SYSTEMS = {
    "bilstm-crf": lambda: registered(catalogue.BILSTM_CRF),
    "idcnn-crf": lambda: registered(catalogue.IDCNN_CRF),
    "packed nn.LSTM + pytorch-crf": lambda: Tutorial(PackedLSTM),
    "nn.Conv1d + pytorch-crf": lambda: Tutorial(PlainConvolutions),
    "stock Flair": StockFlair,
    "flair": lambda: registered(catalogue.FLAIR),
}


def measure(name, train, test):
    torch.set_num_threads(THREADS)
    # The first pass is thrown away: it pays for imports and compilation.
    passes = []
    for sentences in (train[:WARM_UP_SENTENCES], train, train, train):
        model = SYSTEMS[name]()
        started = time.perf_counter()
        model.fit(sentences, [], Context(device="cpu", threads=THREADS))
        fitted = time.perf_counter()
        model.predict(test[: len(sentences)])
        passes.append({"epoch": fitted - started, "predict": time.perf_counter() - fitted})
    times = {what: median(one[what] for one in passes[1:]) for what in passes[0]}
    # Unlike `ru_maxrss`, this peak does not start from the parent's.
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return {**times, "gigabytes": int(kilobytes) / 2**20}


@cache
def yoruba():
    target = Target(find_source("yoruba", Options()), Options())
    [(train, _, [to_tag])] = Preparation(Gate([target]), wants_pos=True).inputs(1.0, seed=0)
    return train, to_tag["test"]


@cache
def measured(name):
    # A process each, so that the peak memory is that system's own.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        found = process.submit(measure, name, *yoruba()).result()
    line = "{}: an epoch {epoch:.2f} s, prediction {predict:.3f} s, at most {gigabytes:.2f} GB"
    print(line.format(name, **found), flush=True)
    return found


def compare(ours, peer, what, target):
    own, theirs = measured(ours), measured(peer)
    fits = verdict(f"{ours}, memory", f"{MOST_GIGABYTES} GB", own["gigabytes"] < MOST_GIGABYTES)
    ratio(f"{ours} {what}, against {peer}", own[what], theirs[what], fits, target)


def idcnn():
    compare("idcnn-crf", "nn.Conv1d + pytorch-crf", "epoch", 3)


def neural():
    for row in OTHER_TARGETS:
        compare(*row)
    measured("flair")
