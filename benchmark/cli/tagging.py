"""`bench tag`, which prints each batch of sentences as it comes."""

import json as json_module
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from benchmark.api.tag import ModelFolder, TaggingOptions, tag_in_batches
from benchmark.corpus.tagging import Tagged
from benchmark.corpus.writers import json_line, render
from benchmark.parameters import Option, command

TaggedFormat = Literal["view", "jsonl", "conll"]


@command
def tag(
    model: ModelFolder,
    file: Annotated[str, Option("The text; - is standard input.", positional=True)] = "-",
    format: Annotated[TaggedFormat, Option("A coloured view, JSON Lines or CoNLL.")] = "view",
    json: Annotated[bool, Option("Print one JSON object.")] = False,
    **options: Unpack[TaggingOptions],
) -> None:
    """Tag text with a saved model.

    Example: bench tag model news.txt --input prose --format jsonl
    """
    text = None if file == "-" else Path(file)
    batches = tag_in_batches(model, text, options)
    if json:
        sys.stdout.write('{"sentences": [')
        for index, batch in enumerate(filter(None, batches)):
            listed = json_module.dumps([line.as_dict() for line in batch], ensure_ascii=False)
            sys.stdout.write((", " if index else "") + listed[1:-1])
        sys.stdout.write("]}\n")
    elif format == "view":
        from benchmark.reports.render.terminal import show_tagged

        show_tagged(map(_on_one_line, chain.from_iterable(batches)))
    else:
        written = _as_jsonl if format == "jsonl" else _as_conll
        sys.stdout.writelines("".join(map(written, batch)) for batch in batches)


def _as_jsonl(line: Tagged) -> str:
    return json_line(line.as_dict())


def _as_conll(line: Tagged) -> str:
    return render([line.sentence], "conll")


def _on_one_line(line: Tagged) -> dict[str, Any]:
    """Prose may have been wrapped."""
    shown = line.as_dict()
    if "\n" in line.text:
        for part in (shown, *shown["entities"]):
            part["text"] = part["text"].replace("\n", " ")
    return shown
