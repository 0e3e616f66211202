"""A public function as a command: its declared parameters become the command's."""

from collections.abc import Callable
from inspect import Parameter as Declared
from typing import Any

import click

from benchmark.cli.help import DescribedArgument, GroupedHelp
from benchmark.cli.output import answer, progress
from benchmark.parameters import Option, Parameter, flag, parameters_of

_INTERRUPTED = 130
_JSON = Parameter("json", bool, Option("Print one JSON object, with scores from 0 to 1."), False)


def as_command(name: str, function: Callable[..., Any]) -> click.Command:
    """A function that declares `json` prints for itself. Any other's result is printed here."""
    declared = parameters_of(function)

    def run(**options: Any) -> None:
        given: dict[str, Any] = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in options.items()
            if value not in (None, ())
        }
        if "json" in declared:
            function(**given)
            return
        with progress() as report:
            if "progress" in declared:
                given["progress"] = report
            if getattr(answer(function, **given), "failures", None):
                raise SystemExit(1)

    def run_until_interrupted(**options: Any) -> None:
        try:
            run(**options)
        except KeyboardInterrupt:  # click would exit with 1, as after a failed run.
            raise SystemExit(_INTERRUPTED) from None

    own = [p for p in ({"json": _JSON} | declared).values() if p.name != "progress"]
    parameters = [_for_click(p) for p in sorted(own, key=lambda p: p.name == "json")]
    return GroupedHelp(
        name, callback=run_until_interrupted, params=parameters, help=function.__doc__
    )


def _for_click(parameter: Parameter) -> click.Parameter:
    name, _, option, default = parameter
    how: dict[str, Any] = {
        "type": int if parameter.is_count else str,
        "required": default is Declared.empty,
    }
    if default not in (None, (), Declared.empty):
        how["default"] = default
    if option.positional:
        nargs = -1 if option.repeats else 1
        return DescribedArgument(
            name, option.placeholder or name.upper(), option.help, nargs=nargs, **how
        )
    spelling = option.flag or flag(name)
    if parameter.type is bool:
        spelling += f"/--no-{spelling[2:]}" if default is True else ""
        how = {"is_flag": True, "default": bool(default)}
    return click.Option(
        [name, *filter(None, [spelling, option.short])],
        help=option.help,
        metavar=option.placeholder or "|".join(parameter.choices) or None,
        multiple=option.repeats,
        show_default=default is not False,
        **how,
    )
