"""What a run may learn beyond its train split: POS, name lists and other languages."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmark.corpus.dataset import Dataset, PosSource
from benchmark.corpus.diacritics import change_diacritics
from benchmark.corpus.download import cache_folder, fetch, file_sha256
from benchmark.corpus.formats import read_pos
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import UNSPLIT, Sentence, digest, entity_types
from benchmark.experiments.options import Options
from benchmark.experiments.pipeline import Annotator, load_annotator
from benchmark.experiments.sources import Source, find_sources
from benchmark.experiments.target import Target
from benchmark.problems import BenchError, log

VERSIONS = {"pos": "1", "gazetteer": "1", "transfer": "2"}
"""Part of every key that uses the helper: change one when its annotations change."""


@dataclass(frozen=True)
class Helper:
    kind: str
    inputs: object
    """JSON values that cover all that it learns from."""
    resource: str
    train: Callable[[], Annotator]
    credits: Sequence[Mapping[str, str]] = ()
    """The name, licence and citation of each corpus that it learns from."""

    @cached_property
    def key(self) -> str:
        return digest([self.kind, VERSIONS[self.kind], self.inputs])

    def obtain(self) -> tuple[Annotator, float]:
        """The annotator, from the cache if it is there, and the seconds that it took to train."""
        folder = cache_folder() / "helpers" / f"{self.kind}-{self.key}"
        if folder.exists():
            try:
                seconds = json.loads((folder / "seconds.json").read_bytes())
                return load_annotator(self.kind, folder), seconds
            except Exception:  # However it was damaged, it can be trained again.
                shutil.rmtree(folder, ignore_errors=True)
        started = time.perf_counter()
        annotator = self.train()
        seconds = time.perf_counter() - started
        # A full cache, or another process that got there first, is no reason to stop.
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
                (draft := Path(temporary) / "draft").mkdir()
                annotator.save(draft)
                (draft / "seconds.json").write_text(json.dumps(seconds), "utf-8")
                draft.rename(folder)
        return annotator, seconds


def usable(sentences: Sequence[Sentence], targets: Sequence[Target], name: str) -> Sentences:
    """Helper data without any target's dev and test text, and with the run's diacritics."""
    from benchmark.corpus.overlap import without_overlap

    held_out = [sentence for target in targets for sentence in target.held_out]
    kept = without_overlap(sentences, held_out, targets[0].corpus.unit)
    if not kept:
        raise BenchError(f"Nothing of {name} is left without the target's dev and test text.")
    if left_out := len(sentences) - len(kept):
        log.info("Left out %d sentence(s) of %s that overlap dev or test.", left_out, name)
    return change_diacritics(kept, targets[0].source.options.diacritics)


def credit(name: str, corpus: Dataset | PosSource) -> dict[str, str]:
    return {"name": name, "licence": corpus.licence, "citation": corpus.citation}


def _without_target(sources: Sequence[tuple[Source, Sentences]], target: Target) -> Sentences:
    """The sources less all of the target's text. Train goes too: a curve's point lacks some."""
    from benchmark.corpus.overlap import without_overlap

    own = [sentence for split in target.source.corpus.splits.values() for sentence in split]
    theirs = [sentence for _, sentences in sources for sentence in sentences]
    kept = without_overlap(theirs, own, target.corpus.unit)
    if left_out := len(theirs) - len(kept):
        log.info("Left out %d sentence(s) of --transfer-from that the target has too.", left_out)
    with_entities = {id(sentence) for sentence in kept if sentence.spans}
    for source, sentences in sources:
        # A set such as masakhaner:all may hold the target, as long as it holds others too.
        is_needed = not source.from_a_set or not with_entities
        if is_needed and with_entities.isdisjoint(map(id, sentences)):
            raise BenchError(
                f"--transfer-from: {source.name} has no entities left to learn from without the "
                f"sentences of {target.source.name} itself. Name other corpora."
            )
    return change_diacritics(kept, target.source.options.diacritics)


def pos_helper(target: Target) -> Helper:
    source = target.source.pos_source()
    if target.corpus.unit != "token":
        raise BenchError("--pos predict works on words, and this corpus is character-level.")

    def train() -> Annotator:
        from benchmark.models.pos_tagger import PosTagger

        sentences = [sentence for pin in source.files for sentence in read_pos(fetch(pin))]
        return PosTagger.train(usable(sentences, [target], source.name))

    pins = [pin.sha256 for pin in source.files]
    inputs = [pins, target.held_out_hash, target.source.options.diacritics]
    return Helper("pos", inputs, f"POS from {source.name}", train, [credit(source.name, source)])


def gazetteer_helper(target: Target) -> Helper:
    paths = [Path(name).expanduser() for name in target.source.options.gazetteer]
    if missing := next((path for path in paths if not path.is_file()), None):
        raise BenchError(f"--gazetteer: there is no file '{missing}'.")
    unit, encoding = target.corpus.unit, target.source.options.encoding

    def train() -> Annotator:
        from benchmark.corpus.formats.name_lists import read_names
        from benchmark.models.gazetteer import Gazetteer

        return Gazetteer.train(
            [name for path in paths for name in read_names(path, unit, encoding)]
        )

    inputs = [[(path.stem, file_sha256(path)) for path in paths], unit, encoding]
    return Helper("gazetteer", inputs, "name lists: " + ", ".join(p.name for p in paths), train)


def other_sources(names: Sequence[str], target: Source) -> list[Source]:
    """Datasets to learn from. A user's own files among them are read as the target's are."""
    reading = Options(**vars(target.options.reading))
    own_files = {s.name: s for s in find_sources(names, reading) if not s.dataset.files}
    return [own_files.get(source.name, source) for source in find_sources(names, Options())]


def report_unmatched_types(source: str, train: Sequence[Sentence], target: Target) -> list[str]:
    theirs, ours = set(entity_types(train)), set(target.corpus.types)
    lines = [
        f"{first} has types that {second} lacks: {', '.join(sorted(only))}"
        for first, second, only in [
            (source, target.source.name, theirs - ours),
            (target.source.name, source, ours - theirs),
        ]
        if only
    ]
    for line in lines:
        log.warning("%s. --map OLD=NEW matches types up.", line)
    return lines


def transfer_helper(target: Target) -> Helper:
    own = target.source
    sources = [
        source
        for source in other_sources(own.options.transfer_from, own)
        if source.name != own.name
        and not (source.from_a_set and own.language and source.language == own.language)
    ]
    if not sources:
        raise BenchError(f"--transfer-from names no corpus but those of {own.name} itself.")
    sources.sort(key=lambda source: source.content_hash)

    def train() -> Annotator:
        from benchmark.models.transfer import Transfer

        log.info("Learning from the other corpora, once for %s.", own.name)
        read = []
        for source in sources:
            corpus = source.read()
            if corpus.unit != target.corpus.unit:
                raise BenchError(
                    f"--transfer-from: {source.name} is {corpus.unit}-level, "
                    f"but {own.name} is {target.corpus.unit}-level."
                )
            theirs = map_types(corpus.splits.get("train") or corpus.splits[UNSPLIT], own.type_map)
            read.append((source, theirs))
        kept = _without_target(read, target)
        report_unmatched_types("--transfer-from", kept, target)
        return Transfer.train(kept, target.corpus.unit)

    hashes = [source.content_hash for source in sources]
    inputs = [
        hashes,
        digest([s.tokens for split in own.corpus.splits.values() for s in split]),
        own.type_map,
        own.options.diacritics,
        target.corpus.unit,
    ]
    credits = [credit(source.name, source.dataset) for source in sources]
    names = sources[0].name if len(sources) == 1 else f"{len(sources)} other corpora"
    return Helper("transfer", inputs, f"labels of {names}", train, credits)
