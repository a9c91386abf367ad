"""One sweep on one core and on all, the workers' start and storing included: `python benchmarks/cores.py`."""

import json
import tempfile

import loky

from intergroup.scenarios import run


def seconds(workers: int, replicates: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        results = run("phase-diagram", replicates=replicates, workers=workers, out=folder)
        return json.loads((results.folder / "manifest.json").read_text(encoding="utf-8"))["seconds"]


if __name__ == "__main__":
    seconds(1, 1)  # compile
    one, many = seconds(1, 4), seconds(loky.cpu_count(), 4)
    print(f"3,444 runs: {one:.1f} s on one core, {many:.1f} s on {loky.cpu_count()}, a ratio of {one / many:.2f}")
