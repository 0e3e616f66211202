"""A dataset however it was named: registry entry, member of a family, plug-in file or path."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from benchmark.corpus.dataset import Dataset, DatasetFamily, PosSource
from benchmark.corpus.excerpts import Excerpt, NamedTogether
from benchmark.corpus.reading.archives import archive_of
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.source import FoundCorpus, InMemory, OwnFiles, Source, read_checked
from benchmark.corpus.types import Corpus
from benchmark.options import Datasets, Options, dataset_names
from benchmark.parameters import Names
from benchmark.problems import BenchError, printable, unknown
from benchmark.registry import entry_points
from benchmark.registry.plugins import PluginFile, is_plugin
from benchmark.registry.process import call_apart


def find_sources(given: Datasets, options: Options) -> list[Source]:
    names = dataset_names(given, options.reading)
    found = chain.from_iterable(_named(name, options.reading) for name in names)
    sources = list({source.name: source for source in found}.values())
    if not sources:
        raise BenchError("Name at least one dataset. `bench list datasets` shows them.")
    if options["data_dir"]:
        if len(sources) > 1:
            raise BenchError("--data-dir holds one corpus, so give one dataset with it.")
        sources = [_own_copy(sources[0], options["data_dir"], options.reading)]
    stated = {name: options[name] for name in ("language", "group") if options[name]}
    how: dict[str, Any] = {"reading": options.reading, "users_map": options.type_map}
    return [replace(s, dataset=replace(s.dataset, **stated), **how) for s in sources]


def find_source(given: Datasets, options: Options) -> Source:
    source, *others = find_sources(given, options)
    if others:
        name = given if isinstance(given, str) else f"{source.name},..."
        raise BenchError(f"'{name}' is several datasets; this command takes one.")
    return source


def find_other_sources(names: Names, reading: ReadOptions) -> list[Source]:
    """Datasets to learn from. A user's own files among them are read as the target's are."""
    sources = find_sources(names, Options(vars(reading)))
    return [replace(s, reading=ReadOptions()) if s.is_pinned else s for s in sources]


def registered() -> Iterator[tuple[str, Dataset]]:
    for name in entry_points.entries("dataset"):
        found = entry_points.load("dataset", name)
        if isinstance(found, DatasetFamily):
            yield from ((f"{name}:{key}", member) for key, member in found.members.items())
        else:
            yield name, _as_dataset(found, name)


def find_pos_source(dataset: Dataset) -> PosSource:
    """The dataset's own POS data, or that of any registered dataset in its language."""
    if dataset.pos_source is not None:
        return dataset.pos_source
    known = {d.language: d.pos_source for _, d in registered() if d.language and d.pos_source}
    if dataset.language is None:
        raise BenchError(f"--pos predict needs --language, one of: {', '.join(sorted(known))}.")
    if dataset.language not in known:
        raise unknown("language with POS data", dataset.language, known)
    return known[dataset.language]


def _named(name: str, reading: ReadOptions) -> list[Source]:
    if isinstance(name, InMemory):
        return [_from_memory(name)]
    family, _, members = name.partition(":")
    if family in entry_points.entries("dataset"):
        found = entry_points.load("dataset", family)
        if isinstance(found, DatasetFamily):
            return _members(found, family, members)
        if not members:
            return [Source(name, name, _as_dataset(found, name))]
    if is_plugin(name):
        return [Source(printable(name), name, _from_plugin(name, reading))]
    path = os.path.expanduser(name)
    if family == "hf" or os.path.exists(path) or archive_of(Path(path)):
        shown = name if family == "hf" else _shown(name)
        load = OwnFiles(path, reading)
        return [Source(printable(shown), shown, Dataset(load=load))]
    if os.sep in name or Path(name).suffix:
        raise BenchError(f"There is no file or folder '{name}'.")
    raise unknown("dataset", name, entry_points.entries("dataset"))


def _from_memory(name: InMemory) -> Source:
    corpus = name.corpus
    if isinstance(corpus, FoundCorpus):
        with suppress(BenchError):  # Its files may be gone.
            (source,) = _named(corpus.reference, ReadOptions())
            if source.corpus.hash == corpus.hash:
                return source
    return Source(str(name), "", Dataset(load=lambda: corpus))


def _members(family: DatasetFamily, name: str, members: str) -> list[Source]:
    if not members and not family.is_suite:
        raise BenchError(f"Give {name}:all or {name}:LANG, with {', '.join(family.members)}.")
    known = {f"{name}:{key}": dataset for key, dataset in family.members.items()}
    keys = family.members if members in ("", "all") else members.split("+")
    chosen = [f"{name}:{key}" for key in keys]
    for member in chosen:
        if member not in known:
            raise unknown("dataset", member, known)
    loads = [known[member].load for member in chosen]
    together = NamedTogether(name, [load for load in loads if isinstance(load, Excerpt)])
    is_set = len(chosen) > 1 or family.is_suite
    return [Source(m, m, known[m], from_a_set=is_set, named_with=together) for m in chosen]


def _as_dataset(found: object, name: str) -> Dataset:
    if not isinstance(found, Dataset):
        raise BenchError(f"{name} must be a benchmark.Dataset, not {type(found).__name__}.")
    return found


def _own_copy(source: Source, folder: str, reading: ReadOptions) -> Source:
    """The user's files share no name, licence or published scores with the public corpus."""
    public = source.dataset
    dataset = Dataset(
        language=public.language,
        script=public.script,
        load=OwnFiles(folder, replace(reading, unit=reading.unit or public.unit)),
        type_map=public.type_map,
        remark="Your own files, not a public corpus.",
    )
    name = printable(f"own:{source.name}@{_shown(folder)}")
    return replace(source, name=name, dataset=dataset, named_with=None)


def _shown(path: str) -> str:
    """One spelling for each file, and never that of a registered dataset. Links stay as named."""
    full = Path(os.path.abspath(os.path.expanduser(path)))
    shown = full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full
    clashes = str(shown).partition(":")[0] in entry_points.entries("dataset")
    return f"./{shown}" if clashes else shown.as_posix()


def _from_plugin(name: str, reading: ReadOptions) -> Dataset:
    """The file's own code runs in other processes: once now, and once to read the corpus."""
    plugin = PluginFile.read(name)
    described = call_apart(_describe_plugin, plugin, name)
    return replace(described, load=partial(call_apart, _read_plugin, plugin, name, reading))


def _describe_plugin(plugin: PluginFile, name: str) -> Dataset:
    return replace(
        _as_dataset(plugin.load(), name), load=None, token_map=None, mends=(), finish=None
    )


def _read_plugin(plugin: PluginFile, name: str, reading: ReadOptions) -> Corpus:
    return read_checked(plugin.load(), name, reading)
