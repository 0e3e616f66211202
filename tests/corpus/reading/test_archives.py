import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zipfile

import pytest

import benchmark
from benchmark import BenchError, read_corpus
from benchmark.corpus import limits
from benchmark.corpus.types import place_of
from support import write_splits

TRAIN = "Adé B-PER\nlọ O\n\nMo O\nrí O\nÈkó B-LOC\n".encode()
TEST = "Bọ́lá B-PER\ndé O\n".encode()
SPLITS = {"train.txt": TRAIN, "test.txt": TEST}


def pack(name, members):
    """Write an archive of these names and contents in the working folder."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return name
    with tarfile.open(name, "w" if name.endswith(".tar") else "w:gz") as archive:
        for member, content in members.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return name


@pytest.fixture(params=["c.zip", "c.tar.gz", "c.tgz", "c.tar"])
def name(request, here):
    return request.param


@pytest.fixture
def scratch(here, monkeypatch):
    """Where temporary folders go."""
    (here / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "scratch"))
    return here / "scratch"


def sizes(corpus):
    return {split: len(sentences) for split, sentences in corpus.splits.items()}


@pytest.mark.parametrize("folder", ["", "./", "corpus-main/data/"])
def test_an_archive_of_splits_is_read_as_its_folder(name, folder, scratch):
    members = {folder + member: content for member, content in SPLITS.items()}
    corpus = read_corpus(pack(name, members | {"README.md": b"#", "__MACOSX/._train.txt": b"\0"}))
    assert sizes(corpus) == {"train": 2, "test": 1}
    place = str(place_of(corpus.splits["train"][1], 2)).replace("\\", "/")
    assert place == f"{name}/{folder.removeprefix('./')}train.txt:6"
    assert not list(scratch.iterdir())


def test_an_archive_of_one_file_is_that_file(name):
    assert sizes(read_corpus(pack(name, {"all.conll": TRAIN}))) == {"all": 2}


def test_a_path_may_run_through_an_archive(name):
    pack(name, {"yor/train.txt": TRAIN, "yor/test.txt": TEST, "hau/all.txt": TEST})
    with pytest.raises(BenchError, match=rf"^{name} holds .* give that: {name}.hau, {name}.yor"):
        read_corpus(name)
    assert sizes(read_corpus(f"{name}/yor")) == {"train": 2, "test": 1}
    assert sizes(read_corpus(f"{name}/yor/train.txt")) == {"all": 2}
    with pytest.raises(BenchError, match=f"{name} holds no 'ibo'"):
        read_corpus(f"{name}/ibo")


def test_brat_documents_are_read_from_an_archive(name):
    pack(name, {"a.txt": "Adé lọ".encode(), "a.ann": "T1\tPER 0 3\tAdé\n".encode()})
    (sentence,) = read_corpus(name).splits["all"]
    assert str(place_of(sentence)).startswith(name)


def test_an_error_names_the_line_in_the_member(name):
    with pytest.raises(BenchError, match=rf"^{name}.test.txt:3: "):
        read_corpus(pack(name, SPLITS | {"test.txt": TEST + b"ni B-\n"}))


def test_predictions_may_be_the_one_file_of_an_archive_or_a_named_one(name):
    gold = pack(f"gold-{name}", SPLITS)
    rows = b'{"tokens": ["a", "b"], "ner_tags": ["B-PER", "O"]}\n' * 1500
    assert benchmark.score(pack(name, {"out/pred.jsonl": rows}), name).f1 == 1
    assert benchmark.score(f"{gold}/test.txt", f"{gold}/test.txt").f1 == 1
    with pytest.raises(BenchError, match=f"Name one file in it, as {gold}/NAME"):
        benchmark.score(f"{gold}/test.txt", gold)


def test_a_run_takes_an_archive(name):
    (run,) = benchmark.run(pack(name, SPLITS), "lookup", seeds=1).runs
    assert run.dataset == name


def test_no_member_is_written_outside_the_scratch_folder(name, here, scratch):
    for member in ("../../outside.txt", str(here / "outside.txt"), "a\\..\\..\\..\\outside.txt"):
        with pytest.raises(BenchError, match="points outside"):
            read_corpus(pack(name, SPLITS | {member: TEST}))
    assert not list(here.rglob("*outside.txt"))


def test_a_link_is_refused_and_not_followed(here):
    (here / "mine.txt").write_bytes(TEST)
    link = tarfile.TarInfo("test.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(here / "mine.txt")
    with tarfile.open("c.tar.gz", "w:gz") as archive:
        archive.addfile(link)
    with pytest.raises(BenchError, match=r"'test\.txt', a link"):
        read_corpus("c.tar.gz")


@pytest.mark.parametrize("kept", [0, 0.1, 0.6])
def test_an_archive_that_is_cut_short_is_refused(name, here, kept):
    many = b"".join(b"w%d O\nx B-PER\n\n" % number for number in range(5000))
    content = (here / pack(name, {"train.txt": many, "test.txt": many})).read_bytes()
    (here / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(BenchError, match=f"Cannot unpack {name}: "):
        read_corpus(name)


def test_a_damaged_header_does_not_pass_for_the_end(here):
    content = bytearray((here / pack("c.tar", SPLITS)).read_bytes())
    content[content.index(b"test.txt")] ^= 1
    (here / "c.tar").write_bytes(content)
    with pytest.raises(BenchError, match=r"Cannot unpack c\.tar: a header is damaged"):
        read_corpus("c.tar")


def test_an_archive_that_is_too_big_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100_000)
    with pytest.raises(BenchError, match=f"{name}: unpacked, it passes the limit of 100,000 bytes"):
        read_corpus(pack(name, {"train.txt": b"\n" * 60_000, "test.txt": b"\n" * 60_000}))
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 3)
    with pytest.raises(BenchError, match="limit of 3 files"):
        read_corpus(pack(name, dict.fromkeys("abcd", TEST)))


def test_a_tar_header_counts_towards_the_limit(here, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100_000)
    with pytest.raises(BenchError, match="limit of 100,000 bytes"):
        read_corpus(pack("c.tar.gz", {"a" * 200_000: TEST}))


def test_a_gzipped_file_keeps_its_format(here):
    (here / "c.CSV.gz").write_bytes(gzip.compress("New York,B-LOC\nńlá,O\n".encode()))
    (sentence,) = read_corpus("c.CSV.gz").splits["all"]
    assert sentence.tokens == ("New York", "ńlá")


def test_gzipped_files_are_splits_and_predictions(here):
    (here / "c").mkdir()
    (here / "c" / "train.txt.gz").write_bytes(gzip.compress(TRAIN))
    (here / "c" / "test.txt").write_bytes(TEST)
    (here / "c" / "test-vectors.gz").write_bytes(b"never opened")
    assert sizes(read_corpus("c")) == {"train": 2, "test": 1}
    assert benchmark.score("c/train.txt.gz", "c/train.txt.gz").f1 == 1


@pytest.mark.parametrize("content", [TRAIN, gzip.compress(TRAIN)[:-6]])
def test_a_broken_gzipped_file_is_refused(here, content):
    (here / "c.txt.gz").write_bytes(content)
    with pytest.raises(BenchError, match=re.escape("Cannot unpack c.txt.gz: ")):
        read_corpus("c.txt.gz")


def test_a_gzipped_file_that_is_too_big_is_refused(here, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100_000)
    (here / "c.txt.gz").write_bytes(gzip.compress(TRAIN + b"\n" * 100_000))
    with pytest.raises(BenchError, match="limit of 100,000 bytes"):
        read_corpus("c.txt.gz")


def test_a_review_takes_an_archive(here):
    write_splits(here / "c")
    shutil.make_archive("c", "zip", "c")
    assert len(benchmark.review("c.zip").rows) == len(benchmark.review("c").rows)
