import json

import pytest

from benchmark import Sentence
from benchmark.corpus.tagging import split_texts
from benchmark.models.tokenizer.model import CorpusTokenizer

VIETNAMESE = [
    "Ông Trần_Văn_Lộc sống ở Hà_Lâm .",
    "Sinh_viên đến Phú_Khê hôm_nay .",
    "Bà Lê_Thị_Mơ làm_việc ở Hà_Lâm .",
]


def cut(tokenizer, text, kind):
    return [one.sentence.tokens for batch in split_texts([text], tokenizer, kind) for one in batch]


@pytest.mark.parametrize("joiner", "_ ")
@pytest.mark.parametrize("kind", ["text", "prose"])
def test_syllables_are_joined_as_the_corpus_joins_them(joiner, kind, tmp_path):
    def words(text):
        return tuple(word.replace("_", joiner) for word in text.split())

    CorpusTokenizer.learn([Sentence(words(text)) for text in VIETNAMESE], "token").save(tmp_path)
    tokenizer = CorpusTokenizer.load(tmp_path, "token")
    expected = words("Bà Lê_Thị_Mơ đến Phú_Khê hôm_nay .")
    assert cut(tokenizer, "Bà Lê Thị\nMơ đến Phú Khê hôm nay.", kind) == [expected]
    assert cut(tokenizer, " ".join(expected), kind) == [expected]


def test_a_tokenizer_saved_with_abbreviations_alone_ends_sentences_as_it_did(tmp_path):
    rules = {"spaces": "", "abbreviations": ["Gen"], "punctuation": {}}
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    found = cut(CorpusTokenizer.load(tmp_path, "token"), "Gen. Adé ع. النوري. ის", "prose")
    assert found == [("Gen", ".", "Adé", "ع", "."), ("النوري", ".", "ის")]
