"""The kernel beside a plain compiled loop, on one core: `python benchmarks/kernel.py`.

Both advance the paper's society (40 agents, b = 0.6). The loop is the rule as one would first write it, in float64 with
the library's erfc, and is given the agenda's span and its meetings for nothing. The kernel's time includes drawing the
meetings, and packing and unpacking the state. They take turns, so that a busy machine slows both.
"""

import math
import time
from statistics import median

import numpy as np
from numba import njit
from threadpoolctl import threadpool_limits

from intergroup.cognition import kernel
from intergroup.cognition.kernel.coordinates import span
from intergroup.sim import OpinionSociety

TURNS, STEPS = 3, 500
CASES: dict[str, tuple[int, dict]] = {
    "5 issues": (kernel.LANES, {}),
    "5 issues, double": (kernel.LANES, {"precision": "double"}),
    "5 issues, alone": (1, {}),
    "15 issues": (kernel.LANES, {"issues": 15}),
    "100 issues": (1, {"issues": 100}),
    "routing=3": (kernel.LANES, {"routing": 3}),
    "forgetting=0.1": (kernel.LANES, {"forgetting": 0.1}),
    "calibration=0.1": (kernel.LANES, {"calibration": 0.1}),
    "turnover=0.01": (kernel.LANES, {"turnover": 0.01}),
}


@njit
def plain(x, w, c, mu, v, field, receivers, emitters, topics) -> None:  # noqa: ANN001
    size = x.shape[1]
    cx = np.empty(size)
    for r, e, p in zip(receivers, emitters, topics):  # noqa: B905
        stance = claim = doubt = 0.0
        for i in range(size):
            total = 0.0
            for j in range(size):
                total += c[r, i, j] * x[p, j]
            cx[i] = total
            stance += w[r, i] * x[p, i]
            claim += w[e, i] * x[p, i]
            doubt += total * x[p, i]
        signed, over_lambda = math.copysign(1 / math.sqrt(1 + doubt), claim), 1 / math.sqrt(1 + v[r, e])
        h_w, h_mu = stance * signed + field[r, e], mu[r, e] * over_lambda
        agrees, lies = math.erfc(-h_w / math.sqrt(2)) / 2, math.erfc(-h_mu / math.sqrt(2)) / 2
        scale = 1 / (math.sqrt(2 * math.pi) * (agrees + lies - 2 * agrees * lies))
        f_w = (1 - 2 * lies) * math.exp(-h_w * h_w / 2) * scale
        f_mu = (1 - 2 * agrees) * math.exp(-h_mu * h_mu / 2) * scale
        for i in range(size):
            w[r, i] += f_w * signed * cx[i]
            shrink = f_w * (f_w + h_w) * signed**2 * cx[i]
            for j in range(size):
                c[r, i, j] -= shrink * cx[j]
        mu[r, e] += f_mu * v[r, e] * over_lambda
        v[r, e] -= f_mu * (f_mu + h_mu) * (v[r, e] * over_lambda) ** 2


def population(seed: int, parameters: dict) -> kernel.Population:
    return OpinionSociety(rng=seed, b=0.6, schedule_seed=0, **parameters).population


def by_loop(issues: int) -> float:
    own, steps = population(0, {"issues": issues}), STEPS // 5
    basis = span(own.issues)
    opinions = own.issues @ basis.T, own.weights @ basis.T, basis @ own.covariance @ basis.T
    ties = own.distrust.copy(), own.variance.copy(), own.prejudice[:, (own.classes < 0).astype(int)]
    meetings = [np.ascontiguousarray(each) for each in own.schedule.meetings(0, steps * own.step_length, issues)[:3]]
    started = time.perf_counter()
    plain(*opinions, *ties, *meetings)
    seconds = time.perf_counter() - started
    kernel.advance([own], steps)
    assert np.allclose(ties[0], own.distrust, atol=0.01), "the two have to play the same society"
    return 1e9 * seconds / len(meetings[0])


def by_kernel(societies: int, parameters: dict) -> float:
    populations = [population(seed, parameters) for seed in range(societies)]
    started = time.perf_counter()
    kernel.advance(populations, STEPS)
    return 1e9 * (time.perf_counter() - started) / (societies * STEPS * populations[0].step_length)


def main() -> None:
    print(f"{'ns an interaction':20}{'loop':>8}{'kernel':>8}{'ratio':>8}")
    for name, (societies, parameters) in CASES.items():
        turns = [(by_loop(parameters.get("issues", 5)), by_kernel(societies, parameters)) for _ in range(1 + TURNS)]
        slow, fast = map(median, zip(*turns[1:], strict=True))  # the first turn compiles
        print(f"{name:20}{slow:8.0f}{fast:8.1f}{slow / fast:8.1f}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
