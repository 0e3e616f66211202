"""A command's help: what it does, an example, and its options in groups."""

import textwrap
from typing import Any

import click

from benchmark import options
from benchmark.parameters import parameters_of

_REQUIRED, _OWN = "Required", "Options"
# An option stands in the first group that has it.
_SHARED = {
    "Reading files": options.ReadingOptions,
    "Splitting and scoring": options.TableOptions,
    "What the model gets": options.InputOptions,
    "Running": options.ExecutionOptions,
}
_LONGEST_TERM = 24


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
