# RUN: %pytest %s
"""The notebooks run, with their own assertions, and show what they promise."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).resolve().parents[2] / "python" / "notebooks"
PICTURES = {
    "1-widening": 1,
    "2-cloning-and-wcet": 2,
    "3-four-cores": 5,
    "4-nops-and-latency": 3,
}


def test_each_notebook_is_listed_and_holds_no_output():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == set(PICTURES)
    for path in NOTEBOOKS.glob("*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.parametrize("name", PICTURES)
def test_runs(name, tmp_path):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    resources = {"metadata": {"path": str(tmp_path)}}
    NotebookClient(
        notebook, timeout=600, startup_timeout=600, resources=resources
    ).execute()
    (tmp_path / "executed.ipynb").write_text(nbformat.writes(notebook))

    shown = [
        output.get("data", {})
        for cell in notebook.cells
        for output in cell.get("outputs", ())
    ]
    assert (
        sum("image/png" in one or "image/svg+xml" in one for one in shown)
        == PICTURES[name]
    )
    assert sum("<div class=dspc>" in one.get("text/html", "") for one in shown) == 1
