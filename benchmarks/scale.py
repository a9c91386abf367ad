"""Time and memory at the usual size and at ten times one dimension: `python benchmarks/scale.py [SOCIETY ...]`.

Each line is a whole command on one core, with its report. `playing` is the part of that time spent on the runs.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {
    "opinion": {"agents": "agents=400", "rounds": "steps=5000", "replicates": "--replicates 80", "cells": "b=0:1:10"},
    "hiring": {"rounds": "rounds=400", "replicates": "--replicates 300", "cells": "success=0:0.9:10"},
    "matrix": {"agents": "agents=640", "rounds": "blocks=10", "replicates": "--replicates 10", "cells": "b=0:1:10"},
    "budget": {"agents": "agents=200", "replicates": "--replicates 200", "cells": "b=0:1:10"},
    "election": {
        "agents": "roster=30/30/30",
        "rounds": "max_rounds=200",
        "replicates": "--replicates 500",
        "cells": "f_b=0.1:1:10",
    },
}
STUDIES = {"election": "election b=2"}
"""Without prejudice, a game would end long before its limit."""


def measured(words: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "intergroup.app.cli", "run", *words.split(), "--workers=1"]
        started = time.perf_counter()
        process = subprocess.Popen([*command, f"--out={folder}"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        work = json.loads(Path(folder, "manifest.json").read_text(encoding="utf-8"))["seconds"]
        return f"{time.perf_counter() - started:6.1f} s, playing {work:5.1f} s, {usage.ru_maxrss / 1024:5.0f} MB"


if __name__ == "__main__":
    for society in sys.argv[1:] or SIZES:
        for tenfold, words in ({"usual": ""} | SIZES[society]).items():
            print(f"{society:10}{tenfold:12}{measured(f'{STUDIES.get(society, society)} {words}')}", flush=True)
