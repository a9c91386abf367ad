"""The commands that users wait for, beside importing their libraries and no more: `python benchmarks/commands.py`."""

import subprocess
import sys
import tempfile
import time
from statistics import median

TURNS = 3
BASELINE = ["-c", "import matplotlib.figure, mesa, pandas, scipy.stats"]
COMMANDS = [
    "--help",
    "list",
    "run opinion b=0.6",
    "run hiring",
    "run matrix",
    "run budget",
    "run election b=2",
    "run phase-diagram --out map",
    "report map",
]


def seconds(words: list[str], folder: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def turn() -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        ours = [["-m", "intergroup.app.cli", *command.split()] for command in COMMANDS]
        return [seconds(words, folder) for words in [BASELINE, *ours]]


if __name__ == "__main__":
    times = [median(each) for each in zip(*(turn() for _ in range(TURNS)), strict=True)]
    for name, taken in zip(["the imports alone", *COMMANDS], times, strict=True):
        print(f"{name:30}{taken:6.1f} s{taken / times[0]:6.1f}")
