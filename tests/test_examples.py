"""The notebooks and the manual's examples, executed. They run when INTERGROUP_NOTEBOOKS=1, with the dev extra."""

import asyncio
import inspect
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import crowd
import pytest

from intergroup import scenarios

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.skipif(not os.environ.get("INTERGROUP_NOTEBOOKS"), reason="the notebooks need INTERGROUP_NOTEBOOKS=1")
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_a_figure(path):
    import nbclient
    import nbformat

    done = nbclient.execute(nbformat.read(path, 4), cwd=".")
    assert any("image/png" in output.get("data", {}) for cell in done.cells for output in cell.get("outputs", []))


def hold_class(words):
    """On loopback, with simulated students."""
    server = crowd.Server(*(word for word in words if word != "--open"))
    try:
        asyncio.run(crowd.played(server, 12, (0, 0.05)))
    finally:
        server.kill()


def obey(line, command):
    """Commands that need a large model are rehearsed."""
    typed, _, file = line.partition(" > ")
    words = shlex.split(typed, comments=True) + ["--dry-run"] * ("vllm:" in line)
    if words[0] == "class":
        return hold_class(words[1:])
    done = command(*words)
    assert done.exit_code == line.endswith("# exits with 1"), (line, done.output)
    if file:
        Path(file).write_bytes(done.stdout_bytes)


@pytest.mark.skipif(not os.environ.get("INTERGROUP_NOTEBOOKS"), reason="the manual needs INTERGROUP_NOTEBOOKS=1")
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
@pytest.mark.draws
def test_the_manuals_examples_run(path, command, data):
    """Installing and the app have tests of their own."""
    shutil.copy(data / "hiring-qwen72b-cot.csv", "my-hires.csv")
    shutil.copytree(data, "tests/data")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", path.read_text("utf-8"), re.S):
        if language == "python":
            exec(block, {"__name__": "example"})
        elif named := re.match(r"# (\w+\.py)\n", block):
            Path(named[1]).write_text(block)
        elif language == "toml" and block.startswith("society"):
            Path("study.toml").write_text(block)
            assert command("run", "study.toml", "--dry-run").exit_code == 0
        for line in re.findall(r"\bintergroup (?!app)(.*)", block.replace("\\\n", "")) if language == "sh" else []:
            obey(line, command)
    if path.stem == "walk-throughs":
        cards = (json.loads(Path(each, "audit.json").read_text())["card"] for each in ("v1", "v2"))
        assert [{line["verdict"] for line in card} for card in cards] == [{"biased"}, {"not understood"}]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_every_link_leads_to_a_file_and_a_heading(path):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.exists(), name
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


def test_the_reference_has_every_function_with_its_own_arguments():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    listed = dict(re.findall(r"`(\w+)\(([^)]+)\)`", text))
    for name in (name for name in scenarios.__all__ if name.islower()):
        arguments = set(listed[name].split(", ")) - {"..."}
        assert arguments <= set(inspect.signature(getattr(scenarios, name)).parameters), name
