"""A run's record, and its stored form: three JSON lines, from the lightest to the heaviest."""

import json
import platform
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from benchmark.corpus.types import Span
from benchmark.evaluation.scores import Evaluation, Score, SpanLists
from benchmark.store.setups import Setup

FORMAT = 1

_LIBRARIES = {
    "benchmark": "nerbench",
    "numpy": "numpy",
    "numba": "numba",
    "pycrfsuite": "python-crfsuite",
    "torch": "torch",
    "flair": "flair",
    "transformers": "transformers",
}


@dataclass(frozen=True)
class TestSet:
    """The sentences that a run is scored on, and how. Each has a section of the board."""

    dataset: str
    variant: str
    """The options that made it differ from the dataset's usual test set."""
    hash: str
    strict: bool

    @property
    def title(self) -> str:
        notes = ", ".join(filter(None, [self.variant, "strict" if self.strict else ""]))
        return f"{self.dataset} ({notes})" if notes else self.dataset


@dataclass(frozen=True)
class Spec:
    """What is known of a run before it is trained."""

    test_set: TestSet
    system: str
    """The name of its row."""
    model: str
    features: str | None
    fraction: float
    seed: int
    recipe: str
    """A hash of all that decides the predictions, but for fraction and seed."""
    key: str
    data_hash: str
    command: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    resources: Sequence[str] = ()
    about: Mapping[str, Any] = field(default_factory=dict)
    """The dataset's remark, licence, citations and published scores."""
    deterministic: bool = False
    imported: bool = False
    listed: bool = True
    """False for a candidate of a search, and others that stay off the board."""
    origin: str = ""
    """A hash that tells a user's class from others of its name."""
    setup: Setup | None = None
    """Read it with `migration.setup_of`, since imports and earlier releases store none."""


@dataclass(frozen=True)
class Record:
    """A finished run: its spec, scores and times."""

    spec: Spec
    scores: Mapping[str, Mapping[str, Score]]
    """By split, then by type."""
    test_in_train: int = 0
    novel: Score | None = None
    """On the test sentences that are not in train, if some are."""
    train_sentences: int | None = None
    train_tokens: int | None = None
    train_seconds: float | None = None
    helper_seconds: float = 0.0
    """What its POS tagger and transfer took to train, once for all runs."""
    details: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    predictions_hash: str = ""
    stored_at: float = field(default_factory=time.time)
    opened: Mapping[str, str] = field(default_factory=dict)
    """The files that a user's model read by itself, each with a hash of its content."""
    file: Path | None = field(default=None, compare=False)
    """Where it was read from. This is not stored."""

    def score(self, split: str = "test") -> Score:
        by_type = [(s.gold, s.predicted, s.correct) for s in self.scores[split].values()]
        return Score(*map(sum, zip((0, 0, 0), *by_type, strict=True)))


@dataclass(frozen=True)
class Predictions:
    spans: SpanLists
    unmatched: Sequence[Sequence[str]] | None = None


@dataclass(frozen=True)
class WholeRun:
    """All that is stored of a run. Evaluations and predictions are by split."""

    record: Record
    evaluations: Mapping[str, Evaluation]
    predictions: Mapping[str, Predictions]


@cache
def version_of(distribution: str) -> str:
    return next((found.version for found in metadata.distributions(name=distribution)), "unknown")


def library_versions() -> dict[str, str]:
    used = {name: version_of(name) for module, name in _LIBRARIES.items() if module in sys.modules}
    return {"python": platform.python_version(), **used}


def _line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=str).encode()


def record_line(record: Record) -> bytes:
    values = asdict(record)
    del values["file"]
    if record.spec.setup is None:
        del values["spec"]["setup"]
    return _line({"format": FORMAT, **values})


def parse_record(line: bytes) -> Record:
    values = json.loads(line)
    if (found := values.pop("format")) != FORMAT:
        raise ValueError(f"format {found} needs a newer nerbench")
    spec = values.pop("spec")
    scores = {
        split: {kind: Score(**counts) for kind, counts in by_type.items()}
        for split, by_type in values.pop("scores").items()
    }
    novel = values.pop("novel")
    setup = Setup.from_json(spec.pop("setup")) if "setup" in spec else None
    spec = Spec(TestSet(**spec.pop("test_set")), **spec, setup=setup)
    return Record(spec, scores, novel=novel and Score(**novel), **values)


def counts_line(evaluations: Mapping[str, Evaluation]) -> bytes:
    return _line({split: [e.gold, e.predicted, e.correct] for split, e in evaluations.items()})


def parse_counts(line: bytes, record: Record) -> dict[str, Evaluation]:
    return {
        split: Evaluation(gold, predicted, correct, dict(record.scores[split]))
        for split, (gold, predicted, correct) in json.loads(line).items()
    }


def span_rows(spans: Sequence[Span]) -> list[list[Any]]:
    """`[start, end, type]`, and `true` after it if the span was repaired."""
    return [
        [s.start, s.end, s.type, True] if s.repaired else [s.start, s.end, s.type] for s in spans
    ]


def predictions_line(predictions: Mapping[str, Predictions]) -> bytes:
    return _line(
        {
            split: {"spans": list(map(span_rows, found.spans)), "unmatched": found.unmatched}
            for split, found in predictions.items()
        }
    )


def parse_predictions(line: bytes) -> dict[str, Predictions]:
    return {
        split: Predictions([[Span(*row) for row in rows] for rows in v["spans"]], v["unmatched"])
        for split, v in json.loads(line).items()
    }
