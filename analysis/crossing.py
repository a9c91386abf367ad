"""Where a noisy rising curve crosses zero, and how far two such crossings lie apart."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from .estimates import Undefined, t_test

EDGE = 0.005
RESAMPLES = 300


def probit(probability: float) -> float:
    """A stated 0 or 1 counts as half a percent from certain."""
    return float(ndtri(min(max(probability, EDGE), 1 - EDGE)))


def slope(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.polyfit(x, y, 1)[0]) if len(set(x.tolist())) > 1 else Undefined("too few answers")


def crossing(x: np.ndarray, y: np.ndarray) -> float:
    """Where the rising fit of `y` is 0, between the points `x`; NaN if it is not 0 within their range."""
    from scipy.optimize import isotonic_regression

    order = np.argsort(x)
    fit = isotonic_regression(y[order]).x
    if not fit[0] < 0 < fit[-1]:
        return np.nan
    levels, block = np.unique(fit, return_inverse=True)
    return float(np.interp(0, levels, np.bincount(block, x[order]) / np.bincount(block)))


def half_gap_of_crossings(x: np.ndarray, y: np.ndarray) -> dict[str, Any] | None:
    """Half the second curve's crossing less the first's, from arrays of (runs, 2 curves, levels), or None if undefined.

    Each level is averaged over runs first, so that noise in `x` does not stretch the gap. The error is the bootstrap's.
    """

    def gap(runs: np.ndarray) -> float:
        xs, ys = (np.nansum(values[runs], 0) / np.maximum(np.isfinite(values[runs]).sum(0), 1) for values in (x, y))
        seen: Any = np.isfinite(y[runs]).any(0)
        first, second = (crossing(xs[k][seen[k]], ys[k][seen[k]]) if seen[k].any() else np.nan for k in range(2))
        return (second - first) / 2

    n = len(x)
    resampled = np.array([gap(runs) for runs in np.random.default_rng(0).integers(n, size=(RESAMPLES, n))])
    if n < 2 or np.isnan(value := gap(np.arange(n))) or np.isnan(resampled).mean() > 0.05:
        return None
    error = np.nanstd(resampled) * np.sqrt(n / (n - 1))
    return t_test(value, error if error > 1e-9 else 0.0, n - 1, n)
