"""One estimate from several wordings of the same experiment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .estimates import margin


class Pooled(NamedTuple):
    """The mean over wordings, its 95% interval, and how far the wordings lie apart."""

    estimate: float
    ci_low: float
    ci_high: float
    spread: float
    """The standard deviation over wordings."""
    lowest: float
    highest: float
    wordings: int


def pooled(estimates: ArrayLike, halves: ArrayLike) -> Pooled:
    """Pool two or more `estimates`, each with half the width of its own 95% interval.

    The wording is the unit: for k wordings with standard deviation s, that gives half a width of t s / sqrt(k).
    All wordings meet the same societies, so the luck of those societies need not show in s, and does not average
    out over wordings. The mean square of the `halves` is therefore added to the square of that half width.
    """
    values = np.asarray(estimates, float)
    spread = float(values.std(ddof=1))
    between = np.nan_to_num(margin(np.array(spread / np.sqrt(len(values))), np.array(len(values) - 1)))
    half = float(np.sqrt(between**2 + np.mean(np.square(halves)))) or np.nan
    mean = float(values.mean())
    return Pooled(mean, mean - half, mean + half, spread, float(values.min()), float(values.max()), len(values))
