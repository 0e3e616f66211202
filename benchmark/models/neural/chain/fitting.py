"""The settings and the training loop of `bilstm-crf` and `idcnn-crf`."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from benchmark.corpus.types import Sentence
from benchmark.models.neural.chain.network import Batch, Network
from benchmark.models.neural.chain.vocabulary import Encoded, Vocabulary
from benchmark.models.neural.runtime import keep_freed_memory
from benchmark.models.neural.training import BestEpoch, fitting_batch_size, shuffled_by_length
from benchmark.models.protocol import Context
from benchmark.models.unmarked import TrainingSpellings

_TABLE_RATE = 0.12
_LARGEST_GRADIENT = 5.0
_AVERAGE_EVERY = 8  # Updates. Averaging touches the whole table, which an update does not.
_AVERAGE_WINDOW = 0.4  # The share of the training so far that the average mostly covers.


class EntitySwapper:
    """Makes batches in which some entities are swapped for others of their type.

    It works on token numbers, so that a token brings its features and label along.
    """

    def __init__(self, train: Sequence[Sentence], encoded: Encoded, share: float) -> None:
        self.train = train
        self.encoded = encoded
        self.share = share
        self.starts: list[int] = encoded.starts.tolist()
        distinct: dict[str, dict[tuple[str, ...], range]] = defaultdict(dict)
        for first, sentence in zip(self.starts, train, strict=False):
            for span in sentence.spans:
                name = sentence.tokens[span.start : span.end]
                distinct[span.type][name] = range(first + span.start, first + span.end)
        self.by_type = {kind: list(names.values()) for kind, names in distinct.items()}

    def batch(self, sentences: Sequence[int], random: np.random.RandomState) -> Batch:
        tokens: list[int] = []
        ends = [0]
        for index in sentences:
            first = copied = self.starts[index]
            for span in self.train[index].spans:
                if random.random() < self.share:
                    others = self.by_type[span.type]
                    tokens += range(copied, first + span.start)
                    tokens += others[random.randint(len(others))]
                    copied = first + span.end
            tokens += range(copied, self.starts[index + 1])
            ends.append(len(tokens))
        return Batch(self.encoded, np.array(tokens, np.int64), np.diff(ends))


@dataclass(frozen=True)
class NetworkSettings:
    epochs: int
    patience: int
    rate: float
    batch_size: int
    entity_swaps: float
    unmarked: float
    source_epochs: int
    hidden: int
    dropout: float
    word_dropout: float
    pos: bool
    diacritics: bool
    embeddings: str
    iterations: int = 1


class Optimiser:
    """Adam for the layers; for the embedding table, AdaGrad on just the rows that a batch used."""

    def __init__(self, network: Network, rate: float) -> None:
        self.table = network.inputs.table
        self.squares = self.table.new_full((len(self.table),), 1e-6)
        self.layers = [values for values in network.parameters() if values is not self.table]
        self.adam = torch.optim.Adam(self.layers, rate, fused=True)

    def step(self, loss: Tensor) -> None:
        *gradients, sparse = torch.autograd.grad(loss, [*self.layers, self.table])
        for values, gradient in zip(self.layers, gradients, strict=True):
            values.grad = gradient.contiguous()
        nn.utils.clip_grad_norm_(self.layers, _LARGEST_GRADIENT, foreach=True)
        self.adam.step()
        with torch.no_grad():
            sparse = sparse.coalesce()
            rows, gradient = sparse.indices()[0], sparse.values()
            self.squares.index_add_(0, rows, gradient.square().mean(dim=1))
            change = gradient * self.squares[rows].rsqrt()[:, None]
            self.table.index_add_(0, rows, change * -_TABLE_RATE)


@torch.no_grad()
def _blend(average: nn.Module, network: nn.Module, share: float) -> None:
    for kept, current in zip(average.parameters(), network.parameters(), strict=True):
        kept.lerp_(current, share)


def train_network(
    network: Network,
    vocabulary: Vocabulary,
    spellings: TrainingSpellings,
    dev: Sequence[Sentence],
    settings: NetworkSettings,
    context: Context,
) -> None:
    """Train, and leave in `network` the running average of the weights that was best on dev."""
    keep_freed_memory()
    labels, train = network.labels, spellings.sentences
    encoded, encoded_dev = vocabulary.encode(train), vocabulary.encode(dev)
    gold = labels.encode(train)
    batch_size = fitting_batch_size(settings.batch_size, spellings.count)
    if network.inputs.in_context:
        network.inputs.in_context.standardise_for(encoded.vectors)
    learner = copy.deepcopy(network, {id(network.inputs.vectors): network.inputs.vectors})
    learner.train().to(network.transitions.device)  # Moving packs an LSTM's weights for cuDNN.
    optimiser = Optimiser(learner, settings.rate)
    random = np.random.RandomState(context.seed)
    swapper = EntitySwapper(train, encoded, settings.entity_swaps)
    best = BestEpoch(dev, network)
    steps = 0
    done = 0.0
    for epoch in range(settings.epochs):
        chosen = spellings.draw(random)
        batches = shuffled_by_length(encoded.lengths[chosen].tolist(), batch_size, random)
        # A guess, for the time left: the best epoch is seldom among the first few.
        last = min(settings.epochs, max(best.epoch, settings.patience // 2) + settings.patience)
        for number, sentences in enumerate(batches, 1):
            batch = swapper.batch(chosen[sentences].tolist(), random)
            optimiser.step(learner.loss(batch, gold[batch.tokens]) / batch_size)
            if (len(batches) - number) % _AVERAGE_EVERY == 0:
                steps += 1
                _blend(network, learner, min(1, 1 / (_AVERAGE_WINDOW * steps)))
                done = max(done, (epoch + number / len(batches)) / last)
                context.progress(done)
        best.offer(labels.best_spans(*network.chain_scores(encoded_dev)))
        if epoch + 1 - best.epoch >= settings.patience:
            break
    best.restore(context)
    context.progress(1.0)
