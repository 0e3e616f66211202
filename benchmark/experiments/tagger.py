"""A saved model, loaded to tag with: here if it is ours, and else in a process of its own."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from benchmark.annotators.pipeline import Pipeline, annotator_class
from benchmark.corpus.tokenize import Tokenizer
from benchmark.corpus.types import Sentence, Span
from benchmark.evaluation.calibration import Calibration
from benchmark.models.protocol import Confident, Context, ModelInfo, Saveable, Settings
from benchmark.models.tokenizer import CorpusTokenizer
from benchmark.models.validation import checked_output
from benchmark.problems import BenchError, explained, require_extra
from benchmark.registry.members import parse_members, with_members
from benchmark.registry.models import ModelEntry, built_in_models, find_model, from_plugin
from benchmark.registry.plugins import PluginFile
from benchmark.registry.process import Process
from benchmark.store.saved_models import CODE, TOKENIZER, read_index

Found = Sequence[Sequence[tuple[Span, float | None]]]
"""Each sentence's spans, with their confidence if the model gives any."""
Finder = Callable[[Sequence[Sentence]], Found]


def trusted_model(folder: Path, trust_code: bool) -> ModelInfo | None:
    """The folder's model if it is built in. One that would run the folder's code needs trust."""
    with explained(f"Cannot load {folder}."):
        index = read_index(folder)
        ours = None if index["plugin"] else built_in_models().get(index["model"])
        if ours and ours.has_members:
            ours = _with_our_members(find_model(index["model"]), index["settings"]).info
    if not trust_code and (ours is None or ours.saves_pickle):
        raise BenchError(
            f"{folder} holds code or a pickle, and loading it runs that. "
            "If you trust whoever made it, give --trust-code."
        )
    return ours


def _with_our_members(model: ModelEntry, settings: Settings) -> ModelEntry:
    """Only built-in members are ever saved, and looking up another could run its code."""
    for name, _ in parse_members(settings["members"]) if model.info.has_members else ():
        if (member := built_in_models().get(name)) is None or member.saves_pickle:
            raise BenchError(f"The saved member {name} is not built in, or is a pickle.")
    return with_members(model, settings)


def load_tokenizer(folder: Path) -> Tokenizer:
    with explained(f"Cannot load {folder}."):
        index = read_index(folder)
        if index["format"] == 1:
            return Tokenizer(index["unit"])
        return CorpusTokenizer.load(folder / index["parts"] / TOKENIZER, index["unit"])


@contextmanager
def open_finder(folder: Path, device: str, trust_code: bool) -> Iterator[Finder]:
    if trusted_model(folder, trust_code):
        yield load_finder(folder, device)
        return
    with Process() as process:
        call, lock = partial(process.call, _find_apart, folder.absolute(), device), threading.Lock()

        def find(sentences: Sequence[Sentence]) -> Found:
            with lock:  # Threads would get each other's answers.
                return call(sentences)

        find([])  # A model that cannot be loaded fails now, before any text is read.
        yield find


def load_finder(
    folder: Path, device: str, threads: int = 1, unmatched: list[tuple[str, ...]] | None = None
) -> Finder:
    """This runs whatever code the folder holds, in this process.

    Entities that the model gives as text, and that find no place, are left in `unmatched`.
    """
    with explained(f"Cannot load {folder}."):
        index = read_index(folder)
        parts = folder / index["parts"]
        if index["plugin"]:
            sys.path.insert(0, str(parts / CODE))
            entry = from_plugin(PluginFile(**index["plugin"]), index["model"])
        else:
            entry = _with_our_members(find_model(index["model"]), index["settings"])
        require_extra(entry.info.extra, f"The model '{entry.name}'")
        features = {"features": index["features"]} if index["features"] else {}
        model = entry.code.build({**entry.info.settings, **index["settings"], **features})
        assert isinstance(model, Saveable)
        model.load(parts / "model", Context(index["seed"], index["unit"], device, threads))
        annotators = {
            kind: annotator_class(kind).load(parts / kind).on(device)
            for kind in index["annotators"]
        }
        fitted = index.get("calibration")
        calibrated = Calibration(fitted["slope"], fitted["bias"]) if fitted else float
    pipeline = Pipeline(index["diacritics"], keeps_pos=False, annotators=annotators)
    with_confidence = model.predict_with_confidence if isinstance(model, Confident) else None

    def find(sentences: Sequence[Sentence]) -> Found:
        if not sentences:
            return []
        prepared = list(pipeline.prepare(sentences))
        if with_confidence:
            found = with_confidence(prepared)
            if not entry.code.is_ours:
                for sentence, row in zip(prepared, found, strict=True):
                    Sentence(sentence.tokens, tuple(span for span, _ in row))  # This checks them.
            return [[(span, calibrated(float(sure))) for span, sure in row] for row in found]
        output = model.predict(prepared)
        spans, lost = checked_output(output, prepared, entry.name, "input", index["unit"])
        if unmatched is not None:
            unmatched[:] = lost
        return [[(span, None) for span in row] for row in spans]

    return find


_load_once = cache(load_finder)


def _find_apart(folder: Path, device: str, sentences: Sequence[Sentence]) -> Found:
    return _load_once(folder, device)(sentences)
