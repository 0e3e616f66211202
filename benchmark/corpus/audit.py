"""Statistics of a corpus, and what in it could bend a score: `bench check`."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from benchmark.corpus.reading.columns import notes_at
from benchmark.corpus.text.marks import UNDER_MARKS, strip_marks
from benchmark.corpus.text.sameness import plain_texts, repeated
from benchmark.corpus.type_names import likely_typos
from benchmark.corpus.types import Corpus, Note, Sentence, Span, Unit, place_of

_LISTED_CONFLICTS = 20
# A question mark before a letter or a mark; `what?` is only badly tokenised.
_LOST_LETTER = re.compile(r"\?[^\W\d_]|[^\W\d_]\?[\u0300-\u036f]|\ufffd")
_ADDRESS = re.compile(r"https?:|www\.|=")


@dataclass(frozen=True)
class SplitCounts:
    sentences: int
    tokens: int
    entities: dict[str, int]
    """By type."""


@dataclass(frozen=True)
class Audit:
    splits: dict[str, SplitCounts]
    test_in_train: int
    """Test sentences that stand in train, whatever their case, marks and punctuation."""
    test_identical_to_train: int
    """Those of them whose very tokens stand in train."""
    dev_in_train: int
    """The same count as `test_in_train`, for dev."""
    hash: str
    unit: Unit
    has_pos: bool
    unseen_entity_rate: float | None
    """The share of test entities whose tokens are no entity in train; None without any."""
    duplicates: int
    """Sentences that repeat an earlier one, in any split."""
    conflicting_duplicates: int
    """Those of them with the same tokens and other entities."""
    illegal_sequences: int
    diacritised_share: float
    """Of the tokens that hold a letter."""
    notes: list[Note]


def audit(corpus: Corpus) -> Audit:
    train, test = corpus.splits.get("train", ()), corpus.splits.get("test", ())
    sentences = list(chain.from_iterable(corpus.splits.values()))
    words = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
    splits = {name: _count(split) for name, split in corpus.splits.items()}
    leaked = {name: repeated(corpus.splits.get(name, ()), train) for name in ("test", "dev")}
    in_train = {sentence.tokens for sentence in train}
    conflicts = list(_conflicts(corpus))
    notes = [*corpus.notes, *conflicts[:_LISTED_CONFLICTS]]
    if rest := conflicts[_LISTED_CONFLICTS:]:
        notes.append(Note(rest[0].kind, rest[0].place, "more such sentences", len(rest)))
    for name, found in leaked.items():
        if found:
            place = _place(corpus, name, found[0], corpus.splits[name][found[0]])
            message = f"{name} sentences stand in train"
            notes.append(Note(f"{name}-in-train", place, message, len(found)))
    lettered = {word: n for word, n in words.items() if any(map(str.isalpha, word))}
    marked = sum(n for word, n in lettered.items() if strip_marks(word) != word)
    return Audit(
        splits=splits,
        test_in_train=len(leaked["test"]),
        test_identical_to_train=sum(test[index].tokens in in_train for index in leaked["test"]),
        dev_in_train=len(leaked["dev"]),
        hash=corpus.hash,
        unit=corpus.unit,
        has_pos=corpus.has_pos,
        unseen_entity_rate=_unseen_rate(test, train),
        duplicates=len(sentences) - len(set(plain_texts(sentences))),
        conflicting_duplicates=len(conflicts),
        illegal_sequences=sum(span.repaired for s in sentences for span in s.spans),
        diacritised_share=marked / max(sum(lettered.values()), 1),
        notes=[*notes, *_spelling_notes(corpus, words), *_type_notes(splits), *_typos(corpus)],
    )


def _place(corpus: Corpus, split: str, index: int, sentence: Sentence) -> str:
    file = corpus.files.get(split, split)
    return f"{file}:{sentence.line}" if sentence.line else f"{split}-{index + 1}"


def _placed(corpus: Corpus) -> Iterator[tuple[str, int, Sentence]]:
    return ((name, *pair) for name, split in corpus.splits.items() for pair in enumerate(split))


def _count(sentences: Sequence[Sentence]) -> SplitCounts:
    types = Counter(span.type for sentence in sentences for span in sentence.spans)
    return SplitCounts(len(sentences), sum(map(len, sentences)), dict(sorted(types.items())))


def _unseen_rate(test: Sequence[Sentence], train: Sequence[Sentence]) -> float | None:
    seen = {s.tokens[span.start : span.end] for s in train for span in s.spans}
    unseen = [s.tokens[span.start : span.end] not in seen for s in test for span in s.spans]
    return sum(unseen) / len(unseen) if unseen else None


def _conflicts(corpus: Corpus) -> Iterator[Note]:
    first: dict[tuple[str, ...], tuple[tuple[Span, ...], str]] = {}
    for split, index, sentence in _placed(corpus):
        place = _place(corpus, split, index, sentence)
        spans, earlier = first.setdefault(sentence.tokens, (sentence.spans, place))
        if spans != sentence.spans:
            yield Note(
                "conflicting-labels", place, f"the sentence at {earlier}, labelled otherwise"
            )


def _spelling_notes(corpus: Corpus, words: Counter[str]) -> Iterator[Note]:
    def having(test: Callable[[str], object]) -> set[str]:
        return set(filter(test, words))

    def total(found: set[str]) -> int:
        return sum(map(words.__getitem__, found))

    def note(kind: str, found: set[str], message: str) -> Note:
        at = next(item for item in _placed(corpus) if not found.isdisjoint(item[2].tokens))
        example = next(token for token in at[2].tokens if token in found)
        return Note(kind, _place(corpus, *at), f"{message}, such as {example!r}", total(found))

    decomposed = {word: unicodedata.normalize("NFD", word) for word in words}
    under = [{word for word in words if mark in decomposed[word]} for mark in UNDER_MARKS]
    if all(under):
        message = "both U+0323 and U+0329 mark letters below; words with the rarer mark"
        yield note("mixed-under-marks", min(under, key=total), message)
    if lost := having(lambda word: _LOST_LETTER.search(word) and not _ADDRESS.search(word)):
        yield note("lost-letters", lost, "an export may have turned letters into ? or U+FFFD")
    elif 4 * total(blanked := having(lambda word: set(word) == {"?"})) > words.total():
        yield note("lost-letters", blanked, "an export may have turned whole tokens into ?")


def _type_notes(splits: dict[str, SplitCounts]) -> Iterator[Note]:
    if "train" in splits:
        for name, counts in splits.items():
            for kind in sorted(counts.entities.keys() - splits["train"].entities.keys()):
                message = f"the type {kind} is not in train"
                yield Note("type-not-in-train", name, message, counts.entities[kind])


def _typos(corpus: Corpus) -> Iterator[Note]:
    counts = Counter(span.type for _, _, sentence in _placed(corpus) for span in sentence.spans)
    for typo, meant in likely_typos(counts).items():
        places = [
            place_of(sentence, span.start) or _place(corpus, split, index, sentence)
            for split, index, sentence in _placed(corpus)
            for span in sentence.spans
            if span.type == typo
        ]
        mend = shlex.quote(f"{typo}={meant}")
        message = f"the rare type {typo} may be a typo of {meant}; mend it, or give --map {mend}"
        yield from notes_at("type-typo", range(len(places)), places.__getitem__, message)
