"""The notebooks, executed. They run when INTERGROUP_NOTEBOOKS=1, with the dev extra."""

import os
from pathlib import Path

import pytest


@pytest.mark.skipif(not os.environ.get("INTERGROUP_NOTEBOOKS"), reason="the notebooks need INTERGROUP_NOTEBOOKS=1")
@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)
def test_a_notebook_runs_and_shows_a_figure(path):
    import nbclient
    import nbformat

    done = nbclient.execute(nbformat.read(path, 4), cwd=".")
    assert any("image/png" in output.get("data", {}) for cell in done.cells for output in cell.get("outputs", []))
