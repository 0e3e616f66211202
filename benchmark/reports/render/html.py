"""Reports as HTML, in which users' text stays text."""

import html
from collections.abc import Iterable, Sequence

from benchmark.reports.render.tables import Block, Command, Strong, Table, visible


def text(plain: str) -> str:
    # Jupyter would typeset what stands between two dollar signs in one element.
    escaped = html.escape(visible(plain)).replace("$", "<span>$</span>")
    if isinstance(plain, Command):
        return f"<code>{escaped}</code>"
    return f"<strong>{escaped}</strong>" if isinstance(plain, Strong) else escaped


def _table(table: Table) -> str:
    sides = ["right" if table.is_numeric(i) else "left" for i in range(len(table.header))]

    def row(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(cells, sides, strict=True)
        inner = (f'<{tag} style="text-align: {side}">{text(cell)}</{tag}>' for cell, side in pairs)
        return f"<tr>{''.join(inner)}</tr>"

    lines = [
        f'<table><caption style="text-align: left">{text(Strong(table.title))}</caption>',
        f"<thead>{row('th', table.header)}</thead><tbody>",
        *(row("td", cells) for cells in table.rows),
        "</tbody></table>",
        *(f"<p><small>{text(note)}</small></p>" for note in table.notes),
    ]
    return "\n".join(lines)


def fragment(blocks: Iterable[Block]) -> str:
    return "\n".join(f"<p>{text(b)}</p>" if isinstance(b, str) else _table(b) for b in blocks)
