"""A benchmark harness for named entity recognition in low-resource languages.

Every `bench` command is a function here. Names load on first use, to keep start-up quick.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmark.api.analysis import compare as compare
    from benchmark.api.analysis import errors as errors
    from benchmark.api.board import leaderboard as leaderboard
    from benchmark.api.data import check as check
    from benchmark.api.data import export as export
    from benchmark.api.listing import available as available
    from benchmark.api.outside import import_predictions as import_predictions
    from benchmark.api.scoring import score as score
    from benchmark.api.tagging import tag as tag
    from benchmark.api.training import curve as curve
    from benchmark.api.training import run as run
    from benchmark.api.training import sweep as sweep
    from benchmark.corpus.dataset import Dataset as Dataset
    from benchmark.corpus.formats import read_corpus as read_corpus
    from benchmark.corpus.types import Corpus as Corpus
    from benchmark.corpus.types import Sentence as Sentence
    from benchmark.corpus.types import Span as Span
    from benchmark.models.protocol import Context as Context
    from benchmark.models.protocol import ModelInfo as ModelInfo
    from benchmark.problems import BenchError as BenchError

# Python started in a clone imports the clone, where `adapters` lies beside this package.
if not Path(__file__).with_name("adapters").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

_MODULES = {
    "api.analysis": ("compare", "errors"),
    "api.board": ("leaderboard",),
    "api.data": ("check", "export"),
    "api.listing": ("available",),
    "api.outside": ("import_predictions",),
    "api.scoring": ("score",),
    "api.tagging": ("tag",),
    "api.training": ("curve", "run", "sweep"),
    "corpus.dataset": ("Dataset",),
    "corpus.formats": ("read_corpus",),
    "corpus.types": ("Corpus", "Sentence", "Span"),
    "models.protocol": ("Context", "ModelInfo"),
    "problems": ("BenchError",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'benchmark' has no attribute '{name}'")
    return getattr(importlib.import_module(f"benchmark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
