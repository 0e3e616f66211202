"""`suggest`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.api.tag import TextOptions
from benchmark.corpus.dataset import Dataset
from benchmark.corpus.reading.files import InputFile
from benchmark.corpus.reading.sentences import gc_paused
from benchmark.corpus.source import Source
from benchmark.corpus.text.tokens import is_unspaced
from benchmark.corpus.types import Unit, entity_types
from benchmark.experiments.preparation.target import Target
from benchmark.labelling.adviser import Adviser, OnlyTrain
from benchmark.labelling.pool import Pool, pool_of
from benchmark.labelling.pre_labelled import (
    TOOLS,
    PreLabelled,
    ToolName,
    labelling_config,
    tool_for,
)
from benchmark.labelling.worksheets import destination, write_beside_edits
from benchmark.options import (
    AddTrain,
    DataDir,
    Datasets,
    Device,
    EncoderName,
    Group,
    Language,
    ModelSettings,
    NameLists,
    OnProgress,
    Options,
    ReadingOptions,
    TransferFrom,
    TrustCode,
)
from benchmark.parameters import Option, command, flag
from benchmark.problems import BenchError, printable
from benchmark.registry.datasets import find_source
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import MISSING, Block, Table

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
    gazetteer: NameLists
    encoder: EncoderName
    settings: ModelSettings
    device: Device
    trust_code: TrustCode
    force: Annotated[bool, Option("Let --save replace a model.", default=False)]
    progress: OnProgress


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
    saved: Path | None = None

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
        paths = {
            "file": str(self.file),
            "config": self.config and str(self.config),
            "saved": self.saved and str(self.saved),
        }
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
            *([f"To tag more text: bench tag {self.saved} FILE"] if self.saved else []),
            f"{TOOLS[self.format].how} Then give that file to --add-train.",
        ]


def _listed(one: PreLabelled) -> str:
    return "; ".join(f"{entity['text']} ({entity['type']})" for entity in one.entities)


def _left_out(skipped: dict[str, int]) -> str:
    return f"Left out: {', '.join(f'{n:,} {_SKIPPED[why]}' for why, n in skipped.items() if n)}."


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
    model: Annotated[object, Option("What chooses and pre-labels.", "NAME", short="-m")] = "crf",
    save: Annotated[str | Path | None, Option("Keep that model here, to tag with.", "DIR")] = None,
    **options: Unpack[SuggestionOptions],
) -> Suggestions:
    """Pick the sentences of raw text that are most worth annotating, and pre-label them.

    Example: bench suggest news.txt --dataset yoruba-sample --count 20 --out round-1.xlsx
    """
    given, text, tool = Options(options), Path(file).expanduser(), tool_for(format, out)
    if not text.is_file():
        raise BenchError(f"There is no file '{printable(text)}'. Give raw text, a sentence a line.")
    path = destination(out, "suggestions", file_stem(text.stem) + TOOLS[tool].suffix)
    source = _without_dataset(text, given) if dataset is None else find_source(dataset, given)
    adviser = Adviser(Target(source, given.but(out=path.parent)), model, save, text)
    with gc_paused():
        pool = pool_of(text, options.get("input") or "text", given["encoding"], adviser.gate)
    if len(pool.lines) < count:
        raise _too_few(text, pool, count)

    chosen = adviser.chosen(pool.lines, count)
    path, config = write_beside_edits(path, TOOLS[tool].write(chosen)), None
    if tool == "label-studio":
        types = sorted(
            {
                *source.corpus.types,
                *entity_types([*adviser.gate.trains[0], *(one.sentence for one in chosen)]),
            }
        )
        config_path = path.with_name(f"{path.stem}-interface.xml")
        config = write_beside_edits(config_path, labelling_config(types or ["PER", "LOC", "ORG"]))
    learnt_from, saved = adviser.learnt_from, adviser.folder
    return Suggestions(
        chosen, path, tool, config, learnt_from, len(pool.lines), pool.skipped, saved
    )


def _without_dataset(text: Path, options: Options) -> Source:
    for name in ("data_dir", "group"):
        if options[name]:
            raise BenchError(f"{flag(name)} describes a dataset, so it needs --dataset.")
    is_by_character = is_unspaced(InputFile(text, options.reading).head)
    unit: Unit = options["unit"] or ("character" if is_by_character else "token")
    dataset = Dataset(language=options["language"], unit=unit)
    return OnlyTrain(printable(text.name), "", dataset, options.reading, options.type_map)


def _too_few(text: Path, pool: Pool, count: int) -> BenchError:
    name, size = printable(text), len(pool.lines)
    why = f" {_left_out(pool.skipped)}" if any(pool.skipped.values()) else ""
    if not size:
        return BenchError(f"{name} holds no sentence to annotate.{why} Give other text.")
    return BenchError(
        f"--count is {count:,}, but {name} holds only {size:,} sentence(s) to annotate.{why} "
        f"Give --count {size} or less, or more text. For running text, give --input prose."
    )
