import csv
import json
import shlex
from pathlib import Path

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.reading.schema import ReadOptions


@pytest.fixture
def inputs():
    return Path(__file__).with_name("inputs")


@pytest.fixture
def write(tmp_path):
    """Save text as it is, or a list of records as JSON Lines."""

    def write(name, content):
        if not isinstance(content, str):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="")
        return path

    return write


@pytest.fixture
def read(write):
    """The sentences of a file with the given content."""
    return lambda name, content, **options: read_corpus(
        write(name, content), ReadOptions(**options)
    ).splits["all"]


@pytest.fixture
def names(read):
    """The entities of a file with the given content, each as `text/TYPE`."""
    return lambda *file, **options: [
        f"{' '.join(s.tokens[span.start : span.end])}/{span.type}"
        for s in read(*file, **options)
        for span in s.spans
    ]


@pytest.fixture
def pasted():
    """Options as a message gives them."""

    def pasted(said):
        words = shlex.split(said)
        return ReadOptions(**{k[2:]: x for k, x in zip(words[::2], words[1::2], strict=True)})

    return pasted


@pytest.fixture
def published(shared):
    """The rows of the table of published predictions."""
    with (shared / "predictions.tsv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))
