from itertools import chain, islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.corpus.text.prose import SentenceEnds, learn_sentence_ends, split_prose


def split(*pieces):
    return list(chain(*split_prose(pieces, SentenceEnds({"Gen"}))))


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
    (first,) = islice(chain.from_iterable(split_prose(repeat("abcdef "), SentenceEnds())), 1)
    assert set(first.text.split()) == {"abcdef"}


def test_abbreviations_are_the_words_whose_stop_ends_no_sentence():
    corpus = ["Gen . A came .", "Hon. B came . He came ."] * 2
    ends = learn_sentence_ends([sentence.split() for sentence in corpus])
    assert ends.abbreviations == {"Gen", "Hon"}


@pytest.mark.parametrize(
    ("corpus", "marked"),
    [
        ("मीरा घर गई ।", "आज एम. एस. वेलणकर आए। |डब्ल्यू. मीरा गई।"),
        ("वह घर में है .|कल एम . वेलणकर पहुँचा .", "एस. मीरा घर में है. |वह पहुँचा. |ठीक"),
        ("السوق مغلق اليوم .", "تحدث سليم ع. النوري أمس. |نعم"),
        ("Am 12. Juni kam sie .", "Der 1. FC gewann 1999. |Es war der 3. Mai."),
        ("She scored 12 .", "He scored 3. |May did not."),
        ("", "ნინო ჩამოვიდა. |ის მუშაობს. |დღეს"),
        ("", "မောင်လှဖေ၊ မစုလဲ့ သွားသည်။ |စာဖတ်သည်။"),
        ("we came .|he went .", "he came. |we went."),
        ("We came .|He went .", "He came, etc. we went."),
        ("Ποιος ήρθε ;|Ήρθε .|Ήρθε .", "Ποιος έφυγε; |Κανείς."),
        ("Նա եկավ ․ Արամը գնաց ։", "Նա գնաց․ Արամը եկավ։ |Լավ"),
    ],
)
def test_sentences_end_as_those_of_the_corpus_do(corpus, marked):
    ends = learn_sentence_ends([sentence.split() for sentence in corpus.split("|")] * 5)
    found = chain(*split_prose([marked.replace("|", "")], ends))
    assert [passage.text for passage in found] == [part.strip() for part in marked.split("|")]
