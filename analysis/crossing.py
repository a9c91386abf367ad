"""Where a noisy rising curve crosses zero, and how far two such crossings lie apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .estimates import Estimate, Undefined, Why, estimate

EDGE = 0.005
RESAMPLES = 300
FINEST = 0.005
"""The step taken for exact answers, which covers the error of interpolating between levels."""
STEPS = (0.5, 0.25, 0.2, 0.1, 0.05, 0.025, 0.02, 0.01)
"""To which probabilities are commonly rounded."""


def probit(probability: float) -> float:
    """A stated 0 or 1 counts as half a percent from certain."""
    return float(ndtri(min(max(probability, EDGE), 1 - EDGE)))


def slope(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.polyfit(x, y, 1)[0]) if len(set(x.tolist())) > 1 else Undefined("too few answers")


def resolution(probabilities: np.ndarray) -> float:
    """The step, in probits about a half, to which nearly all of these stated probabilities are rounded."""
    inner = probabilities[np.abs(probabilities - 0.5) < 0.5 - 1.01 * EDGE]
    for step in STEPS:
        if np.count_nonzero(np.abs(inner / step - np.round(inner / step)) > 1e-6) <= 0.1 * len(inner):
            return step * np.sqrt(2 * np.pi)
    return FINEST


class Crossing(NamedTuple):
    """Where a curve is 0. It is infinite if the curve stays on one side."""

    place: float
    reach: float = 0
    """How far away it could lie, for all that rounded answers show."""


def crossing(x: np.ndarray, y: np.ndarray, step: float = 0) -> Crossing:
    """For the rising fit of `y`, known to within `step`. The bracket ends at the nearest points with a sign."""
    from scipy.optimize import isotonic_regression

    order = np.argsort(x)
    x = x[order]
    fit = isotonic_regression(y[order]).x
    if not fit[0] < 0 < fit[-1]:
        return Crossing(-np.inf if fit[0] >= 0 else np.inf)
    levels, block = np.unique(fit, return_inverse=True)
    low, place, high = np.interp([-step, 0, step], levels, np.bincount(block, x) / np.bincount(block))
    low = max(low, x[fit < 0].max())
    high = min(high, x[fit > 0].min())
    return Crossing(float(place), float(max(place - low, high - place, 0)))


def half_gap_of_crossings(x: np.ndarray, y: np.ndarray, step: float) -> Estimate:
    """Half the second curve's crossing less the first's, from arrays of (runs, 2 curves, levels).

    Each level is averaged over runs first, so that noise in `x` does not stretch the gap. The error is the bootstrap's,
    and the interval is widened by the crossings' brackets.
    """

    def crossings(runs: np.ndarray) -> list[Crossing]:
        counts = np.isfinite(y[runs]).sum(0)
        xs, ys = (np.nansum(values[runs], 0) / np.maximum(counts, 1) for values in (x, y))
        curves = zip(xs, ys, counts > 0, strict=True)
        return [crossing(a[seen], b[seen], step) if seen.any() else Crossing(np.nan) for a, b, seen in curves]

    def gap(runs: np.ndarray) -> float:
        first, second = crossings(runs)
        return (second.place - first.place) / 2

    n = len(x)
    if n < 2:
        return Estimate(n=n, why=Why.FEW_UNITS)
    first, second = crossings(np.arange(n))
    value = gap(np.arange(n))
    resampled = np.array([gap(runs) for runs in np.random.default_rng(0).integers(n, size=(RESAMPLES, n))])
    if np.isinf(value):
        edges = np.clip([first.place, second.place], np.nanmin(x), np.nanmax(x))
        return Estimate(n=n, why=f"it is beyond {(edges[1] - edges[0]) / 2:z.1f}, where the probed range ends")
    if np.isnan(value) or np.isfinite(resampled).mean() < 0.95:
        return Estimate(n=n, why="the trust update does not clearly change sign within the probed range")
    error = np.std(resampled[np.isfinite(resampled)]) * np.sqrt(n / (n - 1))
    found = replace(estimate(value, max(error, 1e-9), n - 1, n), slack=(first.reach + second.reach) / 2)
    return replace(found, p=found.student_p())
