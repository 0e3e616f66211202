"""One file of any format."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmark.corpus.readers.body import find_body
from benchmark.corpus.readers.columns import read_columns
from benchmark.corpus.readers.grid import Grid, text_grid
from benchmark.corpus.readers.options import Layer, ReadOptions
from benchmark.corpus.readers.tagged import Tagged
from benchmark.corpus.readers.text import read_pieces, within_file_limit
from benchmark.problems import BenchError


def read_file(path: Path, options: ReadOptions, layer: Layer) -> Tagged:
    def parse(grid: Grid) -> Tagged:
        body = find_body(grid, options.columns)
        if not body.data:
            raise BenchError(f"{path} holds no sentences.")
        return read_columns(body, options, layer)

    pieces: Iterator[str] = within_file_limit(read_pieces(path, options.encoding), path)
    head = next(pieces)
    return parse(text_grid(path, head, chain([head], pieces), parse))
