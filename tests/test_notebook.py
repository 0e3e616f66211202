"""The example notebook, in a real Jupyter kernel."""

import nbformat
from nbclient import NotebookClient

from support import ROOT


def test_it_goes_from_a_spreadsheet_to_a_table(here, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):  # So that no kernel of the user's is taken.
        monkeypatch.setenv(name, str(here / name))
    notebook = nbformat.read(ROOT / "examples/spreadsheet-to-paper.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(here)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output["data"]["text/html"] for output in outputs if "data" in output]
    assert len(shown) == 6
    assert "<img" in shown[-2]
    assert "CRF, spelling alone</td>" in shown[-1]
    assert "\\toprule" in (here / "table.tex").read_text("utf-8")
    assert (here / "curve.pdf").read_bytes().startswith(b"%PDF")
