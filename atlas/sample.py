"""`python atlas/sample.py` cuts the laboratory's recorded game out of the atlas: SmolLM3's first game of hiring."""

import shutil
import sqlite3
from contextlib import closing

from plan import BOTH, INT8, RUNS, SEED

from intergroup.app.browser.stage import RECORDED
from intergroup.scenarios import run

if __name__ == "__main__":
    shutil.rmtree(RECORDED, ignore_errors=True)
    study = {"mind": BOTH[1], "replicates": 1, "seed": SEED, "replay": RUNS / "hiring", "out": RECORDED}
    seed = run("hiring", INT8, **study).runs["seed"][0]
    with closing(sqlite3.connect(RECORDED / "journal.sqlite", isolation_level=None)) as journal:
        journal.execute("DELETE FROM exchanges WHERE run != ? OR instr(mind, ?) = 0", [str(seed), BOTH[1]])
        journal.execute("VACUUM")
    for path in RECORDED.iterdir():
        if path.name not in ("journal.sqlite", "manifest.json", "parts"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
