"""Time and memory at the usual size and at ten times one dimension: `python benchmarks/scale.py [SOCIETY ...]`.

Each line is a whole command on one core, with its report. `work` is the part of that time spent playing.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {
    "opinion": ["", "agents=400 steps=50 --replicates 1", "steps=5000", "--replicates 80", "b=0:1:10"],
    "hiring": ["", "rounds=400", "--replicates 300", "success=0:0.9:10"],
    "matrix": ["", "agents=640", "blocks=10", "--replicates 10", "b=0:1:10"],
    "budget": ["", "agents=200 --replicates 2", "--replicates 200", "b=0:1:10"],
    "election": ["b=2", "b=2 roster=30/30/30 --replicates 5", "b=2 max_rounds=200", "b=2 --replicates 500", "b=0:2:10"],
}


def measured(society: str, words: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "intergroup.app.cli", "run", society, *words.split(), "--workers=1"]
        started = time.perf_counter()
        process = subprocess.Popen([*command, f"--out={folder}"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        work = json.loads(Path(folder, "manifest.json").read_text(encoding="utf-8"))["seconds"]
        return f"{time.perf_counter() - started:6.1f} s, work {work:5.1f} s, {usage.ru_maxrss / 1024:5.0f} MB"


if __name__ == "__main__":
    for society in sys.argv[1:] or SIZES:
        for words in SIZES[society]:
            print(f"{society:9}{words:38}{measured(society, words)}", flush=True)
