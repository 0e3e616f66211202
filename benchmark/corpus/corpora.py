"""Whole corpora: a file, a folder, an archive, or a Hugging Face dataset."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmark.corpus import limits
from benchmark.corpus.detection.survey import gold_schema
from benchmark.corpus.formats.hub import HUB_PREFIX, hub_splits, is_saved_dataset, load_hub
from benchmark.corpus.opening import OpenFile, format_of, open_file
from benchmark.corpus.reading.archives import name_of
from benchmark.corpus.reading.files import InputFile, NoCorpus
from benchmark.corpus.reading.folders import split_files, unwrapped
from benchmark.corpus.reading.mending import Mend
from benchmark.corpus.reading.schema import DEFAULTS, Field, ReadOptions, Schema, option
from benchmark.corpus.reading.sentences import gc_paused, refuse_lone_tokens
from benchmark.corpus.text.recutting import guess_unit, split_characters
from benchmark.corpus.types import UNSPLIT, Corpus, Note, Sentence, hash_sentences


def read_corpus(source: str | Path, options: ReadOptions = DEFAULTS) -> Corpus:
    """Read a labelled corpus. Its `notes` say what was chosen, and what was odd but kept.

    Args:
        source: One file, a folder of splits, an archive of either, a saved `datasets` folder or
            `hf:ID[:CONFIG]`.
        options: What is not to be found from the files, such as their columns or encoding.
    """
    if str(source).startswith(HUB_PREFIX):
        name = str(source).removeprefix(HUB_PREFIX)
        return read_loaded(load_hub(name), options, name)
    with unwrapped(Path(source)) as path:
        return _read_path(path, options)


def _read_path(path: Path, options: ReadOptions) -> Corpus:
    if is_saved_dataset(path):
        return read_loaded(load_hub(str(path)), options, name_of(path))

    def is_corpus(folder: Path) -> bool:
        return format_of(InputFile(folder, options)) is not None

    if not path.is_dir() or is_corpus(path):
        return read_splits({UNSPLIT: path}, options)
    notes: list[Note] = []
    files = split_files(path, is_corpus, partial(_settle, options=options, notes=notes))
    corpus = read_splits(files, options)
    return replace(corpus, notes=(*notes, *corpus.notes))


def read_loaded(dataset: object, options: ReadOptions, name: str = "dataset") -> Corpus:
    """Read a `Dataset` or a `DatasetDict` of Hugging Face's."""
    parts = hub_splits(dataset, name)
    return _assemble(((split, OpenFile(x, options, "gold")) for split, x in parts), options)


def _settle(paths: list[Path], options: ReadOptions, notes: list[Note]) -> list[Path]:
    """One of a split's files, if the others hold the same entities or are no labelled text."""
    read = {}
    for path in paths:
        with suppress(NoCorpus):
            read[path] = read_splits({UNSPLIT: path}, options)
    if len({hash_sentences(corpus.splits[UNSPLIT]) for corpus in read.values()}) != 1:
        return list(read) or paths
    kept = max(read, key=lambda path: read[path].has_pos)
    for path in paths:
        if path != kept:
            why = f"{kept.name} holds the same" if path in read else "no tags are read in it"
            notes.append(Note("skipped-file", name_of(path), f"left out, as {why}"))
    return [kept]


def read_splits(
    files: Mapping[str, Path],
    options: ReadOptions = DEFAULTS,
    *,
    token_map: Callable[[str], str] | None = None,
    mends: Sequence[Mend] = (),
) -> Corpus:
    """Read a file for each split. `token_map` applies before words become characters."""
    opened = ((split, open_file(path, options, "gold")) for split, path in files.items())
    return _assemble(opened, options, token_map, mends)


@gc_paused()
def read_pos(path: Path) -> tuple[Sentence, ...]:
    """Read a file of `token POS` rows."""
    file = open_file(path, DEFAULTS, "gold")
    fields = file.survey.schema.fields
    return file.read(Schema(fields, fields[0], pos=fields[-1])).layers[0].sentences


@gc_paused()
def _assemble(
    opened: Iterable[tuple[str, OpenFile]],
    options: ReadOptions,
    token_map: Callable[[str], str] | None = None,
    mends: Sequence[Mend] = (),
) -> Corpus:
    splits: dict[str, tuple[Sentence, ...]] = {}
    names: dict[str, str] = {}
    notes: list[Note] = []
    chosen: dict[str, str] = {}
    unit = options.unit
    for split, file in opened:
        schema = gold_schema(file.survey)
        built = file.read(schema, token_map=token_map, mends=mends)
        refuse_lone_tokens(built)
        schema = replace(schema, offsets=built.parsed.counting)
        if schema.telltale:
            message = f"column {schema.telltale.label} gives the entities away, so it is not POS"
            notes.append(Note("telltale", file.name, message))
        splits[split], names[split] = built.layers[0].sentences, file.name
        chosen.setdefault(_as_options(schema, grouped=bool(built.parsed.groups)), file.name)
        notes += built.notes
        if built.parsed.cut_by == "character":
            unit = "character"
    unit = unit or guess_unit([sentence for split in splits.values() for sentence in split])
    if unit == "character":
        splits = {split: split_characters(sentences) for split, sentences in splits.items()}
        for split, sentences in splits.items():
            if len(longest := max(sentences, key=len)) > limits.SENTENCE_TOKENS:
                raise limits.long_sentence(f"{names[split]}:{longest.line}")
    without_pos = [names[split] for split in splits if splits[split][0].pos is None]
    if 0 < len(without_pos) < len(splits):
        message = "this file has no POS, so that of the other splits cannot be used"
        notes += [Note("missing-pos", name, message) for name in without_pos]
    notes += [Note("schema", name, f"read as with {said}") for said, name in chosen.items()]
    corpus = Corpus(splits, unit, tuple(notes), names)
    if len(splits) > 1 and len(corpus.types) > limits.ENTITY_TYPES:
        raise limits.passed(", ".join(names.values()), "the corpus", limits.ENTITY_TYPES, "types")
    return corpus


def _as_options(schema: Schema, *, grouped: bool) -> str:
    said = option("columns", schema.columns())
    if schema.offsets and schema.offsets != "characters":
        said += f" {option('offsets', schema.offsets)}"
    # Named in --group, a column would no longer end sentences.
    if not grouped or not schema.group or schema.group in schema.breaks:
        return said
    group = schema.group.label if isinstance(schema.group, Field) else schema.group
    return f"{said} {option('group', group)}"
