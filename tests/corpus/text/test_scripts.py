import pytest

from benchmark import Sentence
from benchmark.corpus.text.sameness import repeated
from benchmark.corpus.text.scripts import main_script, transliterate


def is_same(one, other):
    return bool(repeated([Sentence(tuple(one.split()))], [Sentence(tuple(other.split()))]))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("राम घर गया", "रोमा घर गयी"),
        ("கடல்", "கடல"),
        ("කමල", "කමලා"),
        ("ดี", "ดู"),
        ("ไม่", "ไม้"),
        ("မာ", "မီ"),
        ("かき", "かぎ"),
        ("バン", "パン"),
        ("산", "손"),
        ("ދިވެހި", "ދުވަހު"),
    ],
)
def test_vowel_signs_and_their_like_tell_sentences_apart(one, other):
    assert not is_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ọ̀yọ́ dé .", "OYO de"),
        ("كَتَبَ أحمد", "كتـب احمد"),
        ("שָׁלוֹם", "שלום"),
        ("ज़रा रुको ।", "जरा रुको"),
        ("ශ්\u200dරී", "ශ්රී"),
        ("ｶﾞｽ", "ガス"),
        ("ILICA İPEK", "Ilıca ipek"),
        ("مينا نيكدل ١٢", "مینا نیکدل ۱۲"),
        ("ΟΔΟΣ", "οδός"),
    ],
)
def test_optional_marks_case_and_variants_do_not(one, other):
    assert is_same(one, other)


def test_transliteration_keeps_case_and_empties_no_word():
    words = ["Москва", "Αθήνα", "मोदी", "ישראל", "l'eau", "।", "\u0301"]
    assert list(map(transliterate, words[:5])) == ["Moskva", "Athina", "modi", "ysrl", "l'eau"]
    assert all(map(transliterate, words))


def test_the_main_script_is_that_of_most_letters():
    assert main_script([Sentence(("BBC", "Москва", "2020"))]) == "CYRILLIC"
    assert main_script([Sentence(("12", "."))]) is None
