"""The options that commands share. Each is declared here and nowhere else."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from benchmark.corpus.reading.schema import DEFAULTS, Counting, ReadOptions
from benchmark.corpus.reading.tags import labels_as_text
from benchmark.corpus.source import InMemory, names_of
from benchmark.corpus.splitting import BY_SENTENCE
from benchmark.corpus.text.marks import Diacritics
from benchmark.corpus.types import Corpus, Unit
from benchmark.parameters import Names, Option, flag, parameters_of, split_names
from benchmark.problems import BenchError, unknown

DEFAULT_OUT = "results"
SELECTIONS = ("random", "uncertain")

Pos = Literal["file", "predict", "none"]
Datasets = Names | Corpus | Mapping[str, Any] | Iterable[Any]
"""Names and paths, or Python objects: a `Corpus`, sentences, or a `datasets.DatasetDict`."""
Numbers = str | float | Iterable[float | str]
GivenSettings = Mapping[str, Any] | Iterable[str] | None
Progress = Callable[[int, int, float], None]


def _renamings(given: Names | Mapping[str, str]) -> tuple[str, ...]:
    """`--map` as sorted `OLD=NEW` texts."""
    if isinstance(given, Mapping):
        return tuple(sorted(f"{old}={new}" for old, new in given.items()))
    pairs = {}
    for pair in split_names(given):
        old, _, new = (piece.strip() for piece in pair.partition("="))
        if not old or not new:
            raise BenchError(f"--map takes OLD=NEW, such as DATE=MISC or DATE=O, not '{pair}'.")
        pairs[old] = new
    return _renamings(pairs)


def _path(given: str | Path) -> str:
    return str(Path(given))


def dataset_names(given: Datasets, reading: ReadOptions = DEFAULTS) -> tuple[str, ...]:
    """Names without repeats. That of a Python object carries its corpus."""
    names = ([x] if isinstance(x, InMemory) else split_names(x) for x in names_of(given, reading))
    return tuple(dict.fromkeys(chain.from_iterable(names)))


def _ways(given: Names) -> tuple[str, ...]:
    ways = split_names(given)
    for way in set(ways).difference(SELECTIONS):
        raise unknown("value of --select", way, SELECTIONS)
    return ways


def _datasets(text: str, placeholder: str = "DATASETS", **more: Any) -> Option:
    return Option(text, placeholder, (), "row", keyed_by_content=True, parse=dataset_names, **more)


def _annotator(text: str, placeholder: str, annotator: str, **more: Any) -> Option:
    return Option(
        text, placeholder, changes="row", keyed_by_content=True, annotator=annotator, **more
    )


Out = Annotated[str | Path, Option("The folder of results.", "DIR", DEFAULT_OUT)]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option("Where neural models run.", "", "auto")]
Encoding = Annotated[
    str | None, Option("The files' encoding, if it is not UTF-8.", "NAME", changes="data")
]
Strict = Annotated[
    bool, Option("Drop entities with an illegal tag sequence.", default=False, changes="data")
]
TrustCode = Annotated[bool, Option("Load a saved model that holds code or a pickle.", "", False)]
DataDir = Annotated[
    str | Path | None,
    Option(
        "Your own copy of the dataset: a folder or a file.", "PATH", changes="data", parse=_path
    ),
]
Group = Annotated[
    str | None,
    Option("Split by these documents, or by sentences.", "COLUMN|sentence", changes="table"),
]
Language = Annotated[
    str | None, Option("The corpus's language, in ISO 639-3 (yor).", "CODE", changes="data")
]
AddTrain = Annotated[
    Datasets | None, _datasets("More labelled data, for train alone.", "FILE", repeats=True)
]
TransferFrom = Annotated[
    Datasets | None, _datasets("Also learn from these corpora.", annotator="transfer:Transfer")
]
NameLists = Annotated[
    Names | None,
    _annotator(
        "A list of names.",
        "FILE",
        "gazetteer:Gazetteer",
        default=(),
        parse=split_names,
        repeats=True,
    ),
]
EncoderName = Annotated[
    str | Path | None,
    _annotator(
        "A frozen Hugging Face encoder: a name or a folder.",
        "NAME",
        "encoder:Encoder",
        parse=str,
    ),
]
ModelSettings = Annotated[
    GivenSettings,
    Option(
        "A model's setting. Several numbers, as in epochs=4,8, are searched on dev.",
        "[MODEL.]KEY=VALUE",
        flag="--set",
        repeats=True,
    ),
]
OnProgress = Annotated[
    Progress | None, Option("Is told the runs done, all runs, and the share of the work done.")
]


class ReadingOptions(TypedDict, total=False):
    """How files are read."""

    columns: Annotated[
        str | None,
        Option("In order (token,pos,_,tag), or by name (tag=NE).", "ROLES", changes="table"),
    ]
    encoding: Encoding
    sheet: Annotated[str | None, Option("The sheet of a workbook.", "NAME", changes="table")]
    labels: Annotated[
        Names | Mapping[int, str] | None,
        Option(
            "Names of integer labels: a list, or a file.",
            "NAMES",
            changes="data",
            parse=labels_as_text,
        ),
    ]
    offsets: Annotated[
        Counting | None, Option("What the offsets of entities count.", changes="data")
    ]
    unit: Annotated[Unit | None, Option("With character, words are split up.", changes="table")]
    map: Annotated[
        Names | Mapping[str, str] | None,
        Option(
            "Rename a type; OLD=O drops it.", "OLD=NEW", (), "table", parse=_renamings, repeats=True
        ),
    ]


class DataOptions(ReadingOptions, total=False):
    """Which sentences a dataset has, and how they are split."""

    data_dir: DataDir
    group: Group
    folds: Annotated[
        int | None, Option("Cross-validate in K folds.", "K", changes="table", limits=(2, 1000))
    ]


class TableOptions(DataOptions, total=False):
    """All that makes a table of the board."""

    strict: Strict


class PreparationOptions(TableOptions, total=False):
    """The tokens, POS and labels that a model gets."""

    language: Language
    pos: Annotated[Pos | None, _annotator("Where POS comes from.", "", "pos:PosTagger")]
    diacritics: Annotated[
        Diacritics | None,
        Option(
            "Change the marks of all text.", default="keep", changes="row", keyed_by_content=True
        ),
    ]
    test_diacritics: Annotated[
        Diacritics | None, Option("The same for test alone.", changes="row", keyed_by_content=True)
    ]
    train_on: Annotated[
        Datasets | None, _datasets("Train on each of these instead (zero-shot).", row_for_each=True)
    ]
    add_train: AddTrain


class InputOptions(PreparationOptions, total=False):
    """All that a model gets. An annotator is listed here, by the option that switches it on."""

    transfer_from: TransferFrom
    gazetteer: NameLists
    unlabelled: Annotated[
        str | Path | None,
        _annotator("Raw text in the corpus's language.", "FILE", "raw_text:RawText", parse=_path),
    ]
    encoder: EncoderName


class StudyOptions(InputOptions, total=False):
    """What `run` and `curve` share with a study in a plan."""

    seeds: Annotated[int, Option("The number of seeds.", "N", 3)]
    settings: ModelSettings
    name: Annotated[str | None, Option("The system's name on the board.", "NAME")]
    threads: Annotated[int, Option("Threads for each neural run.", "N", 1)]
    split: Annotated[
        Literal["test", "dev"],
        Option(
            "With dev, test is not scored, and the board is left alone.",
            default="test",
            changes="data",
        ),
    ]


class PointOptions(TypedDict, total=False):
    """The training sentences at the points of a curve."""

    fractions: Annotated[
        Numbers | None, Option("Shares of train. Default: 30,40,...,100.", "SHARES")
    ]
    sizes: Annotated[Numbers | None, Option("Or numbers of sentences: 100,200,all.", "SIZES")]
    select: Annotated[
        Names | None,
        Option(
            "How sentences are chosen. Shares then count tokens, and start at 5.",
            ",".join(SELECTIONS),
            (),
            "row",
            row_for_each=True,
            parse=_ways,
        ),
    ]


class ExecutionOptions(TypedDict, total=False):
    """Where and how runs happen."""

    out: Out
    jobs: Annotated[int | None, Option("Runs at once. Default: as cores and memory allow.", "N")]
    device: Device
    cluster: Annotated[str | None, Option("Run on this Dask scheduler.", "ADDRESS")]
    force: Annotated[bool, Option("Train again, and let --save replace a model.", default=False)]
    trust_code: TrustCode
    dry_run: Annotated[bool, Option("List the runs, and train nothing.", default=False)]
    progress: OnProgress


class RunOptions(StudyOptions, ExecutionOptions, total=False):
    """What `run` takes."""


class CurveOptions(PointOptions, RunOptions, total=False):
    """Every shared option."""


DECLARED = parameters_of(RunOptions) | parameters_of(PointOptions)


class Options(dict[str, Any]):
    """The shared options by name: each in one spelling, and at its default if it was not given."""

    def __init__(self, given: Mapping[str, Any] = {}) -> None:
        for name, (_, _, option, default) in DECLARED.items():
            if (value := given.get(name)) is None:
                value = default
            self[name] = option.parse(value) if option.parse and value is not default else value
        if self["test_diacritics"] == self["diacritics"]:
            self["test_diacritics"] = None
        if self["train_on"] and (self["transfer_from"] or self["add_train"] or self["folds"]):
            raise BenchError(
                "--train-on cannot be combined with --transfer-from, --add-train or --folds."
            )
        if self["split"] == "dev" and (self["folds"] or self["test_diacritics"]):
            raise BenchError(
                "--split dev scores no test, so leave out --folds and --test-diacritics."
            )

    def but(self, **changes: Any) -> "Options":
        return Options(self | changes)

    @property
    def reading(self) -> ReadOptions:
        reading = ReadOptions(**{field.name: self[field.name] for field in fields(ReadOptions)})
        return replace(reading, group=None) if reading.group == BY_SENTENCE else reading

    @property
    def type_map(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in self["map"])

    def changed(self) -> dict[str, Any]:
        """The options that describe a run and are off their defaults, as JSON values."""
        return {
            name: ",".join(self[name]) if isinstance(self[name], tuple) else self[name]
            for name, declared in DECLARED.items()
            if declared.option.changes and self[name] != declared.default
        }

    def labels(self, changes: Literal["table", "row"]) -> dict[str, str]:
        """The changed options that make a table or a row, as its title shows them."""
        return {
            name: f"{flag(name)[2:]}={value}"
            for name, value in self.changed().items()
            if DECLARED[name].option.changes == changes
        }


def command_line(words: Iterable[str], options: Mapping[str, Any]) -> str:
    """The `bench` command with these options. A list repeats one; None and False leave it out."""
    words = ["bench", *words]
    for name, value in options.items():
        for one in value if isinstance(value, list) else [value]:
            if one is True:
                words.append(flag(name))
            elif one is not None and one is not False:
                words += [flag(name), str(one)]
    return shlex.join(words)
