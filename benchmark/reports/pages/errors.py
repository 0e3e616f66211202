"""A system's mistakes: as tables, and as a page with every occurrence marked in its sentence."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchmark.corpus.types import Span
from benchmark.evaluation.mistakes import NO_ENTITY, TestText
from benchmark.evaluation.scores import SpanLists
from benchmark.reports.pages.analyses import score_table
from benchmark.reports.render.html import fragment
from benchmark.reports.render.tables import MISSING, Block, Table, visible

# A whole document may be one sentence, and would then be repeated for each of its mistakes.
_MOST_TOKENS_ON_A_SIDE = 50
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 62em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
table { border-collapse: collapse; margin: 1.2em 0 .3em }
caption { white-space: nowrap }
th, td { padding: .15em .7em; border-bottom: 1px solid #ddd; vertical-align: baseline }
h3 { font-size: 1em; margin: 1.8em 0 .3em; padding-top: .6em; border-top: 1px solid #bbb }
dl { margin: .7em 0 }
dt { float: left; color: #555; font-size: .85em; line-height: 1.75 }
dd { margin-left: 5.5em }
.place { display: block; color: #555; margin-top: .9em; font-size: .85em; user-select: all }
.place + dl { margin-top: .1em }
mark { background: none; color: inherit; border-bottom: 1px solid #999 }
mark small { font-size: .7em; font-weight: bold; color: #555; margin: 0 .2em }
mark.gold { background: #cfe6fa; border-bottom: 2px solid #0072b2 }
mark.predicted { background: #fde0c8; border-bottom: 2px solid #d55e00 }
"""


def _entity_text(entity: Mapping[str, str] | None) -> str:
    return f"{entity['text']} ({entity['type']})" if entity else MISSING


def _place_text(mistake: Mapping[str, Any]) -> str:
    return mistake["place"] or f"sentence {mistake['sentence']}"


def _mistake_table(title: str, mistakes: Sequence[Mapping[str, Any]]) -> Table:
    rows = [
        [
            mistake["kind"].replace("_", " "),
            str(mistake["count"]),
            _entity_text(mistake["gold"]),
            _entity_text(mistake["predicted"]),
            _place_text(mistake),
            mistake["context"],
        ]
        for mistake in mistakes
    ]
    return Table(title, ["Kind", "Times", "Gold", "Predicted", "First at", "Context"], rows)


def _title(found: Mapping[str, Any]) -> str:
    return f"{found['system']} on {found['dataset']}, {found['split']}, seed {found['seed']}"


def mistake_lists(found: Mapping[str, Any]) -> list[tuple[str, list[Mapping[str, Any]]]]:
    """A system's mistakes, then those that only it makes, then those of only the other."""
    lists = [("Commonest mistakes", found["commonest"])]
    if differences := found.get("differences"):
        lists.append((f"Mistakes of {found['system']} alone", differences["only_b_examples"]))
        lists.append((f"Mistakes of {differences['system']} alone", differences["only_a_examples"]))
    return lists


def error_blocks(found: Mapping[str, Any]) -> list[Block]:
    return [*_counts(found), *(_mistake_table(*one) for one in mistake_lists(found))]


def _counts(found: Mapping[str, Any]) -> list[Block]:
    confusion, system = found["confusion"], found["system"]
    kinds = {*confusion, *(kind for row in confusion.values() for kind in row)}
    types = [*sorted(kinds - {NO_ENTITY}), NO_ENTITY]
    blocks: list[Block] = [
        Table(
            _title(found),
            ["Outcome", "Entities"],
            [[kind.replace("_", " "), str(count)] for kind, count in found["counts"].items()],
            [found["remark"]] if found["remark"] else [],
        ),
        Table(
            "Confusion of types",
            ["Gold \\ predicted", *types],
            [[gold, *(str(confusion.get(gold, {}).get(t, 0)) for t in types)] for gold in types],
            ["Entities that overlap are paired, so the diagonal holds wrong boundaries too."],
        ),
        score_table("Entities seen in train, or not", "Entity", [*found["by_familiarity"].items()]),
        score_table("By length", "Tokens", [*found["by_length"].items()]),
    ]
    if differences := found.get("differences"):
        other = differences["system"]
        names = {"both": "both", "only_a": system, "only_b": other, "neither": "neither"}
        rows = [[name, str(differences[key])] for key, name in names.items()]
        blocks.append(Table(f"{system} against {other}", ["Found by", "Gold entities"], rows))
    return blocks


def _text(plain: str) -> str:
    return html.escape(visible(plain))


def error_page(found: Mapping[str, Any], text: TestText, predictions: Sequence[SpanLists]) -> str:
    """`found` is the analysis of one or two systems, and `predictions` has those of each."""
    title, lists = _title(found), mistake_lists(found)
    lines = [
        '<!doctype html>\n<html><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{_text(title)}</h1><ul>",
        *(f'<li><a href="#list-{n}">{_text(one[0])}</a></li>' for n, one in enumerate(lists)),
        "</ul>",
        fragment([*found["notes"], *_counts(found)]),
    ]
    for number, (heading, mistakes) in enumerate(lists):
        predicted = predictions[-1 if number == len(lists) - 1 else 0]
        lines.append(f'<h2 id="list-{number}">{_text(heading)}</h2>')
        for mistake in mistakes:
            lines += _mistake(mistake, text, predicted)
        if not mistakes:
            lines.append("<p>None.</p>")
    return "\n".join([*lines, "</body></html>\n"])


def _mistake(mistake: Mapping[str, Any], text: TestText, predicted: SpanLists) -> Iterator[str]:
    entities = " → ".join(
        _entity_text(mistake[side]) for side in ("gold", "predicted") if mistake[side]
    )
    times = f", {mistake['count']} times" if mistake["count"] > 1 else ""
    kind = mistake["kind"].replace("_", " ").capitalize()
    yield f"<h3>{kind}{times}: {_text(entities)}</h3>"
    for found in mistake["occurrences"]:
        index = found["sentence"] - 1
        ends = [end for side in ("gold", "predicted") for end in found[f"{side}_tokens"] or ()]
        shown = range(len(text.sentences[index]))[
            max(0, min(ends) - _MOST_TOKENS_ON_A_SIDE) : max(ends) + _MOST_TOKENS_ON_A_SIDE
        ]
        yield f'<code class="place">{_text(_place_text(found))}</code><dl>'
        for side, spans in ("gold", text.sentences[index].spans), ("predicted", predicted[index]):
            sentence = _marked(text, index, shown, spans, found[f"{side}_tokens"], side)
            yield f'<dt>{side.capitalize()}</dt><dd dir="auto">{sentence}</dd>'
        yield "</dl>"


def _marked(
    text: TestText,
    index: int,
    shown: range,
    spans: Sequence[Span],
    meant: Sequence[int] | None,
    side: str,
) -> str:
    """Some tokens of a sentence with their entities underlined, and the one meant in colour."""
    pieces, end = ["…"] if shown.start else [], shown.start
    for span in spans:
        if span.end > shown.start and span.start < shown.stop:
            colour = f' class="{side}"' if meant == [span.start, span.end] else ""
            words = _text(text.words(index, span.start, span.end))
            pieces.append(_text(text.words(index, end, span.start)))
            pieces.append(f"<mark{colour}>{words}<small>{_text(span.type)}</small></mark>")
            end = span.end
    pieces.append(_text(text.words(index, end, shown.stop)))
    if max(end, shown.stop) < len(text.sentences[index]):
        pieces.append("…")
    return text.space.join(filter(None, pieces))
