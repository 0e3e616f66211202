"""`read_corpus` and `model`: parts for a user's own code."""

import os
from pathlib import Path
from typing import Any, Unpack

from benchmark.corpus.source import FoundCorpus
from benchmark.corpus.types import Corpus
from benchmark.features import groups
from benchmark.models.protocol import Model, Setting
from benchmark.options import Options, ReadingOptions
from benchmark.parameters import check_values, parameters_of
from benchmark.registry.datasets import find_source
from benchmark.registry.entry_points import entries
from benchmark.registry.models import find_models, with_members
from benchmark.registry.settings import resolve_settings, settings_by_model


def read_corpus(source: Any, **options: Unpack[ReadingOptions]) -> Corpus:
    """Read a labelled corpus. Its `notes` say what was chosen, and what was odd but kept.

    Args:
        source: What `--dataset` takes (a name, a file, a folder or `hf:ID`), or a `DatasetDict`.
        options: What is not to be found from the files, such as their columns or encoding.
    """
    check_values(options, parameters_of(ReadingOptions), "option")
    is_path = isinstance(source, str | Path) and os.path.exists(source)
    if is_path and str(source) in entries("dataset"):
        source = f"./{source}"
    found = find_source(source, Options(options))
    corpus = found.corpus
    if options or not found.reference:
        return corpus
    return FoundCorpus(corpus.splits, corpus.unit, corpus.notes, corpus.files, found.reference)


def model(name: str, /, **settings: Setting) -> Model:
    """An unfitted registered model, to use inside your own. The CRFs also take `features`.

    Call its `fit(train, dev, context)`, and then its `predict(sentences)`.
    """
    entry = find_models([name])[0]
    fixed = {}
    if entry.info.uses_features:
        fixed["features"] = groups.canonical(str(settings.pop("features", groups.DEFAULT_GROUP)))
    resolved = resolve_settings(entry, *settings_by_model([entry], settings))
    return with_members(entry, resolved).code.build(resolved | fixed)
