"""How a parameter is declared, once, for Python, the command line and plans alike.

It is annotated as `Annotated[type, Option(...)]`, in a function's signature or in a `TypedDict`
that the function unpacks. A `Literal` type gives its choices.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, ParamSpec, TypeVar, get_args, get_origin

from benchmark.problems import BenchError, unknown

Names = str | Path | Iterable[str | Path]
"""A list of names, or one text with commas between them."""

_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Option:
    help: str
    placeholder: str = ""
    """What stands for its value in the help, such as `FILE`."""
    default: Any = None
    """For a key of a `TypedDict`, which cannot have one of its own."""
    changes: Literal["table", "row", "data"] | None = None
    """Off its default, it is stored with a run and stands in the command that repeats it.

    `table` also puts it in the table's title, and `row` in the row's name and the run's key.
    `data` shows in neither: it says how or where the sentences are found.
    """
    keyed_by_content: bool = False
    """The key holds the sentences or files that it brings, in place of its value."""
    row_for_each: bool = False
    """Each of its values gets a row of its own, even under one `--name`."""
    parse: Callable[[Any], Any] | None = None
    """Gives each value one spelling."""
    limits: tuple[int, int] = (1, 1000)
    """For a whole number."""
    annotator: str = ""
    """The annotator that it switches on, as `module:Class` in `benchmark.annotators`."""
    flag: str = ""
    """On the command line, if that is not `--its-name`."""
    short: str = ""
    repeats: bool = False
    positional: bool = False


class Parameter(NamedTuple):
    name: str
    type: Any
    option: Option
    default: Any

    @property
    def choices(self) -> tuple[str, ...]:
        kinds = (self.type, *get_args(self.type))
        return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())

    @property
    def is_count(self) -> bool:
        return self.type in (int, int | None)


def parameters_of(owner: Any) -> dict[str, Parameter]:
    """The declared parameters of a `TypedDict`, or of a function and its `**options`."""
    own = inspect.signature(owner).parameters if inspect.isfunction(owner) else {}
    found = {}
    for name, annotation in owner.__annotations__.items():
        if get_origin(annotation) is Annotated:
            kind, option = get_args(annotation)
            default = own[name].default if name in own else option.default
            found[name] = Parameter(name, kind, option, default)
        elif name == "options":
            found |= parameters_of(*get_args(annotation))
    return found


def check_values(values: Mapping[str, Any], declared: Mapping[str, Parameter], kind: str) -> None:
    """Refuse an unknown name, or a value outside its choices or limits. None is the default."""
    for name, value in values.items():
        if name not in declared:
            raise unknown(kind, name, declared)
        parameter = declared[name]
        least, most = parameter.option.limits
        if value is None:
            continue
        if parameter.choices and value not in parameter.choices:
            raise unknown(f"value of {flag(name)}", str(value), parameter.choices)
        if parameter.is_count and (type(value) is not int or not least <= value <= most):
            raise BenchError(
                f"{flag(name)} takes a whole number from {least} to {most}, not {value!r}."
            )


def command(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make a public function check its arguments, and list them in its docstring."""
    declared = parameters_of(function)

    @wraps(function)
    def checking(*arguments: _P.args, **options: _P.kwargs) -> _T:
        check_values(options, declared, "option")
        return function(*arguments, **options)

    lines = "".join(f"\n    {name}: {found.option.help}" for name, found in declared.items())
    checking.__doc__ = f"{inspect.getdoc(function)}\n\nParameters:{lines}"
    return checking


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def split_names(names: Names) -> tuple[str, ...]:
    """Comma-separated names, without repeats. A file may have a comma in its name."""
    pieces = []
    for name in map(str, [names] if isinstance(names, str | Path) else names):
        pieces += [name] if "," in name and os.path.exists(name) else name.split(",")
    return tuple(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))
