"""Where along a parameter a yes-or-no outcome becomes more likely than not, and where to look next."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from .estimates import ALPHA, Estimate

PLACES, WIDTHS = 512, 24
SKEWS = np.array([-0.35, 0, 0.35], np.float32)
"""By what share the curve may be steeper far out on one side, and flatter on the other."""
STRAY = 0.02
"""How often a run may end on the wrong side, however far from the transition. A few such then do not move it."""
TAIL = 0.015
"""Of the posterior, left out on each side. With 2.5%, searches miss a steep curve's place 8 times in 100."""
OFFSET = 0.8
"""Widths to either side of the transition at which runs are placed, so that they also tell how steep it is."""


def majority(yes: ArrayLike, runs: ArrayLike) -> np.ndarray:
    """+1 where an exact test finds the outcome more likely than not, -1 where less, and else 0."""
    yes, runs = np.asarray(yes, int), np.asarray(runs, int)
    return (bdtr(runs - yes, runs, 0.5) <= ALPHA / 2).astype(int) - (bdtr(yes, runs, 0.5) <= ALPHA / 2)


def crossings(x: np.ndarray, yes: np.ndarray, runs: np.ndarray) -> list[Estimate]:
    """Each place along a sorted `x` where the share of `yes` passes one half, with no assumption on its curve.

    The interval reaches from the last cell that is clearly on one side to the first that is clearly on the other.
    """
    sides, excess = majority(yes, runs), yes / runs - 0.5
    clear = np.flatnonzero(sides)
    found = []
    for left, right in pairwise(clear):
        if sides[left] != sides[right]:
            before = left + np.flatnonzero(np.diff(excess[left : right + 1] > 0))
            share = excess[before] / (excess[before] - excess[before + 1])
            place = np.mean(x[before] + share * (x[before + 1] - x[before]))
            ends = float(x[left]), float(x[right])
            found.append(Estimate(float(place), n=int(runs[left : right + 1].sum()), ends=ends))
    return found


class Transition:
    """The posterior of a logistic curve, perhaps skewed, that passes one half between `low` and `high`.

    The prior is even in the place and in the logarithm of the width. A posterior does not depend on why runs were
    placed where they were, or on when one stops.
    """

    def __init__(self, low: float, high: float, is_rising: bool) -> None:
        self.edges = np.linspace(low, high, PLACES + 1)
        self.widths = (high - low) * np.geomspace(1 / 1000, 1 / 2, WIDTHS)
        self.is_rising = is_rising
        self.runs = 0
        self._log_posterior = np.zeros((len(SKEWS), PLACES, WIDTHS))

    def add(self, x: ArrayLike, outcomes: ArrayLike) -> None:
        """Learn from some independent runs."""
        values, cell = np.unique(x, return_inverse=True)
        beyond = np.bincount(cell, np.asarray(outcomes, bool) == self.is_rising)
        places = (self.edges[:-1] + self.edges[1:]) / 2
        for value, count, runs in zip(values, beyond, np.bincount(cell), strict=True):
            distance = ((value - places[:, None]) / self.widths).astype(np.float32)
            chance = _curve(distance * (1 + SKEWS[:, None, None] * np.tanh(distance / 2)))
            self._log_posterior += np.float32(count) * np.log(chance) + np.float32(runs - count) * np.log(1 - chance)
        self.runs += len(cell)

    def _posterior(self) -> np.ndarray:
        weights = np.exp(self._log_posterior - self._log_posterior.max()).sum(0)
        return weights / weights.sum()

    def _quantiles(self, shares: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(shares, float), np.append(0, self._posterior().sum(1).cumsum()), self.edges)

    @property
    def place(self) -> Estimate:
        """The median, with an interval that holds the true place about 95% of the time."""
        low, middle, high = self._quantiles([TAIL, 0.5, 1 - TAIL]).tolist()
        return Estimate(middle, n=self.runs, ends=(low, high))

    @property
    def precision(self) -> float:
        """How far the interval reaches on its longer side."""
        place = self.place
        return float(np.abs(np.subtract(place.interval, place.value)).max())

    @property
    def width(self) -> float:
        """The distance over which the odds change by a factor of e."""
        return float(np.exp(self._posterior().sum(0) @ np.log(self.widths)))

    def chance(self, x: np.ndarray) -> np.ndarray:
        """Of the outcome, by the fitted curve."""
        return _curve((x - self.place.value) / self.width * (1 if self.is_rising else -1))

    def next_places(self, count: int) -> np.ndarray:
        """Where further runs tell most: over the places that are still likely, by turns a little to each side."""
        sides = np.resize([1, -1], count)
        return self._quantiles((np.arange(count) + 0.5) / count) + sides * OFFSET * self.width


def _curve(distance: np.ndarray) -> np.ndarray:
    return 0.5 + (0.5 - STRAY) * np.tanh(distance / 2)
