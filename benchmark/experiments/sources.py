"""Datasets however they were named, read on first use, with their types mapped."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from benchmark.corpus.characters import split_characters
from benchmark.corpus.dataset import Dataset, DatasetFamily, PosSource
from benchmark.corpus.formats import ReadOptions, read_corpus
from benchmark.corpus.tokenize import nfc
from benchmark.corpus.type_names import map_types, respelling_notes, respellings
from benchmark.corpus.types import UNSPLIT, Corpus, Sentence, digest
from benchmark.experiments.options import Names, Options, split_names
from benchmark.problems import BenchError, log, unknown
from benchmark.registry import entry_points
from benchmark.registry.plugins import PluginFile, describe_failure, is_plugin
from benchmark.registry.process import call_apart
from benchmark.store.records import printable


@dataclass(frozen=True)
class Source:
    name: str
    """As reports show it."""
    reference: str
    """What `--dataset` takes to find it again."""
    dataset: Dataset
    options: Options
    from_a_set: bool = False
    """It was one of several in `family:all` or `family:a+b`."""

    @property
    def language(self) -> str | None:
        return self.options.language or self.dataset.language

    @property
    def group(self) -> str | None:
        return self.options.group or self.dataset.group

    @property
    def type_map(self) -> dict[str, str]:
        """The dataset's own mapping, followed by the user's."""
        users = self.options.type_map
        return {old: users.get(new, new) for old, new in self.dataset.type_map.items()} | users

    def read(self) -> Corpus:
        """The corpus with its types mapped. `corpus` keeps it."""
        if self.dataset.load is None and not self.dataset.files:
            raise BenchError(
                f"'{self.name}' is not included. Supply your copy with --data-dir: a folder of "
                "train, dev and test files (such as train.txt, valid.tsv, test.char.bmes), or one "
                "file, with a token and its tag on each line and blank lines between sentences."
            )
        corpus = _read(self.dataset, self.name, self.options.reading)
        strays = respellings(chain.from_iterable(corpus.splits.values()))
        renamed = {old: self.type_map.get(new, new) for old, new in strays.items()} | self.type_map
        splits = {name: map_types(split, renamed) for name, split in corpus.splits.items()}
        corpus = replace(corpus, notes=(*corpus.notes, *respelling_notes(strays)))
        if not corpus.files:  # A plug-in's own sentences have been through no reader.
            splits = {name: tuple(map(_in_nfc, split)) for name, split in splits.items()}
        if (self.options.unit or self.dataset.unit) == "character" != corpus.unit:
            characters = {name: split_characters(split) for name, split in splits.items()}
            return replace(corpus, splits=characters, unit="character")
        return replace(corpus, splits=splits)

    @cached_property
    def corpus(self) -> Corpus:
        return self.read()

    @cached_property
    def own_map(self) -> tuple[str, ...]:
        """The pairs of `--map` that rename a type of this corpus, and so change its test set."""
        if not self.options.map:
            return ()
        types = replace(self, options=replace(self.options, map=())).read().types
        types += list(self.dataset.type_map)
        for absent in sorted(self.options.type_map.keys() - set(types)):
            log.info("--map: %s has no type '%s'; only other data is renamed.", self.name, absent)
        return tuple(pair for pair in self.options.map if pair.partition("=")[0] in types)

    @property
    def content_hash(self) -> str:
        """Known without reading, for a pinned corpus."""
        pins = {split: pin.sha256 for split, pin in self.dataset.files.items()}
        is_pinned = pins and self.dataset.load is None
        return digest([pins, self.type_map]) if is_pinned else self.corpus.hash

    def pos_source(self) -> PosSource:
        if self.dataset.pos_source is not None:
            return self.dataset.pos_source
        known = {d.language: d.pos_source for _, d in registered() if d.language and d.pos_source}
        if self.language is None:
            raise BenchError(f"--pos predict needs --language, one of: {', '.join(sorted(known))}.")
        if self.language not in known:
            raise unknown("language with POS data", self.language, known)
        return known[self.language]


def _in_nfc(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=tuple(map(nfc, sentence.tokens)), spans=tuple(sentence.spans))


def _check_shape(corpus: object, name: str) -> None:
    if not isinstance(corpus, Corpus):
        raise BenchError(f"{name} must give a Corpus, not {type(corpus).__name__}.")
    if set(corpus.splits) not in ({UNSPLIT}, {"train", "test"}, {"train", "dev", "test"}):
        raise BenchError(f"{name} needs the splits train, test and perhaps dev, or '{UNSPLIT}'.")
    for split, sentences in corpus.splits.items():
        if not sentences or not all(isinstance(s, Sentence) and s.tokens for s in sentences):
            raise BenchError(f"The split '{split}' of {name} must hold Sentences with tokens.")


def registered() -> Iterator[tuple[str, Dataset]]:
    for name in entry_points.entries("dataset"):
        found = entry_points.load("dataset", name)
        if isinstance(found, DatasetFamily):
            yield from ((f"{name}:{key}", member) for key, member in found.members.items())
        else:
            yield name, _as_dataset(found, name)


def find_sources(names: Names, options: Options) -> list[Source]:
    found = chain.from_iterable(_named(name, options) for name in split_names(names))
    sources = list({source.name: source for source in found}.values())
    if not sources:
        raise BenchError("Name at least one dataset. `bench list datasets` shows them.")
    if options.data_dir is None:
        return sources
    if len(sources) > 1:
        raise BenchError("--data-dir holds one corpus, so give one dataset with it.")
    return [_own_copy(sources[0], options.data_dir)]


def find_source(name: str | Path, options: Options) -> Source:
    source, *others = find_sources(name, options)
    if others:
        raise BenchError(f"'{name}' is several datasets; this command takes one.")
    return source


def _as_dataset(found: object, name: str) -> Dataset:
    if not isinstance(found, Dataset):
        raise BenchError(f"{name} must be a benchmark.Dataset, not {type(found).__name__}.")
    return found


def _from_files(location: str, options: Options, like: Dataset) -> Dataset:
    reading = replace(options.reading, unit=options.unit or like.unit)
    return Dataset(language=like.language, load=lambda: read_corpus(location, reading))


def _own_copy(source: Source, folder: str) -> Source:
    """The user's files share no name, licence or published scores with the public corpus."""
    dataset = replace(
        _from_files(folder, source.options, source.dataset),
        type_map=source.dataset.type_map,
        remark="Your own files, not a public corpus.",
    )
    return replace(source, name=printable(f"own:{source.name}@{_shown(folder)}"), dataset=dataset)


def _shown(path: str) -> str:
    """One spelling for each file, and never that of a registered dataset."""
    full = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - links stay as named
    shown = full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full
    clashes = str(shown).partition(":")[0] in entry_points.entries("dataset")
    return f"./{shown}" if clashes else shown.as_posix()


def _plugin_dataset(name: str, options: Options) -> Dataset:
    """The file's own code runs in other processes: once now, and once to read the corpus."""
    plugin = PluginFile.read(name)
    described, has_corpus = call_apart(_describe_plugin, plugin, name)
    read = partial(call_apart, _read_plugin, plugin, name, options.reading)
    return replace(described, load=read) if has_corpus else described


def _describe_plugin(plugin: PluginFile, name: str) -> tuple[Dataset, bool]:
    dataset = _as_dataset(plugin.load(), name)
    return replace(dataset, load=None, token_map=None), bool(dataset.load or dataset.files)


def _read_plugin(plugin: PluginFile, name: str, reading: ReadOptions) -> Corpus:
    return _read(plugin.load(), name, reading)


def _read(dataset: Dataset, name: str, reading: ReadOptions) -> Corpus:
    try:
        corpus = dataset.read(reading)
    except (BenchError, OSError):
        raise
    except Exception as error:
        raise BenchError(f"{name} failed to load. {describe_failure(error)}") from error
    _check_shape(corpus, name)
    return corpus


def _named(name: str, options: Options) -> list[Source]:
    family, _, members = name.partition(":")
    if family in entry_points.entries("dataset"):
        found = entry_points.load("dataset", family)
        if isinstance(found, DatasetFamily):
            return _members(found, family, members, options)
        if not members:
            return [Source(name, name, _as_dataset(found, name), options)]
    if is_plugin(name):
        return [Source(printable(name), name, _plugin_dataset(name, options), options)]
    if family == "hf" or Path(name).expanduser().exists():
        location = name if family == "hf" else str(Path(name).expanduser())
        shown = name if family == "hf" else _shown(name)
        return [Source(printable(shown), shown, _from_files(location, options, Dataset()), options)]
    if os.sep in name or Path(name).suffix:
        raise BenchError(f"There is no file or folder '{name}'.")
    raise unknown("dataset", name, entry_points.entries("dataset"))


def _members(family: DatasetFamily, name: str, members: str, options: Options) -> list[Source]:
    if not members:
        raise BenchError(f"Give {name}:all or {name}:LANG, with {', '.join(family.members)}.")
    keys = list(family.members) if members == "all" else members.split("+")
    for key in keys:
        if key not in family.members:
            raise unknown("dataset", f"{name}:{key}", (f"{name}:{k}" for k in family.members))
    return [
        Source(f"{name}:{key}", f"{name}:{key}", family.members[key], options, len(keys) > 1)
        for key in keys
    ]
