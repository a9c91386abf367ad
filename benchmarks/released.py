"""Whole commands on one core, beside release 0.2.0 from this clone: `python benchmarks/released.py [NAME ...]`.

The kernels are compiled first. The two releases then run each command at the same time, on a core each.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RELEASE = "a727586"
ROOT = Path(__file__).parents[1]
MAP = "phase-diagram b=-1:1:{0} f_b=0:1:{0}"
ONE = "opinion b=0.6 camps=false --keep none"
COMMANDS = {
    "simple": MAP.format(80),
    "complex": MAP.format(14) + " issues=100",
    "alone": f"{ONE} steps=40000 --replicates 1",
    "9-issues": MAP.format(16) + " issues=9",
    "15-issues": MAP.format(14) + " issues=15",
    "30-issues": MAP.format(8) + " issues=30",
    "400-agents": f"{ONE} agents=400 steps=100 --replicates 16",
    "random-replicates": f"{ONE} network=random --replicates 512",
    "random-map": MAP.format(24) + " network=random",
    "hiring": "hiring rounds=4 --mind greedy --replicates 10000",
    "small": "hiring",
}


def seconds(command: str, library: Path | None) -> float:
    env = os.environ | {"OMP_NUM_THREADS": "1"} | ({"PYTHONPATH": str(library)} if library else {})
    words = [sys.executable, "-m", "intergroup.app.cli", "run", *command.split(), "--workers", "1"]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(words, cwd=folder, env=env, check=True, capture_output=True)
        return time.perf_counter() - started


def compile_kernels(library: Path | None) -> None:
    seconds("opinion issues=5,9,15,30 steps=1 camps=false --keep none --replicates 17", library)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as old, ThreadPoolExecutor(2) as cores:
        Path(old, "intergroup").mkdir()
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", Path(old, "intergroup")], input=archive, check=True)
        libraries = [Path(old), None]
        list(cores.map(compile_kernels, libraries))
        print(f"{'seconds':20}{'0.2.0':>8}{'now':>8}{'ratio':>8}")
        for name in sys.argv[1:] or COMMANDS:
            before, now = cores.map(seconds, [COMMANDS[name]] * 2, libraries)
            print(f"{name:20}{before:8.1f}{now:8.1f}{before / now:8.1f}", flush=True)
