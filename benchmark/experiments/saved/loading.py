"""A saved model, loaded to tag with: here if it is ours, and else in a process of its own."""

import json
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from benchmark.annotators.pipeline import Pipeline, annotator_class
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.text.tokens import Tokenizer
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import Sentence, Span
from benchmark.evaluation.calibration import Calibration
from benchmark.models.protocol import Confident, Context, Saveable
from benchmark.models.tokenizer.model import CorpusTokenizer
from benchmark.models.validation import checked_output
from benchmark.problems import explained, require_extra
from benchmark.registry.models import find_model, from_plugin, with_members
from benchmark.registry.plugins import PluginFile
from benchmark.registry.process import Process
from benchmark.registry.saved import require_built_in_members, trusted_models
from benchmark.store.saved_models import CODE, TOKENIZER, read_index

Found = Sequence[Sequence[tuple[Span, float | None]]]
"""Each sentence's spans, with their confidence if the model gives any."""
Finder = Callable[[Sequence[Sentence]], Found]


def load_tokenizer(folder: Path) -> Tokenizer:
    index = read_index(folder)
    if index.format == 1:
        return Tokenizer(index.unit)
    with explained(f"Cannot load {folder}."):
        return CorpusTokenizer.load(folder / index.parts / TOKENIZER, index.unit)


@contextmanager
def open_finder(folder: Path, device: str, trust_code: bool) -> Iterator[Finder]:
    if trusted_models(folder, trust_code):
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
        parts = folder / index.parts
        if index.plugin:
            sys.path.insert(0, str(parts / CODE))
            entry = from_plugin(PluginFile(**index.plugin), index.model)
        else:
            entry = find_model(index.model)
            require_built_in_members(entry.info, index)
            entry = with_members(entry, index.settings)
        require_extra(entry.info.extra, f"The model '{entry.name}'")
        features = {"features": index.features} if index.features else {}
        model = entry.code.build({**entry.info.settings, **index.settings, **features})
        assert isinstance(model, Saveable)
        model.load(parts / "model", Context(index.seed, index.unit, device, threads))
        annotators = {
            kind: annotator_class(kind).load(parts / kind).on(device) for kind in index.annotators
        }
        fitted = index.calibration
        calibrated = Calibration(fitted["slope"], fitted["bias"]) if fitted else float
    pipeline = Pipeline(index.diacritics, keeps_pos=False, annotators=annotators)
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
        spans, lost = checked_output(output, prepared, entry.name, "input", index.unit)
        if unmatched is not None:
            unmatched[:] = lost
        return [[(span, None) for span in row] for row in spans]

    return find


_load_once = cache(load_finder)


def _find_apart(folder: Path, device: str, sentences: Sequence[Sentence]) -> Found:
    return _load_once(folder, device)(sentences)


class SavedModel:
    """A saved model as a model of a run, for `--model FOLDER`."""

    def __init__(self, folder: str, renamings: str) -> None:
        self.folder, self.type_map = Path(folder), json.loads(renamings)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence], context: Context) -> None:
        self.unmatched: list[tuple[str, ...]] = []
        self.find = load_finder(self.folder, context.device, context.threads, self.unmatched)

    def predict(self, sentences: Sequence[Sentence]) -> list[list[Span | Mention]]:
        pairs = zip(sentences, self.find(sentences), strict=True)
        found = (Sentence(s.tokens, tuple(span for span, _ in row)) for s, row in pairs)
        rows: list[list[Span | Mention]] = [list(s.spans) for s in map_types(found, self.type_map)]
        for row, kinds in zip(rows, self.unmatched, strict=False):  # They stay false positives.
            row += [Mention(self.type_map.get(kind, kind)) for kind in kinds]
        return rows
