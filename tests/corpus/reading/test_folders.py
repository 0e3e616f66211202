import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.problems import BenchError


@pytest.fixture
def folder(write):
    """Reads a folder in which each file's one token is its name."""

    def read(*names):
        paths = [write(f"corpus/{name}", f"{name} O\n") for name in names]
        return {split: s[0].tokens[0] for split, s in read_corpus(paths[0].parent).splits.items()}

    return read


@pytest.mark.parametrize(
    "names",
    [
        ("train.txt", "valid.tsv", "TEST.txt"),
        ("example.train", "example.dev", "example.test"),
        ("train.char.bmes", "dev.char.bmes", "test.char.bmes"),
        ("eng.train", "eng.testa", "eng.testb"),
        ("yi_trainset.txt", "yi_val.txt", "yi_test2.txt"),
    ],
)
def test_usual_names(names, folder):
    others = "README.md", "latest.txt", "train.py", "._train.txt"
    assert folder(*names, *others) == dict(zip(("train", "dev", "test"), names, strict=True))


@pytest.mark.parametrize("names", [("train.txt", "labels.txt"), ("corpus.txt", "README.md")])
def test_one_corpus_file_is_left_unsplit(names, folder):
    assert folder(*names) == {"all": names[0]}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("train.txt", "train.tsv", "test.txt"), "train.tsv, train.txt"),
        (("train.txt", "dev.txt"), "no test split"),
        (("train_dev.txt", "test.txt"), "more than one split"),
        (("a.txt", "b.txt"), "a.txt, b.txt"),
    ],
)
def test_unclear_folders_are_refused(names, message, folder):
    with pytest.raises(BenchError, match=message):
        folder(*names)


def test_missing_file(tmp_path):
    with pytest.raises(BenchError, match=r"Cannot read .*nothing.txt"):
        read_corpus(tmp_path / "nothing.txt")


def test_of_two_files_for_a_split_the_labelled_one_with_pos_is_read(write):
    write("corpus/train.a", "Adé B-PER\nlọ O\n")
    write("corpus/train.b", "Adé N B-PER\nlọ V O\n")
    write("corpus/train.raw", "Adé lọ\n")
    write("corpus/train.spacy", "\0")
    corpus = read_corpus(write("corpus/test.b", "Ó N O\ndé V O\n").parent)
    assert corpus.has_pos
    skipped = [
        note.place.rpartition(".")[2] for note in corpus.notes if note.kind == "skipped-file"
    ]
    assert skipped == ["a", "raw", "spacy"]


def test_a_broken_file_is_not_passed_over_for_another(write):
    write("corpus/train.a", "Adé B-PER\nlọ O\nsí\n")
    with pytest.raises(BenchError, match=r"train.a:3"):
        read_corpus(write("corpus/train.b", "Adé B-PER\nlọ O\n").parent)


def test_splits_may_be_subfolders(write, tmp_path):
    for split in ("train", "test"):
        write(f"{split}/data.txt", f"{split} O\n")
    assert read_corpus(tmp_path).splits["test"][0].tokens == ("test",)


def test_the_subfolder_that_a_message_names_can_be_read(write, tmp_path):
    write("data/v1/train.txt", "Adé B-PER\n")
    with pytest.raises(BenchError) as refusal:
        read_corpus(tmp_path)
    assert read_corpus(str(refusal.value).rpartition("give that: ")[2]).types == ["PER"]


def test_a_stray_document_does_not_hide_the_splits(folder):
    assert folder("train.txt", "test.txt", "old.ann") == {"train": "train.txt", "test": "test.txt"}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("train/a.txt", "test/a.txt", "test/b.txt"), "test holds 2 data files"),
        (("train1.ann", "train2.ann", "test1.ann"), "to a subfolder"),
    ],
)
def test_no_split_is_lost_among_several_files(names, message, write, tmp_path):
    for name in names:
        write(name, "a O\n")
    with pytest.raises(BenchError, match=message):
        read_corpus(tmp_path)


@pytest.mark.parametrize("pattern", ["GW{}.crf", "hausa{}.txt", "{}NER.txt"])
def test_a_split_s_name_may_be_joined_to_a_word(pattern, write):
    for split in ("train", "dev", "test"):
        folder = write(f"c/{pattern.format(split)}", f"{split} B-PER\nlọ O\n").parent
    write("c/latest.txt", "latest B-PER\nlọ O\n")
    splits = read_corpus(folder).splits
    assert [(name, split[0].tokens[0]) for name, split in splits.items()] == [
        (name, name) for name in ("train", "dev", "test")
    ]


def test_a_word_that_only_ends_like_a_split_names_none(write):
    write("c/latest.txt", "Èkó B-LOC\nlọ O\n")
    assert list(read_corpus(write("c/train.txt", "Adé B-PER\nlọ O\n").parent).splits) == ["all"]
