"""A Hugging Face model that reads sentences of any length, and gives a vector for each token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmark.corpus.text.marks import strip_marks
from benchmark.models.hub import warn_of_unknown
from benchmark.models.neural.runtime import loading
from benchmark.models.neural.training import by_length
from benchmark.models.protocol import Context

_LONGEST_WINDOW = 512
_RESERVED_POSITIONS = 2  # RoBERTa and its kin number positions from 2.
_WORD_START = ("▁", "Ġ")


@dataclass
class Window:
    pieces: list[int]
    places: list[int]  # Where the tokens that this window answers for begin.
    end: int = 0  # Where the last of them ends.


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
        found[chosen].end = min(place - starts[chosen], room)
    return [window for window in found if window.places]


class Pretrained(nn.Module):
    """A model and its tokenizer. `kind` is the class that loads it, such as `AutoModel`.

    `depth` is the share of its layers to keep. With `drops_marks`, a word is read without its
    diacritics where that takes fewer pieces, as it does if the model seldom saw them.
    """

    def __init__(
        self,
        name: str,
        kind: Any,
        context: Context,
        revision: str | None = None,
        depth: float = 1,
        drops_marks: bool = False,
    ) -> None:
        super().__init__()
        self.name = name
        self.context = context
        self.drops_marks = drops_marks
        self.warned = False
        self._latest: dict[str, list[int]] = {}
        source = str(Path(name).expanduser()) if name.startswith("~") else name
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            with loading(f"the Hugging Face model '{name}'"):
                how = {"revision": revision, "trust_remote_code": False}
                config = transformers.AutoConfig.from_pretrained(source, **how)
                if depth < 1:
                    config.num_hidden_layers = max(round(depth * config.num_hidden_layers), 1)
                self.model, report = kind.from_pretrained(
                    source, config=config, output_loading_info=True, **how
                )
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                    source, add_prefix_space=True, **how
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
        every = self.windows(sentences)
        framing = len(self.opening) + len(self.closing)
        outputs: dict[int, Tensor] = {}
        for indices in by_length([len(window.pieces) + framing for window in every]):
            states = self.states([every[index].pieces for index in indices])
            for index, own in zip(indices, states, strict=True):
                outputs[index] = own[every[index].places]
        return torch.cat([outputs[index] for index in range(len(every))])

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        pieces = self._pieces(word for sentence in sentences for word in sentence)
        return [w for s in sentences for w in windows([pieces[word] for word in s], self.room)]

    def states(self, batch: Sequence[list[int]]) -> Tensor:
        """The model's output for each list of pieces, from its first piece on."""
        rows = [torch.tensor(self.opening + pieces + self.closing) for pieces in batch]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.padding)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        model = self.model.get_encoder() if self._is_bare_encoder_decoder() else self.model
        output = model(ids.to(self.model.device), attention_mask=mask.to(self.model.device))
        states: Tensor = output[0]
        return states[:, len(self.opening) :]

    def unknown_words(self, words: Iterable[str]) -> set[str]:
        """Those that hold a piece which the vocabulary lacks."""
        return {word for word, pieces in self._pieces(words).items() if self.unknown in pieces}

    def report_unknown(self, sentences: Iterable[Sequence[str]]) -> None:
        tokens = [token for sentence in sentences for token in sentence]
        unknown = self.unknown_words(tokens)
        share = sum(token in unknown for token in tokens) / max(len(tokens), 1)
        self.context.details["unknown_token_share"] = share
        self.warned = self.warned or warn_of_unknown(self.name, share)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _is_bare_encoder_decoder(self) -> bool:
        return bool(self.model.config.is_encoder_decoder and hasattr(self.model, "decoder"))

    def _pieces(self, words: Iterable[str]) -> dict[str, list[int]]:
        """The latest words are kept, as their unknown pieces are counted right after reading."""
        distinct, latest = dict.fromkeys(words).keys(), self._latest
        if distinct == latest.keys():
            return latest
        pieces = self._split(distinct)
        if self.drops_marks:
            bare = {word: plain for word in pieces if (plain := strip_marks(word)) != word}
            shorter = self._split(bare.values())
            pieces |= {
                w: min(pieces[w], shorter[plain], key=self._cost) for w, plain in bare.items()
            }
        self._latest = pieces
        return pieces

    def _cost(self, pieces: list[int]) -> tuple[bool, int]:
        return self.unknown in pieces, len(pieces)

    def _split(self, words: Iterable[str]) -> dict[str, list[int]]:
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
