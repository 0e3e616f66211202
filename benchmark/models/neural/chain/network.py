"""Input layer, encoder and CRF as one network, with its loss from the linear-chain kernel."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from benchmark.features.numbering import Integers
from benchmark.linear_chain.kernel import Floats
from benchmark.linear_chain.labels import SpanLabels, path_loss
from benchmark.models.neural.chain.encoders import BiLSTM, IteratedDilatedCNN
from benchmark.models.neural.chain.inputs import Batch, InputLayer
from benchmark.models.neural.chain.vocabulary import Encoded
from benchmark.models.neural.runtime import as_array
from benchmark.models.neural.training import Dropout, by_length

ContextEncoder = BiLSTM | IteratedDilatedCNN

# Smaller gradients would turn denormal further down, where some CPUs are very slow.
_NEGLIGIBLE_GRADIENT = 1e-10


class ChainLoss(torch.autograd.Function):
    """The gold paths' negative log-likelihood. The kernel runs on the CPU on any device."""

    @staticmethod
    def forward(
        ctx: Any,
        scores: Tensor,
        transitions: Tensor,
        gold: Integers,
        lengths: Integers,
        allowed: NDArray[np.bool_],
    ) -> Tensor:
        loss, by_score, by_step = path_loss(
            as_array(scores), lengths, as_array(transitions), allowed, gold
        )
        by_score[np.abs(by_score) < _NEGLIGIBLE_GRADIENT] = 0
        ctx.save_for_backward(scores.new_tensor(by_score), scores.new_tensor(by_step))
        return scores.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        by_score, by_step = ctx.saved_tensors
        return outer * by_score, outer * by_step, None, None, None


class Network(nn.Module):
    def __init__(
        self, inputs: InputLayer, encoder: ContextEncoder, labels: SpanLabels, dropout: float
    ) -> None:
        super().__init__()
        self.inputs = inputs
        self.encoder = encoder
        self.labels = labels
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(encoder.size, len(labels))
        self.transitions = nn.Parameter(torch.zeros(labels.allowed.shape))

    def loss(self, batch: Batch, gold: Integers) -> Tensor:
        outputs = self.encoder(self.dropout(self.inputs(batch)), batch.lengths)
        gold, lengths = np.tile(gold, len(outputs)), np.tile(batch.lengths, len(outputs))
        scores = self.output(self.dropout(torch.cat(outputs)))
        total: Tensor = ChainLoss.apply(  # type: ignore[no-untyped-call]
            scores, self.transitions, gold, lengths, self.labels.allowed
        )
        return total / len(outputs)

    def chain_scores(self, encoded: Encoded) -> tuple[Floats, list[int], Floats]:
        """Scores, lengths and transitions, as `SpanLabels` decodes them."""
        self.eval()
        lengths = encoded.lengths.tolist()
        scores = np.zeros((len(encoded.words), len(self.labels)), np.float32)
        with torch.no_grad():
            for sentences in by_length(lengths):
                batch = Batch(encoded, encoded.tokens_of(sentences), encoded.lengths[sentences])
                states = self.encoder(self.inputs(batch), batch.lengths)[-1]
                scores[batch.tokens] = as_array(self.output(states))
        return scores, lengths, as_array(self.transitions)
