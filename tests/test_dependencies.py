import tomllib

import pytest
from packaging.requirements import Requirement

from support import ROOT


@pytest.mark.parametrize(("name", "too_old"), [("typer", "0.17.5"), ("torch", "2.5.1")])
def test_releases_that_break_us_are_ruled_out(name, too_old):
    """Old typer fails with today's click; transformers refuses many checkpoints on old torch."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["neural"])
    assert too_old not in {found.name: found.specifier for found in listed}[name]
