"""A Hugging Face encoder that is never trained, and gives each word a vector in its context."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import loky
import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from benchmark.models.neural.hf.integers import arithmetic, use_integers
from benchmark.models.neural.hf.pretrained import Pretrained, Window
from benchmark.models.neural.runtime import as_array, loading, torch_session
from benchmark.models.protocol import Context
from benchmark.problems import BenchError

_DEPTH = 2 / 3  # The last layers serve the encoder's own task, and know less of names.
_PIECES_IN_A_BATCH = {"cpu": 768, "cuda": 16_384}
_EXAMPLE_SHAPE = (8, 48)
_COMMON_PIECES = 20_000
_LARGEST_HALF = float(np.finfo(np.float16).max)


class FrozenEncoder:
    def __init__(self, name: str, revision: str | None, context: Context) -> None:
        self.context = context
        with torch_session(context) as device:
            self.reader = Pretrained(name, AutoModel, context, revision, _DEPTH, drops_marks=True)
            if missing := self.reader.untrained:
                raise BenchError(f"--encoder: {name} has no weights for {missing[0]}.")
            self.reader.eval().requires_grad_(False).to(device, torch.float32)
            with loading(f"'{name}' as an encoder of text"):
                self.size = self._read_example().shape[-1]
            if arithmetic(context) == "int8":
                use_integers(self.reader, self._read_example)

    def _read_example(self) -> torch.Tensor:
        """Made-up text, the same for every corpus. Pieces are numbered by frequency, roughly."""
        reader, (count, length) = self.reader, _EXAMPLE_SHAPE
        common = min(_COMMON_PIECES, len(reader.tokenizer) - 1)
        pieces = common ** np.random.RandomState(0).random_sample((count, min(length, reader.room)))
        return reader.states(pieces.astype(int).tolist())

    def unknown_counts(self, sentences: Sequence[Sequence[str]]) -> list[int]:
        """For each sentence, the words that hold a piece which the vocabulary lacks."""
        unknown = self.reader.unknown_words(word for words in sentences for word in words)
        return [sum(word in unknown for word in words) for words in sentences]

    def vectors(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.float16]:
        """A row for each word, end to end: the mean of its pieces.

        Only windows of one length share a batch, and a batch has one thread. So nothing is
        padded, and a sentence's vectors depend on neither its company nor the cores.
        """
        found = np.empty((sum(map(len, sentences)), self.size), np.float16)
        by_length: dict[int, list[tuple[int, Window]]] = defaultdict(list)
        row = 0
        for window in self.reader.windows(sentences):
            by_length[len(window.pieces)].append((row, window))
            row += len(window.places)

        @torch.no_grad()
        def fill(batch: list[tuple[int, Window]]) -> None:
            states = as_array(self.reader.states([window.pieces for _, window in batch]))
            for (first, window), own in zip(batch, states, strict=True):
                sizes = np.diff([*window.places, window.end])
                means = np.add.reduceat(own[: window.end], window.places) / sizes[:, None]
                found[first : first + len(means)] = means.clip(-_LARGEST_HALF, _LARGEST_HALF)

        with torch_session(self.context) as device:
            batches = []
            for length, alike in sorted(by_length.items(), reverse=True):
                waiting, count = iter(alike), max(_PIECES_IN_A_BATCH[device.type] // length, 1)
                while batch := list(islice(waiting, count)):
                    batches.append(batch)
            with ThreadPoolExecutor(1 if device.type == "cuda" else loky.cpu_count()) as threads:
                list(threads.map(fill, batches))
        return found
