import io
import re
import sys
import unicodedata
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.corpus.tagging import stream_untagged
from benchmark.corpus.text.tokens import Tokenizer, sentence_at, split_at_spaces, token_offsets
from support import ROOT


def tokenize(text, unit):
    return sentence_at(text, token_offsets(text, unit))


@pytest.mark.parametrize(
    ("text", "unit", "tokens"),
    [
        ("“Ọ̀yọ́,” ni Adé-Òjó wí...", "token", "“ Ọ̀yọ́ , ” ni Adé-Òjó wí ..."),
        ("'ng'ombe' - ₦3,000.50 (10:30)", "token", "' ng'ombe ' - ₦ 3,000.50 ( 10:30 )"),
        ("हिन्दी 𞤀𞥄𞤣 ሰላም።", "token", "हिन्दी 𞤀𞥄𞤣 ሰላም ።"),
        ("Tunde went.", "token", "Tunde went ."),
        ("ꉢꀒ\u3000ọ́b", "character", "ꉢ ꀒ ọ́ b"),
    ],
)
def test_tokens(text, unit, tokens):
    assert tokenize(unicodedata.normalize("NFD", text), unit).tokens == tuple(tokens.split())


@given(st.text(), st.sampled_from(["token", "character"]))
def test_offsets_cover_all_but_the_spaces(text, unit):
    sentence = tokenize(text, unit)
    pieces = [text[start:end] for start, end in sentence.offsets]
    assert "".join(pieces) == "".join(text.split())
    assert [unicodedata.normalize("NFC", piece) for piece in pieces] == list(sentence.tokens)


@given(st.text("ab \t\u00a0\u0301é"))
def test_spaced_tokens_know_where_they_stand(text):
    sentence, matches = split_at_spaces(text), list(re.finditer(r"[^ \t]+", text))
    assert list(sentence.offsets) == [match.span() for match in matches]
    assert sentence.offsets[-2:] == tuple(match.span() for match in matches[-2:])
    assert list(sentence.tokens) == [unicodedata.normalize("NFC", match[0]) for match in matches]


def test_no_token_crosses_a_cut():
    assert token_offsets("..\u0301", "token", [1, 2]) == ((0, 1), (1, 2), (2, 3))


@pytest.mark.parametrize(
    ("kind", "content", "last"),
    [
        ("text", "x\n\n Ade\u0301,  #1\r\n", (" Ade\u0301,  #1", ("Adé", ",", "#", "1"), 3)),
        ("tokens", "x\n \nAdé, 1\xa00", ("Adé, 1\xa00", ("Adé,", "1\xa00"), 3)),
        (
            "conll",
            "x O\n\n# sent_id = 2\n# O\nIlé Ifẹ̀\tO\n.",
            ("# Ilé Ifẹ̀ .", ("#", "Ilé Ifẹ̀", "."), 4),
        ),
    ],
)
def test_streaming(kind, content, last, write):
    _, (text, sentence, _) = chain(
        *stream_untagged(write("a.txt", content), Tokenizer("token"), kind)
    )
    assert (text, sentence.tokens, sentence.line) == last
    assert sentence.offsets[-1][1] == len(text)


def test_standard_input_is_tagged_before_it_ends(monkeypatch):
    data = "ꉢꀒ\n".encode() * 100_000
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    stream = stream_untagged(None, Tokenizer("character"), "text")
    assert next(stream)[0][1].tokens == ("ꉢ", "ꀒ")
    assert sys.stdin.buffer.tell() < len(data)


def test_a_column_sentence_may_span_two_reads(write):
    batches = list(
        stream_untagged(write("a.txt", "a O\nbb O\nc O\n\n" * 30_000), Tokenizer("token"), "conll")
    )
    found = [(text, sentence.line) for batch in batches for text, sentence, _ in batch]
    assert len(batches[0]) < len(found)
    assert found == [("a bb c", 1 + 4 * n) for n in range(30_000)]


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.0 to 3.11.4 match those wrongly, and most machines run a later one."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,{}]+\})\+")
    sources = [*ROOT.glob("benchmark/**/*.py"), *ROOT.glob("adapters/*.py")]
    assert [path.name for path in sources if possessive.search(path.read_text("utf-8"))] == []
