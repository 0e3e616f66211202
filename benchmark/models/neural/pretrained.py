"""A Hugging Face model that reads sentences of any length, and gives a vector for each token."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmark.models.neural.batches import by_length
from benchmark.models.neural.runtime import loading
from benchmark.models.protocol import Context
from benchmark.problems import log

_LONGEST_WINDOW = 512
_RESERVED_POSITIONS = 2  # RoBERTa and its kin number positions from 2.
_WORD_START = ("▁", "Ġ")
_MANY_UNKNOWN = 0.1


class Window(NamedTuple):
    pieces: list[int]
    places: list[int]  # Where the tokens that this window answers for begin.


def windows(words: Sequence[Sequence[int]], room: int) -> list[Window]:
    """Half-overlapping windows. A token is read in the one where it is nearest the middle."""
    pieces = [piece for word in words for piece in word]
    last = max(len(pieces) - room, 0)
    starts = [*range(0, last, max(room // 2, 1)), last]
    found = [Window(pieces[start : start + room], []) for start in starts]
    place = chosen = 0
    for word in words:
        while chosen + 1 < len(starts) and 2 * place >= starts[chosen] + starts[chosen + 1] + room:
            chosen += 1
        found[chosen].places.append(place - starts[chosen])
        place += len(word)
    return [window for window in found if window.places]


class Pretrained(nn.Module):
    """A model and its tokenizer. `kind` is the class that loads it, such as `AutoModel`."""

    def __init__(self, name: str, kind: Any, context: Context) -> None:
        super().__init__()
        self.name = name
        self.context = context
        self.warned = False
        source = str(Path(name).expanduser()) if name.startswith("~") else name
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            with loading(f"the Hugging Face model '{name}'"):
                self.model, report = kind.from_pretrained(
                    source, output_loading_info=True, trust_remote_code=False
                )
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                    source, add_prefix_space=True, trust_remote_code=False
                )
        finally:
            transformers.logging.set_verbosity(verbosity)
        # The pooler reads whole sentences, and is never used here.
        self.untrained = [key for key in report["missing_keys"] if "pooler" not in key]
        if revision := getattr(self.model.config, "_commit_hash", None):
            context.details["model_revision"] = revision
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        pieces, special = probe["input_ids"], probe["special_tokens_mask"]
        self.opening = pieces[: special.index(0)]
        self.closing = pieces[len(pieces) - special[::-1].index(0) :]
        longest = min(_LONGEST_WINDOW, self.tokenizer.model_max_length)
        positions = getattr(self.model.config, "max_position_embeddings", None) or 0
        if positions > 0:
            longest = min(longest, positions - _RESERVED_POSITIONS)
        self.room = longest - len(self.opening) - len(self.closing)
        self.padding = self.tokenizer.pad_token_id or 0
        unknown = self.tokenizer.unk_token_id
        self.unknown = self.padding if unknown is None else unknown

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The model's output at the first piece of every token, end to end."""
        pieces = self._pieces(word for sentence in sentences for word in sentence)
        every = [w for s in sentences for w in windows([pieces[word] for word in s], self.room)]
        rows = [torch.tensor(self.opening + window.pieces + self.closing) for window in every]
        model = self.model.get_encoder() if self._is_bare_encoder_decoder() else self.model
        outputs: dict[int, Tensor] = {}
        for indices in by_length([len(row) for row in rows]):
            batch = [rows[index] for index in indices]
            ids = pad_sequence(batch, batch_first=True, padding_value=self.padding)
            mask = pad_sequence([torch.ones_like(row) for row in batch], batch_first=True)
            states = model(ids.to(self.model.device), attention_mask=mask.to(self.model.device))[0]
            for index, window_states in zip(indices, states, strict=True):
                outputs[index] = window_states[len(self.opening) :][every[index].places]
        return torch.cat([outputs[index] for index in range(len(every))])

    def report_unknown(self, sentences: Iterable[Sequence[str]]) -> None:
        """Record the share of tokens that hold a piece which the vocabulary lacks."""
        tokens = [token for sentence in sentences for token in sentence]
        pieces = self._pieces(tokens)
        share = sum(self.unknown in pieces[token] for token in tokens) / max(len(tokens), 1)
        self.context.details["unknown_token_share"] = share
        if share > _MANY_UNKNOWN and not self.warned:
            self.warned = True
            log.warning(f"{share:.0%} of the tokens are unknown to the vocabulary of {self.name}.")

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _is_bare_encoder_decoder(self) -> bool:
        return bool(self.model.config.is_encoder_decoder and hasattr(self.model, "decoder"))

    def _pieces(self, words: Iterable[str]) -> dict[str, list[int]]:
        """Each word's pieces. One that the tokenizer erases is a single unknown piece."""
        distinct = list(dict.fromkeys(words))
        if not distinct:
            return {}
        split = self.tokenizer(
            [[word] for word in distinct],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )["input_ids"]
        if self.context.unit == "character":
            # A character is no word: a piece that only says "a word starts" would be all we read.
            marks = set(self.tokenizer.convert_tokens_to_ids(_WORD_START)) - {self.unknown}
            split = [[piece for piece in pieces if piece not in marks] for pieces in split]
        return {w: pieces or [self.unknown] for w, pieces in zip(distinct, split, strict=True)}
