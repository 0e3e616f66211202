"""The corpora behind the world suite, each read whole."""

import re
from collections import Counter

import pytest

import benchmark
from benchmark.options import Options
from benchmark.registry.datasets import find_source, registered

# Sentences and entities by split, as a reader other than ours counted them.
COUNTS = {
    "uner:hrv": ([6914, 960, 1136], [9264, 1373, 1536]),
    "uner:srp": ([3328, 536, 520], [5377, 844, 901]),
    "uner:dan": ([4383, 564, 565], [3028, 379, 447]),
    "uner:slk": ([8483, 1060, 1061], [2707, 636, 915]),
    "uner:swe": ([4303, 504, 1219], [967, 23, 196]),
    "uner:arq": ([1003, 139, 145], [1320, 204, 194]),
    "uner:heb": ([5241, 484, 491], [6013, 434, 439]),
    "ilner:hin": ([11076, 1389, 1388], [11892, 1461, 1504]),
    "ilner:ori": ([12109, 1517, 1519], [4367, 562, 543]),
    "ilner:tel": ([2993, 384, 384], [2618, 431, 334]),
    "ilner:urd": ([8720, 1094, 1096], [4996, 575, 659]),
    "nchlt:afr": ([8961], [13947]),
    "nchlt:nbl": ([9334], [17610]),
    "nchlt:nso": ([7116], [11715]),
    "nchlt:ssw": ([10797], [18244]),
    "nchlt:sot": ([9471], [13915]),
    "nchlt:tso": ([9718], [16392]),
    "nchlt:ven": ([8477], [11893]),
    "multiner:sin": ([3836], [10184]),
    "multiner:tam": ([3836], [9610]),
    "thainer": ([6348], [17663 - 1]),  # Less the one of a stray type.
    "ja-wikipedia": ([5343], [13185]),
    "basqueglue": ([2841, 711, 1845], [4629, 1221, 3061]),
    "sli-galician": ([6483, 1655], [6924, 1576]),
    "turku": ([12217, 1364, 1555], [9380, 1063, 1005]),
    "idner": ([1464, 367, 509], [2196, 562, 1019]),
    "ebiquity": ([3289], [7308]),
    "elner": ([17132, 1904, 2116], [30869, 3515, 3798]),
    "herodotos": ([1725, 852], [2250, 927]),
}


def entities(sentences):
    return sum(len(sentence.spans) for sentence in sentences)


def mended(notes):
    counts = Counter()
    for note in notes:
        if note.kind == "mended":
            counts[note.message] += note.count
    return counts


@pytest.mark.parametrize("name", COUNTS)
def test_a_corpus_has_its_known_counts(mirror, name):
    splits = benchmark.read_corpus(name).splits.values()
    assert (list(map(len, splits)), list(map(entities, splits))) == COUNTS[name]


def test_myner_has_the_names_of_its_paper_less_those_inside_another(mirror):
    corpus = benchmark.read_corpus("myner")
    assert list(map(len, corpus.splits.values())) == [13323, 1640, 1641]
    # The paper counts B- and S- tags. 17 of those stand between another name's B- and its E-.
    assert sum(map(entities, corpus.splits.values())) == 23213 - 17


def test_armtdp_has_the_articles_and_entities_of_its_readme_in_sentences(mirror):
    corpus = benchmark.read_corpus("armtdp")
    sentences = corpus.splits["all"]
    assert (len({sentence.group for sentence in sentences}), entities(sentences)) == (900, 17632)
    assert sum(map(len, sentences)) / len(sentences) < 30
    assert list(mended(corpus.notes).values()) == [900]


def test_check_counts_what_each_rule_mended(mirror):
    # Counted in the files: 52 bare hyphens and 3 strays; 1,365 tags such as -NEL.
    assert sorted(mended(benchmark.check("ilner:tel").notes).values()) == [55, 1365]


def test_a_file_in_a_pinned_archive_is_named_by_its_place_there(mirror):
    files = benchmark.read_corpus("multiner:tam").files
    assert files["all"].endswith("Final_Tamil.txt")
    assert "nerannotateddatasets.zip" in files["all"]


def test_pinned_corpora_have_their_own_hashes_without_being_read():
    names = [name for name, dataset in registered() if dataset.files or dataset.peers]
    hashes = {name: find_source(name, Options()).content_hash for name in names}
    assert len(set(hashes.values())) == len(names)
    # As the first release had it.
    assert hashes["masakhaner:hau"] == "a13b3d8b7da52dc0167d"


def test_every_corpus_has_a_script_and_every_public_one_its_credit():
    for name, dataset in registered():
        assert re.fullmatch("[A-Z][a-z]{3}", dataset.script), name
        if dataset.files or dataset.peers:
            assert dataset.licence, name
            assert dataset.citation.startswith("@"), name
            assert dataset.citation.count("{") == dataset.citation.count("}"), name
