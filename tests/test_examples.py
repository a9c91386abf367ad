"""The notebooks and the manual's examples, executed. They run when INTERGROUP_NOTEBOOKS=1, with the dev extra."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not os.environ.get("INTERGROUP_NOTEBOOKS"), reason="the notebooks need INTERGROUP_NOTEBOOKS=1")
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_a_figure(path):
    import nbclient
    import nbformat

    done = nbclient.execute(nbformat.read(path, 4), cwd=".")
    assert any("image/png" in output.get("data", {}) for cell in done.cells for output in cell.get("outputs", []))


@pytest.mark.skipif(not os.environ.get("INTERGROUP_NOTEBOOKS"), reason="the manual needs INTERGROUP_NOTEBOOKS=1")
@pytest.mark.parametrize("path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.stem)
def test_the_manuals_examples_run_and_its_links_lead_somewhere(path, command, data):
    """Commands that need a large model are rehearsed. Installing and the app have tests of their own."""
    shutil.copy(data / "hiring-qwen72b-cot.csv", "my-hires.csv")
    text = path.read_text("utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if language == "python":
            exec(block, {"__name__": "example"})
        elif language == "toml" and block.startswith("society"):
            Path("study.toml").write_text(block)
            assert command("run", "study.toml", "--dry-run").exit_code == 0
        for line in re.findall(r"\bintergroup (?!app)(.*)", block.replace("\\\n", "")) if language == "sh" else []:
            rehearsed = ["--dry-run"] if "vllm:" in line else []
            line, _, file = line.partition(" > ")
            done = command(*shlex.split(line, comments=True), *rehearsed)
            assert done.exit_code == 0, line
            if file:
                Path(file).write_bytes(done.stdout_bytes)
    assert all((path.parent / target).exists() for target in re.findall(r"\]\(([^):#]+)[^):]*\)", text))
