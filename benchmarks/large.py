"""A sweep of 400,000 short runs, killed, resumed and reported: `python benchmarks/large.py [cells|hiring]`.

Memory is the peak over the command and its worker together. Each shape takes several minutes; it needs Linux.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

SHORT = "opinion agents=8 steps=2 camps=false"
SHAPES = {
    "cells": f"{SHORT} b=-2:2:1000 f_b=0:1:400 --replicates 1",
    "hiring": "hiring rounds=4 --mind greedy success=0:0.9:4 --replicates 100000",
}


def measured(words: list[str], enough: Callable[[], bool] = lambda: False) -> str:
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen([sys.executable, "-m", "intergroup.app.cli", *words], stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        if enough():
            process.kill()
        time.sleep(0.05)
    assert process.returncode == 0 or enough(), words
    return f"{time.perf_counter() - started:6.0f} s {peak / 1e6:6.0f} MB"


def main(shape: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", *SHAPES[shape].split(), "--workers=2", f"--out={folder}"]
        print(f"{shape:12}{'plan':26}{measured([*run, '--dry-run'])}", flush=True)
        killed = measured(run, lambda: any(Path(folder).glob("parts/02*.zip")))
        print(f"{shape:12}{'half, then killed':26}{killed}", flush=True)
        print(f"{shape:12}{'resume, with the report':26}{measured(run)}", flush=True)
        print(f"{shape:12}{'report alone':26}{measured(['report', folder])}", flush=True)
        with Path(folder, "runs.csv").open("rb") as runs:
            assert sum(1 for _ in runs) == 1 + 400_000


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        main(name)
