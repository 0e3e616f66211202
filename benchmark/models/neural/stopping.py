"""The choice of the best epoch on dev, for every model that trains."""

from collections.abc import Sequence

from torch import nn

from benchmark.corpus.types import Sentence
from benchmark.evaluation.scores import SpanLists, evaluate
from benchmark.models.protocol import Context


class BestEpoch:
    """Keeps the weights that scored best.

    A tie goes to the later epoch, so a dev split that cannot tell epochs apart (it is tiny, or
    nothing is found in it yet) neither stops training nor brings back an untrained model.
    """

    def __init__(self, dev: Sequence[Sentence], network: nn.Module) -> None:
        self.gold = [sentence.spans for sentence in dev]
        self.network = network
        self.history: list[float] = []
        self.epoch = 0

    def offer(self, predicted: SpanLists) -> None:
        """Close an epoch, given what the network now predicts on dev."""
        self.history.append(evaluate(self.gold, predicted).total.f1)
        if self.history[-1] == max(self.history):
            self.epoch = len(self.history)
            self.weights = {
                name: values.detach().to("cpu", copy=True)
                for name, values in self.network.named_parameters()
                if values.requires_grad
            }

    def restore(self, context: Context) -> None:
        self.network.load_state_dict(self.weights, strict=False)
        del self.weights
        context.details["best_epoch"] = self.epoch
        context.details["dev_f1_by_epoch"] = [round(f1, 4) for f1 in self.history]
