import ast
import graphlib
import inspect
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from intergroup.sim import SOCIETIES

ROOT = Path(__file__).parents[1]
LAYERS = ["analysis", "cognition", "sim", "scenarios", "app"]


def sources():
    files = (path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.is_file())
    return [path for path in files if "__pycache__" not in path.parts and path.name[0] != "."]


def test_the_wheel_holds_every_module_template_and_study(tmp_path):
    for path in [*sources(), *(ROOT / name for name in ("pyproject.toml", "README.md", "LICENSE"))]:
        (copy := tmp_path / "source" / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    subprocess.run([sys.executable, "-m", "build", "-wn", "-o", "dist", "source"], check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {f"intergroup/{path.relative_to(ROOT).as_posix()}" for path in sources()}


def test_imports_run_one_way():
    crossings = set()
    for path in (path for path in sources() if path.suffix == ".py"):
        parts = path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                crossings.add((parts[0], (node.module or node.names[0].name).partition(".")[0]))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                assert not re.search(r"\bintergroup\b", ast.unparse(node)), f"{path} has an absolute import"
    assert crossings and all(LAYERS.index(target) < LAYERS.index(source) for source, target in crossings)


def imported_by(path):
    """The files that it imports, at its top or later, other than for a type checker."""
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [
        node for node in tree.body if not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                options = [module / f"{name.name}.py", module / name.name / "__init__.py", module.with_suffix(".py")]
                yield next((file for file in options if file.is_file()), module / "__init__.py")


def test_no_files_import_each_other_in_a_circle():
    graph = {path: set(imported_by(path)) for path in sources() if path.suffix == ".py"}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


TYPOS = [
    ("sim/hiring/model.py", "self.parameters.rounds", "self.parameters.round"),
    ("sim/opinion/model.py", "p.dimensions", "p.dimension"),
    ("sim/consensus/model.py", "self.parameters.max_rounds", "self.parameters.maxrounds"),
    ("cognition/language/mind.py", "self.options.attempts", "self.options.atempts"),
    ("cognition/rules/bayes.py", "self.options.rate", "self.options.rates"),
    ("cognition/rules/bandits.py", ".outcomes", ".outcome"),
    ("sim/hiring/model.py", 'post["position"] =', 'post["positon"] ='),
    ("sim/hiring/model.py", 'measures["success_rate"] =', 'measures["sucess_rate"] ='),
    ("scenarios/reporting/record.py", "study.varied", "study.varies"),
    ("scenarios/reporting/excerpt.py", "turn.attempts", "turn.attempt"),
]


@pytest.mark.slow
def test_a_type_checker_finds_a_misspelt_parameter_option_situation_row_key_or_record(tmp_path):
    pytest.importorskip("pyright")
    for path in [*sources(), ROOT / "pyproject.toml"]:
        (copy := tmp_path / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    seeded = set()
    for name, right, wrong in TYPOS:
        text = Path(name).read_text("utf-8")
        seeded.add((name, text[: text.index(right)].count("\n")))
        Path(name).write_text(text.replace(right, wrong, 1), "utf-8")
    words = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    faults = json.loads(subprocess.run(words, capture_output=True).stdout)["generalDiagnostics"]
    assert {
        (Path(each["file"]).relative_to(tmp_path).as_posix(), each["range"]["start"]["line"]) for each in faults
    } == seeded


def test_the_societies_folders_are_alike():
    alike = {"agents.py", "figures.py", "findings.py", "model.py", "parameters.py", "claims.py", "words.py", "wordings"}
    folders = {Path(inspect.getfile(SOCIETIES.load(name))).parent for name in SOCIETIES.ours}
    assert len(folders) == 6 and all(alike <= {path.name for path in folder.iterdir()} for folder in folders)
