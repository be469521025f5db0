# RUN: %pytest %s
"""The examples of docs/python.md run, and print what it says."""

import doctest
import re
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

PAGE = Path(__file__).resolve().parents[2] / "docs" / "python.md"


def test_sessions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A fence would count as expected output.
    text = re.sub(r"^```.*", "", PAGE.read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, PAGE.name, str(PAGE), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert results.failed == 0
    assert results.attempted == text.count("\n>>> ") > 0


def test_cells():
    cells = re.findall(r"^```ipython\n(.*?)^```", PAGE.read_text(), re.M | re.S)
    assert cells
    for cell in cells:
        InteractiveShell.instance().run_cell(cell).raise_error()
