"""Renaming entity types."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from benchmark.corpus.schemes import OUTSIDE, shared_span
from benchmark.corpus.types import Note, Sentence

_RARE_SHARE = 0.5
_MOST_TYPOS = 3
_RARER_SHARE = 0.05


def map_types(sentences: Iterable[Sentence], type_map: Mapping[str, str]) -> tuple[Sentence, ...]:
    """Rename entity types. Mapping a type to `O` removes its entities."""

    def mapped(sentence: Sentence) -> Sentence:
        if not any(span.type in type_map for span in sentence.spans):
            return sentence
        spans = (
            shared_span(s.start, s.end, type_map.get(s.type, s.type), s.repaired)
            for s in sentence.spans
        )
        return replace(sentence, spans=tuple(s for s in spans if s.type != OUTSIDE))

    return tuple(map(mapped, sentences) if type_map else sentences)


def plain_type(kind: str) -> str:
    """Equal for `PER`, `per` and `PER.`."""
    return unicodedata.normalize("NFKC", kind).casefold().strip(" .")


def usual_spellings(counts: Counter[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Each stray spelling of a type, with the commonest one."""
    usual: dict[str, str] = {}
    kinds = [*sorted(counts, key=lambda kind: (-counts[kind], kind)), *sorted(others)]
    meant = {kind: usual.setdefault(plain_type(kind), kind) for kind in kinds}
    return {kind: spelling for kind, spelling in meant.items() if kind != spelling}


def respellings(gold: Iterable[Sentence], others: Iterable[str] = ()) -> dict[str, str]:
    """The stray spellings in `gold` and `others`, with the commonest one in `gold`."""
    return usual_spellings(Counter(span.type for s in gold for span in s.spans), others)


def respelling_notes(respelled: Mapping[str, str]) -> list[Note]:
    listed = ", ".join(f"{stray} as {usual}" for stray, usual in respelled.items())
    return [Note("type-spelling", "", f"Read the types {listed}")] if listed else []


def likely_typos(counts: Counter[str]) -> dict[str, str]:
    """Each rare type that is one slip of the keys from a common one, with that one."""
    typos: dict[str, str] = {}
    for kind, times in counts.items():
        # A few uses may be slips even in a small corpus.
        share = _RARE_SHARE if times <= _MOST_TYPOS else _RARER_SHARE
        for common, common_times in counts.most_common():
            if times <= share * common_times and _is_slip(plain_type(kind), plain_type(common)):
                typos.setdefault(kind, common)
    return typos


def _is_slip(typed: str, meant: str) -> bool:
    """One letter is wrong, lacking or extra, or two have changed places."""
    if len(meant) < 3 or {typed[-3:], meant[-3:]} == {"nam", "nom"}:  # Named and nominal.
        return False
    while typed and typed[0] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    if typed[:1].isdigit() and meant[:1].isdigit():  # Numbered types.
        return False
    swapped = typed[1:2] + typed[:1] + typed[2:]
    return bool(typed or meant) and (
        meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:])
    )
