"""`bench tag`, which prints each sentence as it comes."""

import json as json_module
import sys
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from benchmark.api import tagging
from benchmark.corpus.writers import json_line, render
from benchmark.parameters import Option, command
from benchmark.reports.terminal import show_tagged

Format = Literal["view", "jsonl", "conll"]


@command
def tag(
    model: tagging.SavedModel,
    file: Annotated[str, Option("The text; - is standard input.", positional=True)] = "-",
    format: Annotated[Format, Option("A coloured view, JSON Lines or CoNLL.")] = "view",
    json: Annotated[bool, Option("Print one JSON object.")] = False,
    **options: Unpack[tagging.TaggingOptions],
) -> None:
    """Tag text with a saved model."""
    lines = tagging.tag(model, None if file == "-" else Path(file), **options)
    if json:
        sys.stdout.write('{"sentences": [')
        for index, line in enumerate(lines):
            separator = ", " if index else ""
            sys.stdout.write(separator + json_module.dumps(line.as_dict(), ensure_ascii=False))
        sys.stdout.write("]}\n")
    elif format == "view":
        show_tagged(map(_on_one_line, lines))
    elif format == "jsonl":
        sys.stdout.writelines(json_line(line.as_dict()) for line in lines)
    else:
        sys.stdout.writelines(render([line.sentence], "conll") for line in lines)


def _on_one_line(line: tagging.Tagged) -> dict[str, Any]:
    """Prose may have been wrapped."""
    shown = line.as_dict()
    if "\n" in line.text:
        for part in (shown, *shown["entities"]):
            part["text"] = part["text"].replace("\n", " ")
    return shown
