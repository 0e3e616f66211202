"""Limits on input, far above real use. Past them a file is broken rather than big."""

from benchmark.problems import BenchError

SENTENCE_TOKENS = 10_000
TOKEN_CHARACTERS = 2_000
ENTITY_TYPES = 500
COLUMNS = 1_000
JSON_DEPTH = 50
RECORD_CHARACTERS = 20_000_000
"""One line, or one JSON record."""
FILE_CHARACTERS = 300_000_000
FILE_ROWS = 5_000_000
"""Lines of a column file, or tokens of any other."""
WORKBOOK_BYTES = 50_000_000


def long_sentence(place: str) -> BenchError:
    return BenchError(
        f"{place}: this sentence passes the limit of {SENTENCE_TOKENS:,} tokens. The file may "
        "lack sentence breaks: an empty line or row, or a sentence number column."
    )


def long_record(place: str) -> BenchError:
    return BenchError(
        f"{place}: this line or record passes the limit of {RECORD_CHARACTERS:,} characters. "
        "The file may lack sentence breaks."
    )


def large_file(place: object, limit: int, what: str) -> BenchError:
    return BenchError(f"{place}: the file passes the limit of {limit:,} {what}.")
