"""A network that starts from one trained on other languages."""

import torch

from benchmark.models.neural.network import Network
from benchmark.models.neural.vocabulary import Vocabulary


@torch.no_grad()
def start_from(
    network: Network, vocabulary: Vocabulary, source: Network, source_vocabulary: Vocabulary
) -> None:
    """Copy the source's weights. `vocabulary` extends the source's; labels are matched by name."""
    table = network.inputs.table
    table.zero_()  # A new word then looks as an unseen one did to the source.
    for part, rows in source_vocabulary.rows.items():
        ours = [vocabulary.rows[part][value] for value in rows]
        table[ours] = source.inputs.table[list(rows.values())]

    shared = [name for name in source.labels.names if name in network.labels.names]
    ours, theirs = ([n.labels.names.index(name) for name in shared] for n in (network, source))
    network.output.weight[ours] = source.output.weight[theirs]
    network.output.bias[ours] = source.output.bias[theirs]
    ours, theirs = [*ours, -1], [*theirs, -1]  # The sentence boundary.
    network.transitions[torch.tensor(ours)[:, None], ours] = source.transitions[theirs][:, theirs]

    weights = network.state_dict()
    for name, values in source.state_dict().items():
        if name != "inputs.table" and name.startswith(("inputs.", "encoder.")):
            weights[name][: len(values)] = values  # New letters come after the source's.
