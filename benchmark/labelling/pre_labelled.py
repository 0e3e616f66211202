"""Sentences with a model's labels, as files for people to correct in their own tool."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple
from xml.sax.saxutils import quoteattr

from benchmark.corpus.formats import doccano
from benchmark.corpus.reading import pre_labels
from benchmark.corpus.reading.mentions import Mention
from benchmark.corpus.schemes import encode
from benchmark.corpus.text.tokens import characters_of
from benchmark.corpus.types import Sentence
from benchmark.corpus.writers import json_line, render
from benchmark.labelling.worksheets import CellValue, names_a_file, workbook
from benchmark.problems import BenchError

ToolName = Literal["label-studio", "doccano", "spreadsheet", "conll"]


@dataclass(frozen=True)
class PreLabelled:
    text: str
    """As the user wrote it."""
    sentence: Sentence
    """Its tokens with their offsets and line, and the model's entities."""

    @property
    def entities(self) -> list[dict[str, Any]]:
        """With offsets in characters of `text`."""
        assert self.sentence.offsets is not None
        offsets, entities = self.sentence.offsets, []
        for span in self.sentence.spans:
            start, end = characters_of(offsets, span.start, span.end)
            entities.append(
                {"start": start, "end": end, "type": span.type, "text": self.text[start:end]}
            )
        return entities


def labelling_config(types: Sequence[str]) -> str:
    """Label Studio's labelling interface for the tasks that we write."""
    labels = "".join(f"    <Label value={quoteattr(kind)}/>\n" for kind in types)
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>\n'
    )


def _label_studio(chosen: Sequence[PreLabelled]) -> str:
    tasks = []
    for one in chosen:
        result = [
            {
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {"labels": [entity.pop("type")], **entity},
            }
            for entity in one.entities
        ]
        prediction = {"model_version": pre_labels.MODEL, "result": result}
        task = {"data": {"text": one.text, "line": one.sentence.line}, "predictions": [prediction]}
        tasks.append(json.dumps(task, ensure_ascii=False))
    return "[\n" + ",\n".join(tasks) + "\n]\n"


def _doccano(chosen: Sequence[PreLabelled]) -> str:
    lines = []
    for one in chosen:
        labels: list[tuple[int, int, str]] = [
            (
                _in_utf16(one.text, entity["start"]),
                _in_utf16(one.text, entity["end"]),
                entity["type"],
            )
            for entity in one.entities
        ]
        as_suggested = doccano.summary(Mention(kind, (start, end)) for start, end, kind in labels)
        record = {"text": one.text, "label": labels, "line": one.sentence.line}
        marks = {pre_labels.CHECKED: "no", doccano.AS_SUGGESTED: as_suggested}
        lines.append(json_line(record | marks))
    return "".join(lines)


def _in_utf16(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le")) // 2


def _spreadsheet(chosen: Sequence[PreLabelled]) -> bytes:
    def rows() -> Iterator[Sequence[CellValue]]:
        for number, one in enumerate(chosen, 1):
            tags = encode(one.sentence.spans, len(one.sentence))
            first, *rest = zip(one.sentence.tokens, tags, strict=True)
            yield number, *first, "no", one.text
            yield from ((number, *row) for row in rest)
            yield ()

    widths = {"sentence": 10, "token": 26, "tag": 12, pre_labels.CHECKED: 23, "as written": 120}
    return workbook("To annotate", widths, rows(), {pre_labels.CHECKED: ["yes", "no"]}, wrap=False)


def _conll(chosen: Sequence[PreLabelled]) -> str:
    spaces = str.maketrans("\t\n", "  ")
    return "".join(
        f"# text = {one.text.translate(spaces)}\n# {pre_labels.CHECKED} = no\n"
        + render([one.sentence], "conll")
        for one in chosen
    )


class Tool(NamedTuple):
    suffix: str
    write: Callable[[Sequence[PreLabelled]], str | bytes]
    how: str
    """What makes a sentence count as annotated."""


TOOLS: dict[ToolName, Tool] = {
    "label-studio": Tool(".json", _label_studio, pre_labels.HOW_IN_LABEL_STUDIO),
    "doccano": Tool(".jsonl", _doccano, doccano.HOW),
    "spreadsheet": Tool(".xlsx", _spreadsheet, pre_labels.HOW_IN_A_TABLE),
    "conll": Tool(".conll", _conll, pre_labels.HOW_IN_A_TABLE),
}


def tool_for(format: ToolName | None, out: str | Path | None) -> ToolName:
    """The tool that `--format` and `--out` ask for."""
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
