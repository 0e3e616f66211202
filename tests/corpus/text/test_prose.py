from itertools import chain, islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.corpus.text.prose import learn_abbreviations, split_prose


def split(*pieces):
    return list(chain(*split_prose(pieces, {"Gen"})))


@pytest.mark.parametrize(
    "marked",
    [
        "Ó dé. |“Ta ni?” ni ó wí! |“Èmi.” |Ó lọ",
        "Gen. A. B. Òjó and Dr. Adé of the U.S. Navy paid 3.50 etc. to x.com. |Yes",
        "1. Ilé\nIfẹ̀\n \n|Title\r\n\r\n|Text",
        "ሰላም፡ነው።|አዲስ፡አበባ፡፡ |ሰው",
        "他来了。”|好！|是",
    ],
)
def test_sentences(marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert [passage.text for passage in split(marked.replace("|", ""))] == expected


@given(st.lists(st.text('Aa1.。"” \n፡', max_size=6), max_size=8))
def test_no_text_is_lost_and_reads_change_nothing(pieces):
    text, passages = "".join(pieces), split(*pieces)
    assert passages == split(text)
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    for sentence, line, start in passages:
        assert text[start:].startswith(sentence)
        assert line == 1 + text.count("\n", 0, start)


def test_text_without_any_stop_is_still_cut_and_between_words():
    (first,) = islice(chain.from_iterable(split_prose(repeat("abcdef "), ())), 1)
    assert set(first.text.split()) == {"abcdef"}


def test_abbreviations_are_the_words_whose_stop_ends_no_sentence():
    corpus = ["Gen . A came .", "Hon. B came . He came ."] * 2
    assert learn_abbreviations([sentence.split() for sentence in corpus]) == ["Gen", "Hon"]
