"""doccano's export of our pre-labelled records. It does not say which ones were approved."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmark.corpus.reading.entries import FileEntries, FileEntry
from benchmark.corpus.reading.mentions import Mention, parse_mentions
from benchmark.corpus.reading.offsets import OffsetRule, in_text
from benchmark.corpus.reading.pre_labels import CHECKED, none_checked, says_yes, unchecked_note

AS_SUGGESTED = "model_labels"
"""The key that keeps the pre-labels, so that a correction shows."""
HOW = (
    "In doccano, a sentence is done once its labels are changed or it has the comment 'ok'. If you "
    f'export only approved ones, change "{CHECKED}": "no" to "yes" throughout the file.'
)


def summary(mentions: Iterable[Mention]) -> str:
    """As text, which no reader takes for entities."""
    found = sorted({(*(mention.offsets or ()), mention.type) for mention in mentions})
    return "; ".join(":".join(map(str, entity)) for entity in found)


def wrote(values: dict[str, Any]) -> bool:
    return CHECKED in values and isinstance(values.get("text"), str)


def rewrite(entries: FileEntries) -> Iterator[FileEntry]:
    is_any_checked = False
    for entry in entries.all:
        key = "entities" if "entities" in entry.values else "label"  # The former with relations.
        mentions = parse_mentions(entry.values.get(key) or [], entry.place)
        if _is_checked(entry.values, mentions):
            is_any_checked = True
            entities = [_entity(mention, entry.values) for mention in mentions]
            yield entry.but({key: entities, AS_SUGGESTED: None})
        else:
            entries.notes.append(unchecked_note(entry.place, HOW))
    if not is_any_checked:
        raise none_checked(entries.name, HOW)


def _is_checked(values: dict[str, Any], mentions: list[Mention]) -> bool:
    if says_yes(values.get(CHECKED, "yes")):
        return True
    for comment in comments if isinstance(comments := values.get("Comments"), list) else ():
        if says_yes(comment.get("comment") if isinstance(comment, dict) else comment):
            return True
    # An empty list shows nothing: each user's export has one where others have labelled.
    return bool(mentions) and AS_SUGGESTED in values and summary(mentions) != values[AS_SUGGESTED]


def _entity(mention: Mention, values: dict[str, Any]) -> dict[str, Any]:
    """A pre-label that was kept gets its text, since we know what its offsets count."""
    start, end = mention.offsets or (None, None)
    entity = {"start": start, "end": end, "type": mention.type, "text": mention.text}
    if mention.offsets and summary([mention]) in str(values.get(AS_SUGGESTED)).split("; "):
        text = str(values.get("text"))
        if found := in_text(text, mention.offsets, OffsetRule("utf-16")):
            entity["text"] = text[found[0] : found[1]]
    return entity
