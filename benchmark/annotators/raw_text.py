"""What raw text in the target's language says of each word: its capitals and its company."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Self

from benchmark.annotators.name_list import plain_forms
from benchmark.annotators.protocol import Annotator, Material, OtherCorpus, Request, first_tokens
from benchmark.corpus import limits
from benchmark.corpus.download import file_sha256
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.tagging import Untagged, stream_untagged
from benchmark.corpus.text.tokens import Tokenizer
from benchmark.corpus.types import Sentence, digest
from benchmark.problems import BenchError

_OPTION = "--unlabelled"
_FILE = "words.json"
_CLUSTERS = (30, 120, 400)
_HINTS = ("raw-capitals", *(f"raw-cluster{size}" for size in _CLUSTERS))
_UNSEEN = ("",) * len(_HINTS)
_MOST_CLUSTERED = 50_000
_TOKENS_TO_LEND = 200_000
_LINES_TO_CHECK = 50
_TAGGED_LINE = re.compile(r"[\s,](O|[BIESLUM]-\S+)\s*$|^\s*\{\s*\"")


def _path(request: Request) -> Path:
    path = Path(request.options["unlabelled"]).expanduser()
    if not path.is_file():
        raise BenchError(f"{_OPTION}: there is no file '{path}'.")
    return path


def _lines(request: Request, tokenizer: Tokenizer) -> Iterator[Untagged]:
    batches = stream_untagged(_path(request), tokenizer, "text", request.options["encoding"])
    return chain.from_iterable(batches)


def _check_start(request: Request) -> None:
    start = islice(_lines(request, Tokenizer(request.unit)), _LINES_TO_CHECK)
    lines = [line.text for line in start]
    if not lines:
        raise BenchError(f"{_OPTION}: {_path(request)} holds no text.")
    if 2 * sum(bool(_TAGGED_LINE.search(line)) for line in lines) > len(lines):
        raise BenchError(
            f"{_OPTION}: {_path(request)} looks like a table of tags or JSON records. "
            "Give plain text, with a sentence on each line."
        )


def _capitals(capitalised: int, seen: int) -> str:
    """How often a word is capitalised inside a sentence, and on how much evidence."""
    share = capitalised / seen
    return (
        f"{(share > 0) + (share >= 0.3) + (share >= 0.7) + (share == 1)} {(seen > 1) + (seen > 5)}"
    )


@dataclass(frozen=True)
class RawText(Annotator):
    version = "1"
    gives = ("hints", "raw text")
    lesson = "text"

    words: Mapping[str, Sequence[str]]
    """For each word in its plain form, which has no marks, the value of each hint."""

    @classmethod
    def material(cls, request: Request) -> Material:
        _check_start(request)
        path, cut_as = _path(request), digest([s.tokens for s in request.train_text()])
        inputs = [file_sha256(path), request.unit, request.options["encoding"], cut_as]
        return Material([*inputs, request.barred_hash(cls.lesson, ())], f"raw text: {path.name}")

    @classmethod
    def read(cls, request: Request) -> list[OtherCorpus]:
        """Cut into tokens as the target is."""
        from benchmark.models.tokenizer.model import CorpusTokenizer

        sentences, tokens, path = [], 0, _path(request)
        tokenizer = CorpusTokenizer.learn(request.train_text(), request.unit)
        for _, sentence, _ in _lines(request, tokenizer):
            if (tokens := tokens + len(sentence)) > limits.FILE_ROWS:
                place = f"{path}:{sentence.line}"
                raise limits.passed(place, "the text", limits.FILE_ROWS, "tokens")
            sentences.append(Sentence(sentence.tokens))
        return [OtherCorpus(str(path), sentences)]

    @classmethod
    def lend(cls, corpora: Sequence[OtherCorpus]) -> Sentences:
        return first_tokens(corpora[0].sentences, _TOKENS_TO_LEND)

    @classmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self:
        return cls.train(sentences)

    @classmethod
    def train(cls, sentences: Sequence[Sentence]) -> Self:
        import numpy as np

        from benchmark.annotators.word_clusters import word_clusters

        plain = plain_forms(chain.from_iterable(sentence.tokens for sentence in sentences))
        counts = Counter(plain[token] for sentence in sentences for token in sentence.tokens)
        ranks = {word: rank for rank, (word, _) in enumerate(counts.most_common())}
        text = [r for s in sentences for r in (*(ranks[plain[t]] for t in s.tokens), -1)]
        clustered = min(max(sum(count > 1 for count in counts.values()), 1), _MOST_CLUSTERED)
        clusters = word_clusters(np.array([-1, *text]), clustered, _CLUSTERS)

        inside = [token for sentence in sentences for token in sentence.tokens[1:]]
        seen = Counter(plain[token] for token in inside)
        capitalised = Counter(plain[token] for token in inside if token[:1].isupper())
        words = {
            word: [
                _capitals(capitalised[word], seen[word]) if seen[word] else "",
                *(str(of_word[rank]) if rank < clustered else "" for of_word in clusters),
            ]
            for word, rank in ranks.items()
        }
        return cls(words)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        plain = plain_forms(chain.from_iterable(sentence.tokens for sentence in sentences))
        tables = {
            name: {token: self.words.get(form, _UNSEEN)[place] for token, form in plain.items()}
            for place, name in enumerate(_HINTS)
        }
        annotated = []
        for sentence in sentences:
            own = {name: tuple(map(of.__getitem__, sentence.tokens)) for name, of in tables.items()}
            annotated.append(replace(sentence, hints={**sentence.hints, **own}))
        return annotated

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.words), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_text("utf-8")))
