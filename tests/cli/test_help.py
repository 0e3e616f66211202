import re
import shlex
from importlib import metadata

import pytest

from benchmark.cli import COMMANDS, _app
from support import bench


def test_the_version_is_the_packages():
    assert bench("--version").stdout == f"nerbench {metadata.version('nerbench')}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses_and_fits_the_terminal(name):
    shown = bench(name, "--help", COLUMNS="64").stdout
    assert max(map(len, shown.splitlines())) <= 64
    assert not re.search(r"\b(str|int|INTEGER|None|list\[|Annotated)\b", shown)
    example = re.search(r"Example:\n(.*?)\n\n", shown, re.DOTALL)[1].replace("\\\n", "")
    program, command, *arguments = shlex.split(example.partition(" > ")[0])
    assert (program, command) == ("bench", name)
    _app(name).commands[name].make_context(name, arguments)


def test_required_options_come_first_and_the_feature_groups_are_explained():
    shown = bench("run", "--help").stdout
    assert re.search(r"Required:\n +-d, --dataset.*\n\nOptions:", shown)
    assert re.search(r"WIF \(word-internal.*WEF \(word-external.*CF \(", " ".join(shown.split()))


@pytest.mark.parametrize("width", [60, 80])
def test_the_list_fits_the_terminal(width):
    assert max(map(len, bench("list", COLUMNS=str(width)).stdout.splitlines())) <= width
