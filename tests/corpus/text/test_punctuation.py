import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.corpus.text.punctuation import learn_punctuation


def cut(corpus, text):
    rules = learn_punctuation([sentence.split() for sentence in corpus.split("|")] * 8)
    return " ".join(text[start:end] for start, end in rules.offsets([text])[0])


@pytest.mark.parametrize(
    ("corpus", "text", "tokens"),
    [
        ("a - b .", "Osei-Tutu, 1‐2.", "Osei - Tutu , 1 ‐ 2 ."),
        ("a-b c - d .", "Osei-Tutu - x", "Osei-Tutu - x"),
        ("ዶ/ር አ", "ወ/ሮ ሰላም።", "ወ/ሮ ሰላም ።"),
        ("a / b", "x/y", "x / y"),
        ("45 , 250 a 3.5", "21,350 7.25.", "21 , 350 7.25 ."),
        ("a", "₦3,000.50 ng'ombe x/y", "₦ 3,000.50 ng'ombe x / y"),
        ("‘yan jama’a ( a )", "('ya'ya)", "( 'ya'ya )"),
        ("a ' b ' c", "'x' d'y", "' x ' d ' y"),
        ("Dr. A of the U.S. came .|b .|c .|d .", "Dr. U.S. U.Sx went.", "Dr. U.S. U.Sx went ."),
        ("a said .|b said .|c said. .", "he said.", "he said ."),
        ("l' a aujourd'hui|B 's", "l’eau O'Neil's", "l’ eau O'Neil 's"),
        ("Kumdere 'den Ilıca 'nin", "Sarıdere'deki Işıl'a.", "Sarıdere 'deki Işıl 'a ."),
        ("#a @b", "#Èkó, @x", "#Èkó , @x"),
        ("a ... b", "x... y..", "x ... y . ."),
    ],
)
def test_text_is_cut_as_its_corpus_is(corpus, text, tokens):
    assert cut(corpus, text) == tokens


ODD = st.text("ab1-'.\\]^ \u0301", max_size=6)


@given(st.lists(st.lists(ODD, min_size=1), max_size=4), ODD | st.text())
def test_whatever_the_corpus_tokens_cover_all_but_the_spaces(corpus, text):
    pieces = [text[a:b] for a, b in learn_punctuation(corpus * 8).offsets([text])[0]]
    assert all(pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
