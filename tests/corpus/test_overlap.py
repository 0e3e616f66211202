import random
from itertools import accumulate, pairwise

import pytest

from benchmark.corpus import overlap
from benchmark.corpus.overlap import overlapping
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
    return not all(overlapping(ours, theirs, unit))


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


def test_a_sentence_is_found_in_a_paragraph_though_an_earlier_one_begins_alike():
    formula = "The minister of education said on Monday that"
    held_out = [f"{formula} every school in the north would open again", f"{formula} he left"]
    assert not kept(f"{UNRELATED} {held_out[1]} {UNRELATED}", held_out)


def by_brute_force(ours, theirs, window=20):
    """The documented rule, for texts of plain letters whose sentences are at least a window."""
    our_text, their_text = "".join(ours), "".join(theirs)

    def windows_starting_in_each(texts, whole):
        edges = pairwise(accumulate(map(len, texts), initial=0))
        last = len(whole) - window + 1
        return [[whole[at : at + window] for at in range(a, min(b, last))] for a, b in edges]

    covered = {
        at + offset
        for at in range(len(our_text) - window + 1)
        if our_text[at : at + window] in their_text
        for offset in range(window)
    }
    their_windows = windows_starting_in_each(theirs, their_text)
    edges = pairwise(accumulate(map(len, ours), initial=0))
    for own, (start, end) in zip(windows_starting_in_each(ours, our_text), edges, strict=True):
        is_copied = len(covered.intersection(range(start, end))) >= 0.5 * (end - start)
        shared = [sum(found in own for found in windows) for windows in their_windows]
        yield is_copied or any(
            count and count + window - 1 >= 0.8 * len(text)
            for count, text in zip(shared, theirs, strict=True)
        )


@pytest.mark.parametrize("seed", range(30))
def test_the_filter_agrees_with_brute_force_on_repetitive_text(seed):
    draw = random.Random(seed)

    def fresh(length):
        return "".join(draw.choices("abcdefgh", k=length))

    phrases = [fresh(draw.randint(10, 30)) for _ in range(5)]
    theirs = ["".join(draw.choices(phrases, k=draw.randint(2, 4))) for _ in range(12)]
    inner = [draw.choice(theirs)[draw.choice([0, 0, 5, 15, 30]) :] for _ in range(30)]
    ours = [fresh(draw.randint(10, 120)) + text + fresh(draw.randint(10, 60)) for text in inner]
    found = overlap.overlapping(*([Sentence((text,)) for text in side] for side in (ours, theirs)))
    assert found == list(by_brute_force(ours, theirs))
    assert set(found) == {True, False}
