"""The compiled kernel beside its NumPy twin, on one core: `python benchmarks/kernel.py`.

Both advance the paper's society (40 agents, b = 0.6) in float64 by the exact rule. They take turns, so that a busy
machine slows both, and the medians are compared. The kernel's time includes packing and unpacking the state.
"""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from intergroup.cognition import kernel
from intergroup.cognition.kernel import twin
from intergroup.sim import OpinionSociety

TURNS = 9


def nanoseconds(advance: Callable[..., None], issues: int, societies: int, steps: int) -> float:
    populations = [OpinionSociety(rng=seed, b=0.6, issues=issues).population for seed in range(societies)]
    started = time.perf_counter()
    advance(populations, steps)
    seconds = time.perf_counter() - started
    assert all(np.isfinite(population.weights).all() for population in populations)
    return 1e9 * seconds / sum(population.clock for population in populations)


def main() -> None:
    print(f"{'agenda':22}{'twin, ns':>10}{'kernel, ns':>12}{'ratio':>8}")
    for name, issues, societies in [("simple", 5, kernel.LANES), ("middling", 15, 2), ("complex", 100, 2)]:
        nanoseconds(kernel.advance, issues, 1, 1)  # compile
        turns = [
            (nanoseconds(twin.advance, issues, 1, 5), nanoseconds(kernel.advance, issues, societies, 500))
            for _ in range(TURNS)
        ]
        slow, fast = map(median, zip(*turns, strict=True))
        print(f"{f'{name}, {issues} issues':22}{slow:10,.0f}{fast:12.1f}{slow / fast:8,.0f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
