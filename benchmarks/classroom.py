"""Two hundred simulated students play 40 rounds of hiring on loopback: `python benchmarks/classroom.py`.

Each takes 0.5 to 1.5 s over a choice, several times faster than a person. They play once undisturbed, and once with the
server killed halfway and started again. The students run on the same machine.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crowd import Server, played

STUDENTS, ROUNDS = 200, 40

if __name__ == "__main__":
    for name, kill_after in [("undisturbed", None), ("killed halfway", STUDENTS * ROUNDS // 2)]:
        with tempfile.TemporaryDirectory() as folder:
            server, started = Server("hiring", f"--out={folder}"), time.perf_counter()
            try:
                answers, waits = asyncio.run(played(server, STUDENTS, (0.5, 1.5), kill_after))
            finally:
                server.kill()
            stored = pd.read_parquet(Path(folder, "decisions.parquet")).groupby("run")["group"].agg(list).tolist()
            assert stored == answers and len(waits) == STUDENTS * ROUNDS, "an answer was lost"
            middle, most = np.quantile(waits, [0.5, 0.95]) * 1000
            within = np.mean(np.less(waits, 0.2))
            print(f"{name}: median {middle:.0f} ms, 95% within {most:.0f} ms, {within:.1%} within 200 ms, none lost")
            print(f"  {time.perf_counter() - started:.0f} s with the reveal", flush=True)
