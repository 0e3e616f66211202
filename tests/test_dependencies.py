import tomllib

import pytest
from packaging.requirements import Requirement

from support import ROOT


@pytest.mark.parametrize(("name", "too_old"), [("click", "8.1.8"), ("torch", "2.5.1")])
def test_releases_that_break_us_are_ruled_out(name, too_old):
    """Old click exits 0 without a command; transformers refuses many checkpoints on old torch."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["neural"])
    assert too_old not in {found.name: found.specifier for found in listed}[name]
