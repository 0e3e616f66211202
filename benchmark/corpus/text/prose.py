"""Running text cut into sentences, in constant memory, by rules that are learnt from a corpus."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

from benchmark.corpus.text.marks import letters
from benchmark.corpus.text.scripts import is_caseless

_LONGEST_SENTENCE = 2000
"""In characters. Some scripts, and some writers, mark no sentence's end."""

_CLOSING = r"""[\p{STerm}\p{Pe}\p{Pf}"'\p{Bidi_Control}]*+"""
_INITIALS_OR_TITLE = r"\p{Lu}\p{M}*|(?:\p{L}\.)+\p{L}|Dr|Mr|Mrs|Ms|Prof|St"
_TEXT = re.compile(r"\S")
_ORDINAL = re.compile(r"\d{1,3}|[IVX]+")
_LONGEST_INITIAL = 4
"""In letters. Indic scripts spell out the names of Latin initials, as in डब्ल्यू."""
_BURMESE_COMMA = "\N{MYANMAR SIGN LITTLE SECTION}"  # Unicode counts it as a stop.
_GEORGIAN = "".join(map(chr, range(0x10D0, 0x1100)))  # Small letters, and no capitals are in use.
_FEWEST_USES = 5
_COMMA_SHARE = 0.1
"""A mark that ends a sentence in less than this share of its uses is no stop."""


class Passage(NamedTuple):
    text: str
    line: int
    start: int
    """Its offset in the whole text."""


@dataclass(frozen=True)
class SentenceEnds:
    """Where sentences end. The defaults are for models that were saved without such a rule."""

    abbreviations: Collection[str] = ()
    """Words after which a full stop ends no sentence."""
    ordinals: bool = False
    """Nor does it after a small number, as in `1. FC`."""
    initial_letters: int = 0
    """Nor after a word of at most so many letters, in a script without capitals."""
    last_words: Collection[str] = ()
    """Words that are as short as that, and no initials."""
    small_starts: str = ""
    """The small letters that a sentence may start with."""
    more_stops: str = ""
    """Marks that end a sentence, though Unicode does not say so."""
    commas: str = ""
    """Marks that end none, whatever Unicode says."""

    def find(self, text: str, start: int) -> int | None:
        """Where the sentence ends; None if that depends on text still to come."""
        limit = start + _LONGEST_SENTENCE
        for match in self._pattern.finditer(text, start, limit):
            word = match["word"] or ""
            is_number = word.isdecimal() and match.start() == start  # As in a list.
            if not (is_number or self._is_shortened(word)):
                return int(match.end())
        if len(text) < limit:
            return None
        breaks = (text.rfind(space, start + 1, limit) for space in "\n ፡\u200b")
        return next((at for at in breaks if at > 0), limit)

    def _is_shortened(self, word: str) -> bool:
        if word in self.abbreviations or self._initials_or_title.fullmatch(word):
            return True
        if is_caseless(word):
            last = word.rpartition(".")[2]
            return len(letters(last)) <= self.initial_letters and last not in self.last_words
        return self.ordinals and bool(_ORDINAL.fullmatch(word))

    @cached_property
    def _pattern(self) -> Any:
        import regex

        stops, commas = regex.escape(self.more_stops), regex.escape(self.commas)
        opening = r"[^\p{Ll}\p{Term}]" + (self.small_starts and f"|[{self.small_starts}]")
        return regex.compile(
            rf"(?:(?P<word>(?<![\w.])\w[\w.]*?)?\.|[!?…{stops}]){_CLOSING}(?=\s++(?:{opening}))"
            # No space need follow the stops of other scripts. Amharic is often typed with ፡፡ for ።.
            rf"|(?:(?![.!?{commas}])\p{{STerm}}|፡፡|[།༎]){_CLOSING}(?=\s*+\P{{Term}})"
            r"|(?=\n[^\S\n]*\n|\u2029)"
        )

    @cached_property
    def _initials_or_title(self) -> Any:
        import regex

        return regex.compile(_INITIALS_OR_TITLE)


def split_prose(pieces: Iterable[str], ends: SentenceEnds) -> Iterator[list[Passage]]:
    """For each piece of a text, the sentences that it completes. A blank line ends one too."""
    text, line, offset = "", 1, 0
    for piece in chain(pieces, ["\n\n"]):
        text += piece
        passages, done = [], 0
        while first := _TEXT.search(text, done):
            start = first.start()
            if (end := ends.find(text, start)) is None:
                break
            line += text.count("\n", done, start)
            passages.append(Passage(text[start:end].rstrip(), line, offset + start))
            line += text.count("\n", start, end)
            done = end
        kept = first.start() if first else len(text)
        line += text.count("\n", done, kept)
        text, offset = text[kept:], offset + kept
        yield passages


def learn_sentence_ends(sentences: Sequence[Sequence[str]]) -> SentenceEnds:
    sentences = [tokens for tokens in sentences if tokens and all(tokens)]
    uses = Counter(chain.from_iterable(sentences))
    last_tokens = Counter(tokens[-1] for tokens in sentences)
    inside, at_end = _words_before_stops(sentences)
    numbers = [word for word in inside + at_end if _ORDINAL.fullmatch(word)]
    has_full_stops = 2 * sum(n for t, n in last_tokens.items() if t[-1] == ".") >= len(sentences)
    initial_letters = _initial_letters(inside, at_end, 1 if has_full_stops else _LONGEST_INITIAL)
    short = (w for w in at_end if is_caseless(w) and len(letters(w)) <= initial_letters)
    marks = {t: last_tokens[t] / n for t, n in uses.items() if n >= _FEWEST_USES and _is_sign(t)}
    main_stop = max(marks, key=last_tokens.__getitem__, default=None)
    commas = {mark for mark in marks if marks[mark] < _COMMA_SHARE and mark != main_stop}
    return SentenceEnds(
        abbreviations=_abbreviations(sentences, uses),
        ordinals=sum(inside[word] - 2 * at_end[word] for word in numbers) > 0,
        initial_letters=initial_letters,
        last_words=frozenset(word for word in short if at_end[word] > inside[word]),
        small_starts=_small_starts(sentences),
        more_stops="".join(sorted(mark for mark in marks if marks[mark] > 0.5)),
        commas="".join(sorted({_BURMESE_COMMA, *commas})),
    )


def _is_sign(token: str) -> bool:
    """Whether it is one mark, and no bracket, dash or quote."""
    return len(token) == 1 and token not in ".\"'" and unicodedata.category(token) in ("Po", "Sm")


def _words_before_stops(sentences: Sequence[Sequence[str]]) -> tuple[Counter[str], Counter[str]]:
    """The words before a full stop that looks like an end and is none; and those that are last."""
    inside: Counter[str] = Counter()
    at_end: Counter[str] = Counter()
    for tokens in sentences:
        words = [(at, token) for at, token in enumerate(tokens) if token[0].isalnum()]
        for (at, word), (_, following) in pairwise(words):
            has_stop = word[-1] == "." or tokens[at + 1] == "."
            is_list_number = at == 0 and word[0].isdecimal()
            if has_stop and not (is_list_number or following[0].islower() or following.isdecimal()):
                inside[word.removesuffix(".")] += 1
        if words and (words[-1][0] < len(tokens) - 1 or tokens[-1][-1] == "."):
            at_end[words[-1][1].removesuffix(".")] += 1
    return inside, at_end


def _initial_letters(inside: Counter[str], at_end: Counter[str], usual: int) -> int:
    """Distinct words count, as they tell what a new one will be. `usual` needs no evidence."""
    lead = Counter(len(letters(word)) for word in inside if is_caseless(word))
    lead.subtract(len(letters(word)) for word in at_end if is_caseless(word))
    return max([usual, *(size for size in range(_LONGEST_INITIAL + 1) if lead[size] > 0)])


def _abbreviations(sentences: Sequence[Sequence[str]], uses: Counter[str]) -> frozenset[str]:
    """The words that mostly have a full stop after them, and yet do not end their sentence."""
    inside: Counter[str] = Counter()
    for tokens in sentences:
        inside.update(token[:-1] for token in tokens[:-1] if token.endswith("."))
        inside.update(a for a, b in pairwise(tokens[:-1]) if b == ".")
    often = (w for w, n in inside.items() if n > max(1, (uses[w] + uses[f"{w}."]) / 2))
    return frozenset(word for word in often if word[:1].isalpha())


def _small_starts(sentences: Sequence[Sequence[str]]) -> str:
    """Some corpora are typed without capitals."""
    small = [tokens[0][0] for tokens in sentences if tokens[0][0].islower()]
    return _GEORGIAN + ("".join(sorted(set(small))) if 2 * len(small) > len(sentences) else "")
