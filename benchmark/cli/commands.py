"""A public function as a command: its declared parameters become the command's, and its help."""

import textwrap
from collections.abc import Callable
from inspect import Parameter as Declared
from typing import Any

import click

from benchmark import options
from benchmark.cli.output import answer, progress
from benchmark.parameters import Option, Parameter, flag, parameters_of

_INTERRUPTED = 130
_JSON = Parameter("json", bool, Option("Print one JSON object, with scores from 0 to 1."), False)

_REQUIRED, _OWN = "Required", "Options"
# An option stands in the first group that has it.
_SHARED = {
    "Reading files": options.ReadingOptions,
    "Splitting and scoring": options.TableOptions,
    "What the model gets": options.InputOptions,
    "Running": options.ExecutionOptions,
}
_LONGEST_TERM = 24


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


class DescribedArgument(click.Argument):
    def __init__(self, name: str, term: str, description: str, **how: Any) -> None:
        usage = (term if how["required"] else f"[{term}]") + ("..." if how["nargs"] < 0 else "")
        super().__init__([name], metavar=usage, **how)
        self.term, self.description = term, description


def _group_of(parameter: Any) -> str:
    if parameter.required:
        return _REQUIRED
    if parameter.name == "out":
        return _OWN
    shared = (title for title, keys in _SHARED.items() if parameter.name in parameters_of(keys))
    return next(shared, _OWN)


def _entry(parameter: Any, context: Any) -> tuple[str, str]:
    """How it is written, and what it does."""
    if parameter.param_type_name == "argument":
        return parameter.term, parameter.description
    term, text = parameter.get_help_record(context)
    return term, text.removesuffix("[required]").rstrip()


class GroupedHelp(click.Command):
    """Its help says what it does, gives an example, and has the options in groups."""

    def format_help_text(self, context: Any, formatter: Any) -> None:
        summary, *others = str(self.help).split("\n\n")
        formatter.write_paragraph()
        formatter.write_text(" ".join(summary.split()))
        for example in (text for text in others if text.startswith("Example:")):
            with formatter.section("Example"):
                formatter.write(f"  {_continued(example.split()[1:], formatter.width - 4)}\n")

    def format_options(self, context: Any, formatter: Any) -> None:
        parameters = self.get_params(context)
        for title in (_REQUIRED, _OWN, *_SHARED):
            if entries := [_entry(one, context) for one in parameters if _group_of(one) == title]:
                with formatter.section(title):
                    formatter.write_dl(entries, col_max=_LONGEST_TERM)


def _continued(words: list[str], width: int) -> str:
    """A command on several lines, as it can be pasted."""
    lines = textwrap.wrap(
        " ".join(words),
        width,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )
    return " \\\n  ".join(lines)
