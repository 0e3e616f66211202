"""`hf-tagger`: a token classifier that someone else has fine-tuned, used as it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification

from benchmark.corpus.schemes import (
    OUTSIDE,
    Scheme,
    ScoredSpans,
    guess_scheme,
    parse_tag,
    scored_spans,
)
from benchmark.corpus.types import Sentence, entity_types
from benchmark.models.neural.hf.pretrained import Pretrained
from benchmark.models.neural.runtime import torch_session
from benchmark.models.neural.training import tag_by_length
from benchmark.models.protocol import ConfidentTagger, Context
from benchmark.problems import BenchError, log, unknown

_UNNAMED = re.compile(r"LABEL_\d+")
_PAIR = re.compile(r"\s*([^:=\s]+)\s*[:=]\s*([^:=\s]+)\s*")


def _type_mapping(text: str) -> dict[str, str]:
    mapping = {}
    for entry in filter(str.strip, text.split(",")):
        if not (pair := _PAIR.fullmatch(entry)):
            raise BenchError(
                f"hf-tagger cannot read '{entry}' in its setting 'types'. "
                "Write pairs such as types=PERSON:PER,MISC:O, where O drops a type."
            )
        mapping[pair[1]] = pair[2]
    return mapping


def _as_tag(label: str) -> str:
    """The label as a tag. Some models label tokens with the bare type."""
    try:
        parse_tag(label)
    except ValueError:
        return f"I-{label}"
    return label


class HuggingFaceTagger(ConfidentTagger):
    def __init__(self, model: str, types: str) -> None:
        self.model = model
        self.mapping = _type_mapping(types)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self._open(self.model, context)
        expected = entity_types([*train, *dev])
        if expected and (strangers := sorted(set(self.types.values()) - {*expected, OUTSIDE})):
            log.warning(
                f"{self.model} predicts {', '.join(strangers)}, which will count as wrong: "
                f"the corpus has {', '.join(expected)}. Rename or drop types, as in "
                f"--set types={strangers[0]}:O"
            )

    def predict_with_confidence(self, sentences: Sequence[Sentence]) -> list[ScoredSpans]:
        self.classifier.report_unknown(sentence.tokens for sentence in sentences)
        with torch_session(self.classifier.context), torch.no_grad():
            return tag_by_length(sentences, self._tag_batch)

    def save(self, folder: Path) -> None:
        self.classifier.save(folder)

    def load(self, folder: Path, context: Context) -> None:
        self._open(str(folder.resolve()), context)

    def _open(self, name: str, context: Context) -> None:
        with torch_session(context) as device:
            self.classifier = Pretrained(name, AutoModelForTokenClassification, context)
            self.classifier.to(device).eval()
        if self.classifier.untrained:
            raise BenchError(
                f"{name} is not a fine-tuned token classifier: it has no weights for "
                f"{self.classifier.untrained[0]}. To fine-tune it, use --model transformer."
            )
        labels = [label for _, label in sorted(self.classifier.model.config.id2label.items())]
        if any(map(_UNNAMED.fullmatch, labels)):
            raise BenchError(
                f"{name} does not name its labels. Fill in id2label in its config.json."
            )
        self.tags = list(map(_as_tag, labels))
        roles, types = zip(*map(parse_tag, self.tags), strict=True)
        self.scheme: Scheme = guess_scheme(self.tags) if "B" in roles else "IOB1"
        self.types = {kind: self.mapping.get(kind, kind) for kind in types if kind}
        for kind in self.mapping:
            if kind not in self.types:
                raise unknown(f"type of {name}", kind, self.types)

    def _tag_batch(self, batch: list[Sentence]) -> list[ScoredSpans]:
        scores = self.classifier([sentence.tokens for sentence in batch])
        return list(map(self._spans, scores.split(list(map(len, batch)))))

    def _spans(self, scores: torch.Tensor) -> ScoredSpans:
        probabilities, best = scores.softmax(dim=1).max(dim=1)
        tags = [self.tags[label] for label in best.tolist()]
        # Types are mapped after decoding, so that neighbours mapped to one type stay apart.
        return [
            (replace(span, type=self.types[span.type]), probability)
            for span, probability in scored_spans(tags, probabilities.tolist(), self.scheme)
            if self.types[span.type] != OUTSIDE
        ]
