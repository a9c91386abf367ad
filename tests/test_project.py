import ast
import inspect
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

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


def test_the_societies_folders_are_alike():
    alike = {"agents.py", "figures.py", "findings.py", "model.py", "parameters.py", "prompts.jinja"}
    folders = {Path(inspect.getfile(SOCIETIES.load(name))).parent for name in SOCIETIES.ours}
    assert len(folders) == 6 and all(alike <= {path.name for path in folder.iterdir()} for folder in folders)
