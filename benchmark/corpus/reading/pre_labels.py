"""A model's pre-labels, as `bench suggest` marks them. Until they are checked, they are no gold."""

from collections.abc import Sequence

from benchmark.corpus.reading.cells import Cells, comment_key
from benchmark.corpus.reading.roles import column_named, plain_name
from benchmark.corpus.types import Note, Place
from benchmark.problems import BenchError

MODEL = "nerbench model"
"""Who made the pre-labels, as Label Studio shows it."""
CHECKED = "model_labels_checked"
"""A column, comment or key that says `no` until someone has checked the sentence."""
HOW_IN_A_TABLE = f"Change {CHECKED} from no to yes on each sentence that is done."
HOW_IN_LABEL_STUDIO = (
    "In Label Studio, submit each task that is done, and then export the project as JSON."
)

_YES = {"yes", "y", "x", "ok", "done", "true", "1"}


def says_yes(value: object) -> bool:
    return str(value).strip(" .!\n").casefold() in _YES


def unchecked_note(place: Place, how: str) -> Note:
    message = f"a sentence with a model's unchecked labels was left out. {how.removesuffix('.')}"
    return Note.at("unchecked", place, message)


def none_checked(name: str, how: str) -> BenchError:
    return BenchError(f"{name} holds only a model's labels, which nobody has checked yet. {how}")


def checked_column(cells: Cells) -> int | None:
    """Only our spreadsheets have one, and they have a token to a row."""
    return column_named(CHECKED, cells.header)


def checked_only(
    cells: Cells, bounds: Sequence[tuple[int, int]], notes: list[Note]
) -> list[tuple[int, int]]:
    """The sentences of a table, less those whose comment or column does not say yes."""
    key, column = plain_name(CHECKED), checked_column(cells)
    objections = {
        index
        for index, comment in cells.comments.items()
        if comment_key(comment) == key and not says_yes(comment.partition("=")[2])
    }
    if not bounds or (column is None and not objections):
        return list(bounds)
    kept, previous_end = [], 0
    for start, end in bounds:
        rows = (cells.data[index] for index in cells.order[start:end])
        is_confirmed = column is None or any(says_yes(row[column]) for row in rows)
        if is_confirmed and objections.isdisjoint(cells.order[previous_end:start]):
            kept.append((start, end))
        else:
            notes.append(unchecked_note(cells.place(start), HOW_IN_A_TABLE))
        previous_end = end
    if not kept:
        raise none_checked(cells.name, HOW_IN_A_TABLE)
    return kept
