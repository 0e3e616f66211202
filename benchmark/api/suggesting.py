"""`suggest`."""

from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.api.tagging import TextOptions
from benchmark.api.worksheets import destination, names_a_file, write_beside_edits
from benchmark.corpus.dataset import Dataset
from benchmark.corpus.formats import stream_untagged
from benchmark.corpus.formats.sentences import gc_paused
from benchmark.corpus.formats.text import InputFile
from benchmark.corpus.source import Source
from benchmark.corpus.tokenize import Tokenizer, is_unspaced
from benchmark.corpus.types import Corpus, Unit, entity_types
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.target import Target
from benchmark.models.tokenizer import CorpusTokenizer
from benchmark.options import (
    AddTrain,
    DataDir,
    Datasets,
    Gazetteer,
    Group,
    Language,
    Options,
    ReadingOptions,
    TransferFrom,
)
from benchmark.parameters import Option, command, flag
from benchmark.problems import BenchError, printable
from benchmark.registry.datasets import find_source
from benchmark.reports.plots import file_stem
from benchmark.reports.pre_labelled import TOOLS, PreLabelled, ToolName, labelling_config
from benchmark.reports.tables import MISSING, Block, Table

if TYPE_CHECKING:
    from benchmark.experiments.labelling.pool import Pool

_SHOWN = 5
_SKIPPED = {
    "without_words": "without words",
    "labelled": "labelled already",
    "repeated": "repeated",
    "dev_or_test": "overlapping dev or test",
}


class SuggestionOptions(TextOptions, ReadingOptions, total=False):
    data_dir: DataDir
    group: Group
    language: Language
    add_train: AddTrain
    transfer_from: TransferFrom
    gazetteer: Gazetteer


@dataclass(frozen=True, repr=False)
class Suggestions(Report):
    sentences: list[PreLabelled]
    """The most useful first."""
    file: Path
    format: ToolName
    config: Path | None
    """Label Studio's labelling interface."""
    learnt_from: str
    """Empty if there was nothing, so that the sentences are a random draw."""
    pool: int
    """How many sentences there were to choose from."""
    skipped: dict[str, int]

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"line": one.sentence.line, "text": one.text, "entities": _listed(one)}
            for one in self.sentences
        ]

    def as_dict(self) -> dict[str, Any]:
        sentences = [
            {"line": one.sentence.line, "text": one.text, "entities": one.entities}
            for one in self.sentences
        ]
        paths = {"file": str(self.file), "config": self.config and str(self.config)}
        return vars(self) | paths | {"sentences": sentences}

    def blocks(self) -> list[Block]:
        tokens = sum(len(one.sentence) for one in self.sentences)
        title = f"Chose {len(self.sentences):,} of {self.pool:,} sentences, with {tokens:,} tokens"
        shown = [[str(r["line"]), r["text"], r["entities"] or MISSING] for r in self.rows[:_SHOWN]]
        notes = [_left_out(self.skipped)] if any(self.skipped.values()) else []
        if self.learnt_from:
            notes.append(f"The labels are a model's, which learnt from {self.learnt_from}.")
        else:
            notes.append(
                "With no labels to learn from, these are a random draw. --dataset, "
                "--transfer-from or --gazetteer would choose and pre-label them."
            )
        config = [f"Label Studio's labelling interface: {self.config}"] if self.config else []
        return [
            Table(title, ["Line", "Text", "Model's labels"], shown, notes),
            f"To annotate: {self.file}",
            *config,
            f"{TOOLS[self.format].how} Then give that file to --add-train.",
        ]


def _listed(one: PreLabelled) -> str:
    return "; ".join(f"{entity['text']} ({entity['type']})" for entity in one.entities)


def _left_out(skipped: dict[str, int]) -> str:
    return f"Left out: {', '.join(f'{n:,} {_SKIPPED[why]}' for why, n in skipped.items() if n)}."


class _NoLabelsYet(Source):
    def read(self) -> Corpus:
        return Corpus({"train": (), "test": ()}, self.dataset.unit or "token")


@command
def suggest(
    file: Annotated[str | Path, Option("Raw text to choose from.", positional=True)],
    *,
    dataset: Annotated[
        Datasets | None, Option("What is labelled so far, if anything.", "NAME", short="-d")
    ] = None,
    count: Annotated[int, Option("How many sentences.", "N", limits=(1, 10**9))] = 100,
    format: Annotated[
        ToolName | None, Option("For which tool. Default: by --out's suffix, or label-studio.")
    ] = None,
    out: Annotated[
        str | Path | None,
        Option("The file to write, or its folder. Default: results/suggestions.", "PATH"),
    ] = None,
    **options: Unpack[SuggestionOptions],
) -> Suggestions:
    """Pick the sentences of raw text that are most worth annotating, and pre-label them.

    Example: bench suggest news.txt --dataset yoruba-sample --count 20 --out round-1.xlsx
    """
    from benchmark.experiments.labelling.adviser import adviser_for
    from benchmark.experiments.labelling.pool import near_repeats_last

    given, text, tool = Options(options), Path(file).expanduser(), _tool(format, out)
    if not text.is_file():
        raise BenchError(f"There is no file '{printable(text)}'. Give raw text, a sentence a line.")
    path = destination(out, "suggestions", file_stem(text.stem) + TOOLS[tool].suffix)
    source = _without_dataset(text, given) if dataset is None else find_source(dataset, given)
    preparation = Preparation([Target(source, given)], wants_pos=False)
    labelled = preparation.data.trains[0]
    with gc_paused():
        pool = _pool(text, options, preparation)
    if len(pool.lines) < count:
        raise _too_few(text, pool, count)

    candidates = [line.sentence for line in pool.lines]
    adviser = adviser_for(preparation, candidates)
    order = near_repeats_last(
        adviser.best_first(candidates), candidates, labelled, preparation.unit
    )
    lines = [pool.lines[index] for index in islice(order, count)]
    found = adviser.labelled([line.sentence for line in lines])
    chosen = [PreLabelled(line.text, one) for line, one in zip(lines, found, strict=True)]

    path, config = write_beside_edits(path, TOOLS[tool].write(chosen)), None
    if tool == "label-studio":
        types = sorted({*source.corpus.types, *entity_types([*labelled, *found])})
        config_path = path.with_name(f"{path.stem}-interface.xml")
        config = write_beside_edits(config_path, labelling_config(types or ["PER", "LOC", "ORG"]))
    learnt_from = adviser.learnt_from
    return Suggestions(chosen, path, tool, config, learnt_from, len(candidates), pool.skipped)


def _tool(format: ToolName | None, out: str | Path | None) -> ToolName:
    if out is None or not names_a_file(out):
        return format or "label-studio"
    suffix = Path(out).suffix.lower()
    by_suffix = next((name for name, tool in TOOLS.items() if tool.suffix == suffix), None)
    # Only CoNLL is read back, and opened, under any name.
    if format == "conll" and suffix in (".txt", ".tsv", ".iob2", ".bio"):
        return format
    if format and format != by_suffix:
        raise BenchError(f"--format {format} needs an --out that ends in {TOOLS[format].suffix}.")
    if not by_suffix:
        known = ", ".join(f"{tool.suffix} ({name})" for name, tool in TOOLS.items())
        raise BenchError(f"--out must be a folder, or end in one of {known}.")
    return by_suffix


def _without_dataset(text: Path, options: Options) -> Source:
    for name in ("data_dir", "group"):
        if options[name]:
            raise BenchError(f"{flag(name)} describes a dataset, so it needs --dataset.")
    is_by_character = is_unspaced(InputFile(text, options.reading).head)
    unit: Unit = options["unit"] or ("character" if is_by_character else "token")
    dataset = Dataset(language=options["language"], unit=unit)
    return _NoLabelsYet(printable(text.name), "", dataset, options.reading, options.type_map)


def _pool(text: Path, options: SuggestionOptions, preparation: Preparation) -> "Pool":
    from benchmark.experiments.labelling.pool import pool_of

    labelled, unit = preparation.data.trains[0], preparation.unit
    tokenizer = CorpusTokenizer.learn(labelled, unit) if labelled else Tokenizer(unit)
    kind, encoding = options.get("input") or "text", options.get("encoding")
    lines = list(chain.from_iterable(stream_untagged(text, tokenizer, kind, encoding)))
    held_out = list(chain.from_iterable(preparation.targets[0].gold.values()))
    return pool_of(lines, labelled, held_out, unit)


def _too_few(text: Path, pool: "Pool", count: int) -> BenchError:
    name, size = printable(text), len(pool.lines)
    why = f" {_left_out(pool.skipped)}" if any(pool.skipped.values()) else ""
    if not size:
        return BenchError(f"{name} holds no sentence to annotate.{why} Give other text.")
    return BenchError(
        f"--count is {count:,}, but {name} holds only {size:,} sentence(s) to annotate.{why} "
        f"Give --count {size} or less, or more text. For running text, give --input prose."
    )
