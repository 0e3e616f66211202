"""`check`, `export`, `import`, `tag` and `list`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import benchmark
from benchmark.cli import options as shared
from benchmark.cli.options import sharing
from benchmark.cli.output import answer

Dataset = Annotated[str, Argument(help="A dataset's name, a folder or one file.")]
Input = StrEnum("Input", ["text", "tokens", "conll"])
Output = StrEnum("Output", ["view", "jsonl", "conll"])


@sharing(shared.DATA, shared.JSON)
def check(dataset: Dataset, **options: Any) -> None:
    """Statistics and an audit of a corpus."""
    answer(benchmark.check, dataset, **options)


@sharing(shared.FRACTION, shared.PREPARATION, shared.JSON)
def export(
    dataset: Dataset,
    out: Annotated[str | None, Option(metavar="DIR", help="Default: results/splits/NAME.")] = None,
    format: Annotated[str, Option(metavar="conll|jsonl")] = "conll",
    scheme: Annotated[str, Option(metavar="BIO|IOB1|BIOES|BILOU|BMES")] = "BIO",
    seed: Annotated[int, Option(metavar="N", help="The seed that draws --fraction.")] = 0,
    **options: Any,
) -> None:
    """Write the splits that models see, with sentence ids."""
    answer(benchmark.export, dataset, out=out, format=format, scheme=scheme, seed=seed, **options)


@sharing(shared.SPLIT, shared.FRACTION, shared.TABLE)
def import_(
    files: Annotated[list[str] | None, Argument(help="Predictions, one file a seed.")] = None,
    name: Annotated[str | None, Option(help="The system's name on the board.")] = None,
    uses: Annotated[list[str] | None, Option(help="What it used beyond train.")] = None,
    published: Annotated[
        bool, Option("--published", help="Fetch published systems' predictions.")
    ] = False,
    **options: Any,
) -> None:
    """Put an outside system's predictions on the board."""
    given = {"name": name, "uses": uses or (), "published": published}
    answer(benchmark.import_predictions, files or (), **given, **options)


@sharing(shared.ENCODING, shared.DEVICE, shared.TRUST_CODE)
def tag(
    model: Annotated[str, Argument(help="A folder written by --save.")],
    file: Annotated[str, Argument(help="A sentence a line; - is standard input.")] = "-",
    input: Annotated[Input, Option(help="Raw text, spaced tokens or a column.")] = Input.text,
    format: Annotated[Output, Option(help="A coloured view, JSON Lines or CoNLL.")] = Output.view,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    **options: Any,
) -> None:
    """Tag text with a saved model."""
    from benchmark.corpus.writers import json_line, render
    from benchmark.reports.terminal import show_tagged

    path = None if file == "-" else Path(file)
    lines = benchmark.tag(model, path, input=input.value, **options)  # type: ignore[arg-type]
    if as_json:
        sys.stdout.write('{"sentences": [')
        for index, line in enumerate(lines):
            sys.stdout.write(", " * bool(index) + json.dumps(line.as_dict(), ensure_ascii=False))
        sys.stdout.write("]}\n")
    elif format is Output.view:
        show_tagged(line.as_dict() for line in lines)
    elif format is Output.jsonl:
        sys.stdout.writelines(json_line(line.as_dict()) for line in lines)
    else:
        sys.stdout.writelines(render([line.sentence], "conll") for line in lines)


@sharing(shared.JSON)
def list_(
    kind: Annotated[str | None, Argument(help="datasets, models, features or plans.")] = None,
    **options: Any,
) -> None:
    """List datasets, models, features and plans."""
    answer(benchmark.available, kind, **options)
