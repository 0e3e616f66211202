import logging
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError
from benchmark.adapters import world_selection
from benchmark.adapters.world import CORPORA, SELECTION, WORLD
from benchmark.corpus.overlap import overlapping
from benchmark.corpus.text.sameness import plain_texts
from benchmark.corpus.types import digest
from benchmark.options import Options
from benchmark.registry.datasets import find_source, find_sources


def sources(name):
    return find_sources(name, Options())


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_version_1_is_these_sentences():
    """The list holds each language's checksum. Scores on another list need another version."""
    assert ("version 1" in WORLD.description, digest(SELECTION.read_text("utf-8"))) == (
        True,
        "b147c97e5695c8f0c17b",
    )


def test_the_suite_has_53_languages_in_15_scripts():
    members = sources("world")
    assert [s.name for s in members] == [s.name for s in sources("world:all")]
    assert [s.name for s in members] == [f"world:{language}" for language in sorted(CORPORA)]
    assert (len(members), len({s.dataset.script for s in members})) == (53, 15)
    assert [s.name for s in sources("world:tha+hin")] == ["world:tha", "world:hin"]
    assert find_source("world:hin", Options()).from_a_set
    with pytest.raises(BenchError, match="Did you mean 'world:hin'"):
        sources("world:tha+hinn")


def test_groups_hold_translations_together_and_relatives_apart():
    peers = {language: member.peers for language, member in WORLD.members.items()}
    assert all(language in group for language, group in peers.items())
    assert sorted(Counter(peers.values()).values()) == [13, 13, 13, 14]
    for translations in ("sin tam", "hrv srp", "afr nbl nso sot ssw tso ven"):
        assert len({peers[language] for language in translations.split()}) == 1
    for relatives in (
        "zho jpn",
        "hin nep urd ori",
        "tel tam",
        "dan swe",
        "xho zul ssw",
        "heb amh arq",
    ):
        assert len({peers[language] for language in relatives.split()}) == len(relatives.split())
    assert not CORPORA["hin"].peers


@pytest.mark.parametrize("language", sorted(CORPORA))
def test_a_language_is_prepared_as_pinned_and_its_splits_share_no_text(mirror, language):
    """Reading fails if the sentences lack their pinned checksum."""
    source = find_source(f"world:{language}", Options())
    corpus, dataset, whole = source.corpus, source.dataset, CORPORA[language]
    train, dev, test = (corpus.splits[name] for name in ("train", "dev", "test"))
    assert (len(train), len(dev), len(set(plain_texts(train + dev)))) == (500, 100, 600)
    assert len(test) <= 1000
    for ours, held_out in ((train, dev), (train, test), (dev, test)):
        assert not any(overlapping(ours, held_out, corpus.unit))
    assert corpus.types == (["LOC", "PER"] if language == "lat" else ["LOC", "ORG", "PER"])
    assert all(any(s.spans for s in split) for split in (train, dev, test))
    assert all(s.pos is None and all(map(str.strip, s.tokens)) for s in train + dev + test)
    assert (corpus.unit == "character") == (language in ("zho", "jpn"))
    assert (dataset.licence, dataset.citation) == (whole.licence, whole.citation)
    assert not dataset.predicts_pos


def test_a_short_test_split_is_the_corpus_s_own(mirror):
    ours, theirs = (
        benchmark.read_corpus(name).splits["test"] for name in ("world:dan", "uner:dan")
    )
    assert ours == theirs


def test_thai_names_keep_their_words_when_spaces_go(mirror):
    def names(corpus, kind):
        sentences = (s for split in corpus.splits.values() for s in split)
        found = (s.tokens[e.start : e.end] for s in sentences for e in s.spans if e.type == kind)
        return {tuple(filter(str.strip, tokens)) for tokens in found}

    ours = names(benchmark.read_corpus("world:tha"), "PER")
    assert ours
    assert ours <= names(benchmark.read_corpus("thainer"), "PERSON")


def test_the_selection_makes_the_listed_sentences_again(mirror):
    assert "\t".join(world_selection.row_of("lat")) in SELECTION.read_text("utf-8").splitlines()


def test_only_what_is_missing_is_announced(mirror, cache, caplog):
    caplog.set_level(logging.INFO, "benchmark")
    benchmark.read_corpus("herodotos")
    sources("world:lat+sin+tam")[0].read()
    # Sinhala and Tamil share one archive of 807,093 bytes.
    assert "download of 0.8 MB, in 1 file(s)" in caplog.text


def test_a_prepared_language_needs_its_files_no_more(mirror, cache, monkeypatch, caplog):
    first = benchmark.read_corpus("world:lat")
    shutil.rmtree(cache / "files")
    monkeypatch.setenv("BENCH_MIRROR", str(cache / "nowhere"))
    caplog.clear()
    assert benchmark.read_corpus("world:lat").splits == first.splits
    assert not caplog.text


@pytest.mark.parametrize("damage", [lambda b: b[:1000], lambda b: b.replace(b'"PER"', b'"LOC"', 1)])
def test_a_damaged_cache_is_prepared_again(mirror, cache, damage):
    first = benchmark.read_corpus("world:lat")
    (kept,) = (cache / "excerpts").iterdir()
    content = kept.read_bytes()
    kept.write_bytes(damage(content))
    assert benchmark.read_corpus("world:lat").splits == first.splits
    assert kept.read_bytes() == content


def test_several_may_prepare_at_once(mirror, cache):
    with ThreadPoolExecutor(3) as pool:
        hashes = set(pool.map(lambda source: source.read().hash, sources("world:sin") * 3))
    assert hashes == {benchmark.read_corpus("world:sin").hash}


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot be read"), (b"x", "checksum")])
def test_a_missing_or_changed_file_stops_the_first_language(
    mirror, cache, monkeypatch, content, cause
):
    benchmark.read_corpus("world:lat")
    path = cache / "mirror" / CORPORA["nep"].files["all"].path
    path.parent.mkdir(parents=True)
    if content:
        path.write_bytes(content)
    monkeypatch.setenv("BENCH_MIRROR", str(cache / "mirror"))
    with pytest.raises(BenchError, match=f"total.bio.*{cause}"):
        sources("world:lat+nep")[0].read()


def test_sentences_that_are_read_otherwise_are_refused(mirror, cache):
    excerpt = WORLD.members["lat"].load
    changed = replace(excerpt, whole=replace(excerpt.whole, token_map=str.lower))
    with pytest.raises(BenchError, match="otherwise than they are pinned"):
        changed()
