"""doccano's export of our pre-labelled records. It does not say which ones were approved."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmark.corpus.formats.entries import Entries, Entry
from benchmark.corpus.formats.mentions import Mention, parse_mentions
from benchmark.corpus.formats.pre_labels import CHECKED, none_checked, says_no, unchecked_note

AS_SUGGESTED = "model_labels"
"""The key that keeps the pre-labels, so that a correction shows."""
HOW = (
    "In doccano, a sentence is done once its labels are changed or it has the comment 'ok'. If you "
    f'export only approved ones, replace "{CHECKED}": "no" by "yes" in the file.'
)


def summary(mentions: Iterable[Mention]) -> str:
    """As text, which no reader takes for entities."""
    found = sorted({(*(mention.offsets or ()), mention.type) for mention in mentions})
    return "; ".join(":".join(map(str, entity)) for entity in found)


def wrote(values: dict[str, Any]) -> bool:
    return CHECKED in values and "text" in values


def rewrite(entries: Entries) -> Iterator[Entry]:
    is_any_checked = False
    for entry in entries.all:
        if _is_checked(entry):
            is_any_checked = True
            yield entry.but({AS_SUGGESTED: None})
        else:
            entries.notes.append(unchecked_note(entry.place, HOW))
    if not is_any_checked:
        raise none_checked(entries.name, HOW)


def _is_checked(entry: Entry) -> bool:
    values = entry.values
    if not says_no(values.get(CHECKED)):
        return True
    for comment in comments if isinstance(comments := values.get("Comments"), list) else ():
        text = comment.get("comment") if isinstance(comment, dict) else comment
        if str(text).strip(" .!\n").casefold() == "ok":
            return True
    # An empty list shows nothing: each user's export has one where others have labelled.
    entities = values.get("label") or values.get("entities")
    if not entities or AS_SUGGESTED not in values:
        return False
    return summary(parse_mentions(entities, entry.place)) != values[AS_SUGGESTED]
