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
ARCHIVE_BYTES = 300_000_000
"""All that one archive holds, unpacked."""
ARCHIVE_MEMBERS = 50_000


def passed(place: object, what: str, limit: int, unit: str, advice: str = "") -> BenchError:
    return BenchError(f"{place}: {what} passes the limit of {limit:,} {unit}. {advice}".strip())


def unbroken(place: object, what: str, limit: int, unit: str) -> BenchError:
    breaks = "an empty line or row, or a sentence number column"
    return passed(place, what, limit, unit, f"The file may lack sentence breaks: {breaks}.")


def long_sentence(place: object) -> BenchError:
    return unbroken(place, "this sentence", SENTENCE_TOKENS, "tokens")


def long_record(place: object) -> BenchError:
    return unbroken(place, "this line or record", RECORD_CHARACTERS, "characters")
