"""Derive the coefficients in cognition/kernel/modulation.py: `python benchmarks/fit_polynomials.py` (needs mpmath).

Each is a linearized least-squares fit of the relative error on Chebyshev nodes, reweighted by Lawson's method until it
is near the minimax fit.
"""

from collections.abc import Callable
from typing import Any

import mpmath as mp

mp.mp.dps = 60
NODES, ROUNDS = 120, 16


def fit(function: Callable[[Any], Any], place: Callable[[Any], Any], above: int, below: int) -> None:
    """Print a ratio of polynomials of the given degrees that is exact at 0. `place` maps (0, 1) onto the domain."""
    xs = [place((1 - mp.cos(mp.pi * (k + 0.5) / NODES)) / 2) for k in range(NODES)]
    ys, at_zero = [function(x) for x in xs], function(mp.mpf(0))
    weights, denominators = [mp.mpf(1)] * NODES, [(1 + abs(x)) ** below for x in xs]
    for turn in range(ROUNDS):
        rows, sides = [], []
        for x, y, weight, denominator in zip(xs, ys, weights, denominators, strict=True):
            scale = mp.sqrt(weight) / (y * denominator)
            rows.append([scale * x**k for k in range(1, above + 1)] + [-scale * y * x**k for k in range(1, below + 1)])
            sides.append(scale * (y - at_zero))
        solution = list(mp.qr_solve(mp.matrix(rows), mp.matrix(sides))[0])
        top, bottom = [*solution[:above][::-1], at_zero], [*solution[above:][::-1], mp.mpf(1)]
        denominators = [mp.polyval(bottom, x) for x in xs]
        errors = [abs(mp.polyval(top, x) / d / y - 1) for x, y, d in zip(xs, ys, denominators, strict=True)]
        if turn > 3:
            weights = [weight * error / max(errors) for weight, error in zip(weights, errors, strict=True)]
    print(tuple(map(float, top)), tuple(map(float, bottom)), f"relative error {float(max(errors)):.1e}", sep="\n")


if __name__ == "__main__":
    for tail, power in [(3, 4), (9, 10)]:  # for single precision, then for double
        fit(lambda h: mp.ncdf(-h) * mp.exp(h * h / 2), lambda t: 4 * t / (1 - t), tail, tail + 1)
        fit(lambda x: 2**x, lambda t: t - 0.5, power, 0)
