"""Whole corpora: a file, a folder, or a Hugging Face dataset."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from benchmark.corpus import limits
from benchmark.corpus.characters import guess_unit, split_characters
from benchmark.corpus.formats.files import read_file
from benchmark.corpus.formats.folders import split_files
from benchmark.corpus.formats.hub import HUB_PREFIX, is_saved_dataset, read_hub
from benchmark.corpus.formats.options import DEFAULTS, ReadOptions
from benchmark.corpus.formats.sentences import build, gc_paused
from benchmark.corpus.formats.tagged import Tagged
from benchmark.corpus.types import UNSPLIT, Corpus, Note, Sentence
from benchmark.problems import BenchError


def read_corpus(source: str | Path, options: ReadOptions = DEFAULTS) -> Corpus:
    """Read one file, a folder of splits, a saved `datasets` folder or `hf:ID[:CONFIG]`."""
    path = Path(source)
    if str(source).startswith(HUB_PREFIX) or is_saved_dataset(path):
        return _assemble(read_hub(str(source).removeprefix(HUB_PREFIX), options), options)
    return read_splits(split_files(path) if path.is_dir() else {UNSPLIT: path}, options)


def read_splits(
    files: Mapping[str, Path],
    options: ReadOptions = DEFAULTS,
    *,
    token_map: Callable[[str], str] | None = None,
) -> Corpus:
    """Read a file for each split. `token_map` applies before words become characters."""
    parsed = ((split, read_file(path, options, "gold")) for split, path in files.items())
    return _assemble(parsed, options, token_map)


def read_pos(path: Path) -> tuple[Sentence, ...]:
    """Read a file of `token POS` rows."""
    with gc_paused():
        return build(read_file(path, DEFAULTS, "pos")).layers[0]


@gc_paused()
def _assemble(
    parsed: Iterable[tuple[str, Tagged]],
    options: ReadOptions,
    token_map: Callable[[str], str] | None = None,
) -> Corpus:
    splits: dict[str, tuple[Sentence, ...]] = {}
    names: dict[str, str] = {}
    notes: list[Note] = []
    unit = options.unit
    for split, tagged in parsed:
        built = build(tagged, options.labels, token_map=token_map)
        splits[split], names[split] = built.layers[0], tagged.name
        notes += built.notes
        if tagged.cut_by == "character":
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
    corpus = Corpus(splits, unit, tuple(notes), names)
    if len(splits) > 1 and len(corpus.types) > limits.ENTITY_TYPES:
        listed = ", ".join(names.values())
        raise BenchError(f"{listed} pass the limit of {limits.ENTITY_TYPES} entity types.")
    return corpus
