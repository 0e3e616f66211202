"""A saved model, loaded to tag with: here if it is ours, and else in a process of its own."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from benchmark.annotators.pipeline import Pipeline, annotator_class
from benchmark.corpus.types import Sentence, Span, Unit
from benchmark.models.protocol import Confident, Context, Saveable
from benchmark.models.validation import checked_spans
from benchmark.problems import BenchError, explained, require_extra
from benchmark.registry.models import built_in_models, find_model, from_plugin
from benchmark.registry.plugins import PluginFile
from benchmark.registry.process import Process
from benchmark.store.saved_models import CODE, read_index

Found = Sequence[Sequence[tuple[Span, float | None]]]
"""Each sentence's spans, with their confidence if the model gives any."""
Tagger = Callable[[Sequence[Sentence]], Found]


@contextmanager
def open_tagger(folder: Path, device: str, trust_code: bool) -> Iterator[tuple[Unit, Tagger]]:
    with explained(f"Cannot load {folder}."):
        index = read_index(folder)
        ours = None if index["plugin"] else built_in_models().get(index["model"])
    if not trust_code and (ours is None or ours.saves_pickle):
        raise BenchError(
            f"{folder} holds code or a pickle, and loading it runs that. "
            "If you trust whoever made it, give --trust-code."
        )
    if ours:
        yield index["unit"], _load(folder, device)
        return
    with Process() as process:
        tagger = partial(process.call, _tag_apart, folder.absolute(), device)
        tagger([])  # A model that cannot be loaded fails now, before any text is read.
        yield index["unit"], tagger


def _load(folder: Path, device: str) -> Tagger:
    with explained(f"Cannot load {folder}."):
        index = read_index(folder)
        parts = folder / index["parts"]
        if index["plugin"]:
            sys.path.insert(0, str(parts / CODE))
            entry = from_plugin(PluginFile(**index["plugin"]), index["model"])
        else:
            entry = find_model(index["model"])
        require_extra(entry.info.extra, f"The model '{entry.name}'")
        features = {"features": index["features"]} if index["features"] else {}
        model = entry.code.build({**entry.info.settings, **index["settings"], **features})
        assert isinstance(model, Saveable)
        model.load(parts / "model", Context(index["seed"], index["unit"], device))
        annotators = {
            kind: annotator_class(kind).load(parts / kind) for kind in index["annotators"]
        }
    pipeline = Pipeline(index["diacritics"], keeps_pos=False, annotators=annotators)

    def tag(sentences: Sequence[Sentence]) -> Found:
        if not sentences:
            return []
        prepared = list(pipeline.prepare(sentences))
        if isinstance(model, Confident):
            found = model.predict_with_confidence(prepared)
            return [[(span, float(confidence)) for span, confidence in row] for row in found]
        spans = checked_spans(model.predict(prepared), prepared, entry.name, "input")
        return [[(span, None) for span in row] for row in spans]

    return tag


_load_once = cache(_load)


def _tag_apart(folder: Path, device: str, sentences: Sequence[Sentence]) -> Found:
    return _load_once(folder, device)(sentences)
