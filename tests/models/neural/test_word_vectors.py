import gzip

import numpy as np
import pytest

from benchmark.models.neural import word_vectors as vectors
from benchmark.problems import BenchError


@pytest.mark.parametrize("header", ["", "2 2\n", "\ufeff2 2\r\n"])
@pytest.mark.parametrize("name", ["words.vec", "words.vec.gz"])
def test_reads_files_with_and_without_a_header(header, name, tmp_path):
    data = f"{header}ade\u0301 3 0 \n\nno\xa0break\t0 -0.5\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    read = vectors.read_vectors(tmp_path / name)
    assert read.words == ["adé", "no\xa0break"]
    assert np.sign(read.matrix).tolist() == [[1, 0], [0, -1]]
    assert read.matrix[0, 0] == -read.matrix[1, 1]


def test_falls_back_on_lower_case_and_then_on_the_bare_form(vectors_file):
    read = vectors.read_vectors(vectors_file)
    assert [read.row(word) for word in ("Abuja", "Adé", "Èkó", "abuja")] == [2, 0, 1, None]


def test_warns_when_it_leaves_out_the_end_of_a_huge_file(vectors_file, monkeypatch, caplog):
    monkeypatch.setattr(vectors, "MOST_WORDS", 2)
    assert vectors.read_vectors(vectors_file).words == ["adé", "eko"]
    assert "first 2 vectors" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "bad.vec:2: 1 numbers, not 2"),
        (b"2 3\na 1 2\n", "bad.vec:2: 2 numbers, not 3"),
        (b"a 1 2\n\nb 1 x\n", "bad.vec:3: a value is not a number"),
        (b"a 1 nan\n", "bad.vec:1: a value is not finite"),
        (b"1 2\na \x00\x00\x80?\xff\xfe\x00@\n", "bad.vec:2: .* as text"),
        (b"word\n", "bad.vec:1: 0 numbers"),
        (b"", "holds no vectors"),
        (None, "Cannot read .*bad.vec: No such file"),
    ],
)
def test_a_bad_file_is_named_with_its_line(content, message, tmp_path):
    if content is not None:
        (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(BenchError, match=message):
        vectors.read_vectors(tmp_path / "bad.vec")
