"""A public function as a command: its declared parameters become the command's."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from benchmark.cli.output import answer, progress
from benchmark.parameters import Option, Parameter, flag, parameters_of

_JSON = Parameter("json", bool, Option("Print one JSON object, with scores from 0 to 1."), False)


def as_command(function: Callable[..., Any]) -> Callable[..., None]:
    """A function that declares `json` prints for itself. Any other's result is printed here."""
    declared = parameters_of(function)

    def run(**options: Any) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        if "json" in declared:
            function(**given)
            return
        with progress() as report:
            if "progress" in declared:
                given["progress"] = report
            if getattr(answer(function, **given), "failures", None):
                raise typer.Exit(1)

    own = [p for p in ({"json": _JSON} | declared).values() if p.name != "progress"]
    parameters = [_for_typer(p) for p in sorted(own, key=lambda p: p.name == "json")]
    run.__doc__ = function.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


def _for_typer(parameter: Parameter) -> inspect.Parameter:
    name, _, option, default = parameter
    kind: Any = str | None
    if parameter.type is bool:
        kind = bool
    elif parameter.is_count:
        kind = int | None
    elif option.repeats:
        kind = list[str] | None
    if option.positional:
        described = typer.Argument(help=option.help, metavar=option.placeholder or name.upper())
    else:
        spelling = option.flag or flag(name)
        if default is True:
            spelling += f"/--no-{spelling[2:]}"
        placeholder = option.placeholder or "|".join(parameter.choices) or None
        flags = filter(None, [spelling, option.short])
        described = typer.Option(*flags, help=option.help, metavar=placeholder)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if default == () else default,
        annotation=Annotated[kind, described],
    )
