"""What the differences between independent runs say of a transition."""

from collections.abc import Callable

import numpy as np

from .estimates import Estimate, Why, estimate, jackknife_error, proportion


def _of_moments(order: np.ndarray, formula: Callable[[np.ndarray], np.ndarray]) -> Estimate:
    """A function of the means of m, m^2 and m^4, with the jackknife's interval."""
    runs = len(order)
    if runs < 3 or not np.ptp(order):
        return Estimate(n=runs, why=Why.FEW_UNITS if runs < 3 else Why.NO_VARIANCE)
    powers = order ** np.array([[1], [2], [4]])
    left_out = formula((powers.sum(1, keepdims=True) - powers) / (runs - 1))
    return estimate(float(formula(powers.mean(1))), jackknife_error(left_out), runs - 1, runs)


def susceptibility(order: np.ndarray, size: int) -> Estimate:
    """N (<m^2> - <m>^2) over runs, for an `order` parameter m in a system of `size` N. It peaks at a transition."""
    return _of_moments(order, lambda means: size * (means[1] - means[0] ** 2))


def binder(order: np.ndarray) -> Estimate:
    """1 - <m^4> / (3 <m^2>^2) (Binder 1981): 0 for Gaussian noise about 0, and 2/3 where all runs are alike."""
    return _of_moments(order, lambda means: 1 - means[2] / (3 * np.maximum(means[1] ** 2, 1e-300)))


def foresight(signs: np.ndarray, outcomes: np.ndarray) -> Estimate:
    """How often a run with the outcome has a higher sign than one without: the area under the ROC curve.

    One half is chance. The interval is DeLong's, and at least as wide as that of a perfect record in the smaller group.
    """
    yes, no = np.sort(signs[outcomes]), np.sort(signs[~outcomes])
    wins = (no.searchsorted(yes, "left") + no.searchsorted(yes, "right")) / (2 * len(no))
    losses = (yes.searchsorted(no, "left") + yes.searchsorted(no, "right")) / (2 * len(yes))
    fewer = min(len(yes), len(no))
    error = np.sqrt(wins.var(ddof=1) / len(yes) + losses.var(ddof=1) / len(no))
    low, high = estimate(wins.mean(), max(error, 1e-9), fewer - 1, len(signs)).interval
    perfect = proportion(np.ones(fewer)).interval[0]
    return Estimate(float(wins.mean()), n=len(signs), chance=0.5, ends=(max(0, min(low, perfect)), min(1, high)))
