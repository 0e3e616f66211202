"""A model's pre-labels, as `bench suggest` marks them. Until they are checked, they are no gold."""

from collections.abc import Sequence

from benchmark.corpus.formats.body import comment_key
from benchmark.corpus.formats.cells import Cells
from benchmark.corpus.formats.roles import column_named, plain_name
from benchmark.corpus.types import Note
from benchmark.problems import BenchError

MODEL = "nerbench model"
"""Who made the pre-labels, as Label Studio shows it."""
CHECKED = "model_labels_checked"
"""A column, comment or key that says `no` until someone has checked the sentence."""
HOW_IN_A_TABLE = f"Change {CHECKED} from no to yes on each sentence that is done."

_NO = {"no", "n", "false", "0"}


def says_no(value: object) -> bool:
    return str(value).strip().casefold() in _NO


def unchecked_note(place: str, how: str) -> Note:
    message = f"a sentence with a model's unchecked labels was left out. {how.removesuffix('.')}"
    return Note("unchecked", place, message)


def none_checked(name: str, how: str) -> BenchError:
    return BenchError(f"{name} holds only a model's labels, which nobody has checked yet. {how}")


def checked_column(cells: Cells) -> int | None:
    """Only our spreadsheets have one, and they have a token to a row."""
    return column_named(CHECKED, cells.header)


def checked_only(cells: Cells, bounds: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The sentences of a table, less those with a `no` in a row or in a comment before them."""
    key = plain_name(CHECKED)
    marks = {
        index
        for index, comment in cells.comments.items()
        if comment_key(comment) == key and says_no(comment.partition("=")[2])
    }
    if (column := checked_column(cells)) is not None:
        marks |= {index for index, row in cells.data.items() if says_no(row[column])}
    if not marks:
        return list(bounds)
    kept, previous_end = [], 0
    for start, end in bounds:
        if marks.isdisjoint(cells.order[previous_end:end]):
            kept.append((start, end))
        else:
            cells.notes.append(unchecked_note(cells.place(start), HOW_IN_A_TABLE))
        previous_end = end
    if not kept:
        raise none_checked(cells.name, HOW_IN_A_TABLE)
    return kept
