"""Scores, audits and error analyses as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmark.corpus.audit import Audit
from benchmark.evaluation.mistakes import NO_ENTITY
from benchmark.reports.render.tables import MEASURES, MISSING, Block, Table, percent

_COUNTS = ("gold", "predicted", "correct")


def score_table(title: str, label: str, scores: Sequence[tuple[str, Mapping[str, float]]]) -> Table:
    rows = [
        [name, *(percent(score[m]) for m in MEASURES), *(str(score[c]) for c in _COUNTS)]
        for name, score in scores
    ]
    return Table(title, [label, *MEASURES.values(), *map(str.capitalize, _COUNTS)], rows)


def audit_blocks(name: str, audit: Audit, remark: str) -> list[Block]:
    types = sorted({kind for split in audit.splits.values() for kind in split.entities})
    counts = []
    for split, size in audit.splits.items():
        numbers = [size.sentences, size.tokens, *(size.entities.get(kind, 0) for kind in types)]
        counts.append([split, *(f"{number:,}" for number in numbers)])
    has_dev = "dev" in audit.splits
    facts = [
        ["Unit", audit.unit],
        ["POS in the files", "yes" if audit.has_pos else "no"],
        ["Test sentences that are in train", str(audit.test_in_train)],
        *([["Dev sentences that are in train", str(audit.dev_in_train)]] if has_dev else []),
        ["Test entities unseen in train (%)", percent(audit.unseen_entity_rate, 1)],
        ["Repeated sentences", str(audit.duplicates)],
        ["Repeats with conflicting labels", str(audit.conflicting_duplicates)],
        ["Illegal tag sequences", str(audit.illegal_sequences)],
        ["Words with diacritics (%)", percent(audit.diacritised_share, 1)],
        ["Hash", audit.hash],
    ]
    blocks: list[Block] = [
        Table(name, ["Split", "Sentences", "Tokens", *types], counts, [remark] if remark else []),
        Table("Audit", ["Check", "Result"], facts),
    ]
    return blocks + [str(note) for note in audit.notes]


def entity_text(entity: Mapping[str, str] | None) -> str:
    return f"{entity['text']} ({entity['type']})" if entity else MISSING


def place_text(mistake: Mapping[str, Any]) -> str:
    return mistake["place"] or f"sentence {mistake['sentence']}"


def _mistakes(title: str, mistakes: Sequence[Mapping[str, Any]]) -> Table:
    rows = [
        [
            mistake["kind"].replace("_", " "),
            str(mistake["count"]),
            entity_text(mistake["gold"]),
            entity_text(mistake["predicted"]),
            place_text(mistake),
            mistake["context"],
        ]
        for mistake in mistakes
    ]
    return Table(title, ["Kind", "Times", "Gold", "Predicted", "First at", "Context"], rows)


def error_title(found: Mapping[str, Any]) -> str:
    return f"{found['system']} on {found['dataset']}, {found['split']}, seed {found['seed']}"


def mistake_lists(found: Mapping[str, Any]) -> list[tuple[str, list[Mapping[str, Any]]]]:
    """A system's mistakes, then those that only it makes, then those of only the other."""
    lists = [("Commonest mistakes", found["commonest"])]
    if differences := found.get("differences"):
        lists.append((f"Mistakes of {found['system']} alone", differences["only_b_examples"]))
        lists.append((f"Mistakes of {differences['system']} alone", differences["only_a_examples"]))
    return lists


def error_blocks(found: Mapping[str, Any]) -> list[Block]:
    return [*error_counts(found), *(_mistakes(*one) for one in mistake_lists(found))]


def error_counts(found: Mapping[str, Any]) -> list[Block]:
    confusion, system = found["confusion"], found["system"]
    kinds = {*confusion, *(kind for row in confusion.values() for kind in row)}
    types = [*sorted(kinds - {NO_ENTITY}), NO_ENTITY]
    blocks: list[Block] = [
        Table(
            error_title(found),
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
