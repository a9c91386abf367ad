"""How many units it takes to see an effect, from the noise in a pilot."""

from bisect import bisect_left

import numpy as np

from .estimates import ALPHA, Estimate

FEWEST_UNITS = 8
"""With fewer, a randomization test has too few ways to come out."""
MOST_UNITS = 10**8
QUANTILES = (np.arange(200) + 0.5) / 200


def assurance(pilot: Estimate, effect: float, units: int, sides: int, tests: int) -> float:
    """The chance that a t test on so many `units` finds the `effect`, when `tests` share the error rate.

    A pilot knows its own noise only roughly, so the power is averaged over the standard deviations that fit it.
    """
    from scipy.stats import chi2, nct, t  # half a second, which other commands need not wait

    deviations = pilot.error * np.sqrt(pilot.n * pilot.degrees / chi2.ppf(QUANTILES, pilot.degrees))
    critical = t.isf(ALPHA / sides / tests, units - 1)
    return float(nct.sf(critical, units - 1, np.minimum(abs(effect) * np.sqrt(units) / deviations, 1e3)).mean())


def units_needed(pilot: Estimate, effect: float, power: float, sides: int, tests: int) -> int | None:
    """The fewest units whose `assurance` reaches `power`, or None past MOST_UNITS."""
    sizes = range(FEWEST_UNITS, MOST_UNITS)
    place = bisect_left(sizes, power, key=lambda units: assurance(pilot, effect, units, sides, tests))
    return sizes[place] if place < len(sizes) else None
