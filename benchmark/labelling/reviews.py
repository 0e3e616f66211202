"""Suspect labels and annotators' disagreements, as rows, tables and spreadsheets."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from benchmark.corpus.source import Source
from benchmark.corpus.text.tokens import characters_of, join_tokens
from benchmark.corpus.types import Sentence, Span, Unit, log_notes, place_of
from benchmark.evaluation.agreement import Agreement
from benchmark.labelling.worksheets import workbook
from benchmark.reports.render.tables import MISSING, Table, percent

Finding = Mapping[str, Any]
"""A suspect label or a disagreement, as `--json` gives it."""

_CONTEXT_TOKENS = 5


def sentences_of(source: Source) -> tuple[Sentence, ...]:
    if not source.is_pinned:
        log_notes(note for note in source.corpus.notes if note.kind != "schema")
    return tuple(chain.from_iterable(source.corpus.splits.values()))


def place_fields(sentence: Sentence, token: int, prefix: str = "") -> dict[str, Any]:
    """None for a sentence that came from no file."""
    place = place_of(sentence, token)
    found = (place.file, place.line, str(place)) if place else (None, None, None)
    return dict(zip((f"{prefix}file", f"{prefix}line", f"{prefix}place"), found, strict=True))


def entity_fields(name: str, sentence: Sentence, spans: Sequence[Span], unit: Unit) -> Finding:
    """One side's entity. It may have none there, or several."""
    texts = (join_tokens(sentence.tokens[span.start : span.end], unit)[0] for span in spans)
    types = (span.type for span in spans)
    return {name: " + ".join(texts) or None, f"{name}_type": " + ".join(types) or None}


def sentence_fields(sentence: Sentence, spans: Sequence[Span], unit: Unit) -> Finding:
    """The whole sentence, and the words around `spans` with those in brackets."""
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    text, offsets = join_tokens(sentence.tokens, unit)
    first, last = characters_of(offsets, start, end)
    wider = max(start - _CONTEXT_TOKENS, 0), min(end + _CONTEXT_TOKENS, len(offsets))
    before, after = characters_of(offsets, *wider)
    context = f"{text[before:first]}[{text[first:last]}]{text[last:after]}"
    return {"sentence": text, "context": context}


def _entity(row: Finding, name: str) -> str:
    return f"{row[name]} ({row[f'{name}_type']})" if row[f"{name}_type"] else MISSING


def _place(row: Finding) -> str:
    return str(row["place"] or f"sentence {row['number']}")


def suspects_table(title: str, rows: Sequence[Finding]) -> Table:
    cells = [
        [_place(r), f"{r['score']:.1f}", _entity(r, "given"), _entity(r, "suggested"), r["context"]]
        for r in rows
    ]
    note = "Above 0, models that did not train on the sentence prefer the suggestion. They may err."
    return Table(title, ["Place", "Score", "Given", "Suggested", "Context"], cells, [note])


def suspects_workbook(rows: Sequence[Finding]) -> bytes:
    columns = {"Score": 7, "Given": 28, "Model's suggestion": 28}
    cells = ([r["score"], _entity(r, "given"), _entity(r, "suggested")] for r in rows)
    return _worksheet("Suspects", columns, [*cells], rows, ["keep", "corrected", "unsure"])


def _kappa(found: Agreement) -> str:
    return MISSING if found.kappa is None else f"{found.kappa:.3f}"


def agreement_tables(total: Agreement, pairs: Mapping[tuple[str, str], Agreement]) -> list[Table]:
    named = [*pairs.items(), (("all pairs", ""), total)] if len(pairs) > 1 else pairs.items()
    by_pair = [
        [*names, f"{found.sentences:,}", percent(found.as_dict()["f1"]), _kappa(found)]
        for names, found in named
    ]
    by_type = [
        [kind, percent(score.f1), *map(str, (score.gold, score.predicted, score.correct))]
        for kind, score in total.by_type.items()
    ]
    note = "Kappa is Cohen's, over all tokens' BIO tags. F1 asks for the same words and type."
    return [
        Table("Agreement", ["First", "Second", "Sentences", "Entity F1", "Kappa"], by_pair, [note]),
        Table("By type", ["Type", "F1", "First", "Second", "Both"], by_type),
    ]


def disagreements_table(rows: Sequence[Finding], top: int) -> Table:
    cells = [
        [_place(r), _entity(r, "first"), _entity(r, "second"), r["context"]] for r in rows[:top]
    ]
    notes = [f"The first {top:,} of {len(rows):,}."] if len(rows) > top else []
    return Table("Disagreements", ["Place", "First", "Second", "Context"], cells, notes)


def disagreements_workbook(rows: Sequence[Finding]) -> bytes:
    columns = {"Second's place": 30, "First": 20, "First's entity": 28}
    columns |= {"Second": 20, "Second's entity": 28}
    cells = [
        [
            r["second_place"],
            *(r["first_annotator"], _entity(r, "first")),
            *(r["second_annotator"], _entity(r, "second")),
        ]
        for r in rows
    ]
    return _worksheet("Disagreements", columns, cells, rows, ["first", "second", "neither"])


def _worksheet(
    title: str,
    columns: Mapping[str, int],
    cells: Sequence[Sequence[Any]],
    rows: Sequence[Finding],
    decisions: Sequence[str],
) -> bytes:
    """These columns, between each row's place and the room for a decision on it."""
    widths = {"Place": 30, **columns, "Context": 50, "Decision": 12, "Note": 20, "Sentence": 100}
    whole = (
        [_place(row), *own, row["context"], "", "", row["sentence"]]
        for row, own in zip(rows, cells, strict=True)
    )
    return workbook(title, widths, whole, {"Decision": decisions})
