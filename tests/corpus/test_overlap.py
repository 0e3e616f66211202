import pytest

from benchmark.corpus import overlap
from benchmark.corpus.overlap import without_overlap
from benchmark.corpus.types import Sentence

HELD_OUT = [
    "Ọ̀gbẹ́ni Adéwálé ra ọkọ̀ tuntun kan ní ìlú Ìbàdàn ní ọ̀sẹ̀ tó kọjá , inú rẹ̀ sì dùn .",
    "Àwọn akẹ́kọ̀ọ́ náà padà sí ilé ìwé lẹ́yìn ìsinmi gígùn .",
    "Adé lọ sí Òṣogbo .",
]
UNRELATED = "The harbour master counted forty ships before the storm reached the coast that night"


def kept(helper, held_out=HELD_OUT, unit="token"):
    cut = str.split if unit == "token" else list
    ours, theirs = ([Sentence(tuple(cut(t))) for t in texts] for texts in ([helper], held_out))
    return bool(without_overlap(ours, theirs, unit))


@pytest.mark.parametrize(
    "copy",
    [
        HELD_OUT[0],
        "OGBENI ADEWALE RA OKO TUNTUN KAN NI ILU IBADAN NI OSE TO KOJA INU RE SI DUN",
        "Ogbeni Adewale ra oko tuntun kan ni ilu Ibadon ni ose to koja , inu re si dun !",
        "Ọ̀gbẹ́ni Adé-wálé ra ọkọ̀ tun tun kan",
        "inú rẹ̀ sì dùn .",
        "inú rẹ̀ sì dùn . Àwọn akẹ́kọ̀ọ́ náà padà",
        f"{UNRELATED} {HELD_OUT[1]} {UNRELATED}",
        f"{UNRELATED} {HELD_OUT[2]}",
    ],
)
def test_copies_go_however_they_are_split_or_spelled(copy):
    assert not kept(copy)


@pytest.mark.parametrize("other", [UNRELATED, "Ọ̀gbẹ́ni Adéwálé kò fẹ́ràn ẹ̀wà", "Kánò tóbi ."])
def test_other_text_stays_even_if_it_shares_a_name(other):
    assert kept(other)


@pytest.mark.parametrize("copy", HELD_OUT)
def test_a_copy_is_found_wherever_the_text_is_cut_for_the_search(copy, monkeypatch):
    monkeypatch.setattr(overlap, "_CODES_AT_ONCE", 16)
    assert not any(kept(f"{'x' * shift} {copy}") for shift in range(17))


@pytest.mark.parametrize("held_out", [[], ["Adé ."], ["..."]])
def test_held_out_text_may_be_shorter_than_a_window(held_out):
    assert kept(UNRELATED, held_out)


def test_character_corpora_are_matched_by_shorter_windows():
    held_out = ["ꉢꀒꎂꁧꍏꇩꌠꊿꂷꄉꆏꀋꐥ。"]
    assert not kept("ꑭꑭꉢꀒꎂꁧꍏꇩꌠꊿꂷꄉ", held_out, "character")
    assert kept("ꑭꑭꀒꎂꑭꃅꃅꄷꄷꈎꈎꒉꒉ", held_out, "character")
