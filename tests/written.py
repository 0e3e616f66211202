"""A corpus's sentences as people write them, and a saved model's score on that text."""

import unicodedata
from itertools import pairwise

from benchmark.evaluation.scores import Score

_CLOSING = {*".,:;!?%…)]}”»።፣፤፥፦"}
_OPENING = {*"([{“«$£#@"}
_JOINING = {*"-‐/"}


def write_out(tokens, space=" "):
    """The text, with punctuation and hyphens closed up, and each token's place in it."""
    text, places, quoting, is_closed = "", [], False, True
    for token, following in pairwise([*tokens, ""]):
        is_quote = set(token) == {'"'}
        token = '"' if is_quote else token  # MasakhaNER has four for one.
        if not (is_closed or token in _CLOSING | _JOINING or (is_quote and quoting)):
            text += space
        in_number = token in ".,:" and text[-1:].isdigit() and following[:1].isdigit()
        places.append((len(text), len(text := text + token)))
        quoting ^= is_quote
        is_closed = in_number or token in _OPENING | _JOINING or (is_quote and quoting)
    return text, places


def write_unspaced(tokens):
    """A space stands only between two words in Latin letters."""
    text, places = "", []
    for token in tokens:
        if text and all("LATIN" in unicodedata.name(c, "") for c in (text[-1], token[0])):
            text += " "
        places.append((len(text), len(text := text + token)))
    return text, places


def judged(tagger, sentences, write=write_out):
    """Each entity found in the written sentences, and whether its offsets and type are gold."""
    written = [write(sentence.tokens) for sentence in sentences]
    lines = tagger.tag([text for text, _ in written])
    for sentence, (_, places), line in zip(sentences, written, lines, strict=True):
        gold = {(places[s.start][0], places[s.end - 1][1], s.type) for s in sentence.spans}
        yield from ((entity, entity[:3] in gold) for entity in line.entities)


def written_f1(tagger, sentences, write=write_out):
    right = [is_right for _, is_right in judged(tagger, sentences, write)]
    return Score(sum(len(s.spans) for s in sentences), len(right), sum(right)).f1
