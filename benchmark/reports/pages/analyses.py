"""Scores and audits as tables."""

from collections.abc import Mapping, Sequence

from benchmark.corpus.audit import Audit
from benchmark.reports.render.tables import MEASURES, Block, Table, percent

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
