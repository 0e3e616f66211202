"""An option is declared once, and Python, the command line and plans all follow that."""

import inspect

import pytest

import benchmark
from benchmark import BenchError
from benchmark.cli import COMMANDS
from benchmark.options import StudyOptions
from benchmark.parameters import flag, parameters_of
from support import bench

FUNCTIONS = {name: home.partition(":")[2] for name, home in COMMANDS.items()}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_commands_parameters_are_in_its_docstring_and_its_help(name):
    function = getattr(benchmark, FUNCTIONS[name])
    declared = parameters_of(inspect.unwrap(function))
    assert set(inspect.signature(function).parameters) - {"options"} <= set(declared)
    assert all(f"\n    {parameter}: " in function.__doc__ for parameter in declared)
    shown = bench(name, "--help").stdout
    for parameter, _, option, _ in declared.values():
        if not option.positional and parameter not in ("progress", "text"):
            assert f"{option.flag or flag(parameter)} " in shown


@pytest.mark.parametrize("key", parameters_of(StudyOptions))
def test_a_plan_knows_each_option_of_a_study(here, key):
    (here / "plan.toml").write_text(f'datasets = "yoruba-sample"\n{key}x = 1')
    with pytest.raises(BenchError, match=f"Did you mean '{key}'"):
        benchmark.sweep("plan.toml")


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("export", {"transfer_from": "weibo"}, "Unknown option 'transfer_from'"),
        ("check", {"diacritics": "strip-all"}, "Unknown option 'diacritics'"),
        ("run", {"fold": 3}, "Did you mean 'folds'"),
        ("run", {"folds": 1}, "from 2 to 1000"),
        ("run", {"seeds": True}, "whole number"),
        ("export", {"scheme": "bio2"}, "Did you mean 'BIO'"),
    ],
)
def test_an_option_that_would_be_ignored_or_misread_is_refused(here, function, options, message):
    with pytest.raises(BenchError, match=message):
        getattr(benchmark, function)("yoruba-sample", **options)
