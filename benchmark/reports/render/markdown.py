"""Markdown in which users' text stays text."""

import html
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from benchmark.reports.render.tables import Block, Command, Strong, Table, visible

# Also the colon and the dot that would make a link or an emoji, but not an interval's bracket.
_MARKUP = re.compile(
    r"[\\`*_|~$#]|\[(?![-+]?\d+\.\d, [-+]?\d+\.\d\](?!\())|:(?=//|[a-z_]+:)|(?<=www)\.|^[-+](?= )"
)


def text(plain: str) -> str:
    if isinstance(plain, Command) and not re.search(r"[`|<>]", plain):
        return f"`{visible(plain)}`"
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(visible(plain), quote=False))
    if isinstance(plain, Command):
        return f"<code>{escaped}</code>"
    return f"**{escaped}**" if isinstance(plain, Strong) else escaped


def heading(level: int, title: str) -> str:
    return f"{'#' * level} {text(title)}"


def image(description: str, path: Path, page_folder: Path) -> str:
    return "!" + link(description, path, page_folder)


def link(words: str, path: Path, page_folder: Path) -> str:
    return f"[{text(words)}]({quote(Path(os.path.relpath(path, page_folder)).as_posix())})"


def folded(table: Table) -> str:
    return f"<details><summary>{html.escape(table.title)}</summary>\n\n{grid(table)}\n\n</details>"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def grid(table: Table) -> str:
    """The table and its notes, without its title."""
    rules = ("--:" if table.is_numeric(i) else "---" for i in range(len(table.header)))
    lines = [_row(map(text, table.header)), _row(rules), *(_row(map(text, r)) for r in table.rows)]
    return "\n\n".join(["\n".join(lines), *map(text, table.notes)])


def block(item: Block, level: int) -> str:
    return text(item) if isinstance(item, str) else f"{heading(level, item.title)}\n\n{grid(item)}"
