"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def _option(name: str, kind: Any, default: Any, text: str, *flags: str) -> inspect.Parameter:
    """`text` starts with the value's placeholder, if the option takes a value."""
    metavar, _, text = ("", "", text) if kind is bool else text.partition(" ")
    flags = flags or ("--" + name.replace("_", "-"),)
    option = typer.Option(*flags, help=text, metavar=metavar or None)
    annotation = Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _text(name: str, text: str) -> inspect.Parameter:
    return _option(name, str | None, None, text)


JSON = [_option("json", bool, False, "Print one JSON object, with scores from 0 to 1.")]
OUT = [_option("out", str, "results", "DIR The folder of results.")]
STRICT = [_option("strict", bool, False, "Drop entities with an illegal tag sequence.")]
DEVICE = [_option("device", str, "auto", "auto|cpu|cuda Where neural models run.")]
TRUST_CODE = [_option("trust_code", bool, False, "Load a model that holds code or a pickle.")]
SPLIT = [_option("split", str, "test", "test|dev The split that was predicted.")]
FRACTION = [_option("fraction", str, "1", "SHARE The share of train, as 0.5 or 50.")]
ENCODING = [_text("encoding", "NAME The files' encoding, if not UTF-8 and without a BOM.")]
DATA_DIR = [_text("data_dir", "PATH Your own copy of the dataset: a folder or one file.")]
READING = [
    *ENCODING,
    _text("columns", "ROLES Columns in order (token,pos,_,tag), or by header (tag=NE)."),
    _text("sheet", "NAME The sheet of a workbook."),
    _text("labels", "NAMES The names of integer tags, from 0: a list, or a file."),
    _text("unit", "token|character With character, words are split into characters."),
    _option("map", list[str] | None, None, "OLD=NEW Rename an entity type; OLD=O drops it."),
]
DATA = [
    *DATA_DIR,
    *READING,
    _text("group", "COLUMN|sentence Split by these documents, or by single sentences."),
    _option("folds", int | None, None, "K Cross-validate over all sentences, in K folds."),
]
PREPARATION = [
    *DATA,
    _text("language", "CODE The corpus's language, in ISO 639-3 (yor)."),
    _text("pos", "file|predict|none Where POS comes from. Default: as the dataset has it."),
    _text("diacritics", "keep|strip-tones|strip-all Change the marks of all text."),
    _text("test_diacritics", "keep|strip-tones|strip-all The same for test alone."),
]
EXECUTION = [
    *OUT,
    _option("jobs", int | None, None, "N Runs at once. Default: all cores that memory allows."),
    *DEVICE,
    _text("cluster", "ADDRESS Run on this Dask scheduler."),
    _option("force", bool, False, "Train again, and let --save replace another model."),
    _option("dry_run", bool, False, "List the runs, and train nothing."),
    *JSON,
]
TRAINING = [
    _option("dataset", str, ..., "NAMES Datasets or paths, comma-separated.", "--dataset", "-d"),
    _option("model", str, "crf", "NAMES Models, or file.py:Name.", "--model", "-m"),
    _option("features", str, "CF", "GROUPS WIF, WEF, CF or an ablation.", "--features", "-f"),
    _option("seeds", int, 3, "N The number of seeds."),
    _option("settings", list[str] | None, None, "[MODEL.]KEY=VALUE A model's setting.", "--set"),
    _text("name", "NAME The system's name on the board."),
    _text("transfer_from", "DATASETS Also learn from these corpora's train splits."),
    _option("gazetteer", list[str] | None, None, "FILE A list of names."),
    _text("train_on", "DATASETS Train on each of these instead (zero-shot)."),
    *PREPARATION,
    *STRICT,
    _option("threads", int, 1, "N Threads for each neural run."),
    *EXECUTION,
]
TABLE = [
    _option("dataset", str, ..., "NAME The dataset, or its path.", "--dataset", "-d"),
    *DATA,
    *STRICT,
    *OUT,
    *JSON,
]


def sharing(*groups: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """Give a command these options, which arrive in its `**options`."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        shared = [parameter for group in groups for parameter in group]
        command.__annotations__ = {p.name: p.annotation for p in own + shared}
        vars(command)["__signature__"] = signature.replace(parameters=own + shared)
        return command

    return extend
