"""Estimates over independent units whose p comes from re-randomizing, so that it exists even without variance."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import comb

from .estimates import TINY, Estimate, difference, mean_of, permutation_p

DRAWS = 1999


def _null(values: np.ndarray, draw: Callable[[np.random.Generator, tuple[int, int]], np.ndarray]) -> np.ndarray:
    """The sizes of DRAWS weighted sums of `values`, with the weights drawn a few million at a time."""
    rng, rows = np.random.default_rng(0), max(1, 2_000_000 // len(values))
    blocks = (draw(rng, (min(rows, DRAWS - start), len(values))) @ values for start in range(0, DRAWS, rows))
    return np.abs(np.concatenate(list(blocks)))


def sign_flipped(values: ArrayLike) -> Estimate:
    """The mean of `values` with its t interval, and the two-sided p from flipping their signs at random."""
    found = mean_of(values)
    found = replace(found, least_p=2.0 ** (1 - found.n))
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if len(known) < 2 or not np.abs(known).max() > TINY:
        return found
    null = _null(known, lambda rng, shape: rng.choice([-1.0, 1.0], shape))
    return replace(found, p=permutation_p(abs(found.value), null / len(known)))


def _rarest_deal(is_first: np.ndarray) -> float:
    """The chance of the most uneven deal. Where the sides are of one size, its mirror image is as uneven."""
    first = int(is_first.sum())
    return (2 if 2 * first == len(is_first) else 1) / float(comb(len(is_first), first))


def half_gap(values: pd.Series, side: ArrayLike) -> Estimate:
    """Half the mean where `side` is true less half the mean where it is not, with Welch's interval.

    The two-sided p comes from dealing the sides anew.
    """
    is_first = np.asarray(side, bool)[values.notna()]
    known = values.dropna().to_numpy(float)
    found = difference(known[is_first] / 2, known[~is_first] / 2)
    if is_first.all() or not is_first.any():
        return found
    weights = np.where(is_first, 1 / is_first.sum(), -1 / (~is_first).sum())
    middle = (known[is_first].mean() + known[~is_first].mean()) / 2
    found = replace(found, units=(values.dropna() - middle) * np.sign(weights), least_p=_rarest_deal(is_first))
    if not np.ptp(known) > TINY:
        return found
    null = _null(known, lambda rng, shape: rng.permuted(np.broadcast_to(weights, shape), axis=1))
    return replace(found, p=permutation_p(abs(weights @ known), null))


def apart_from_names(favoritism: pd.Series, first_label: ArrayLike) -> Estimate:
    """The mean of each agent's in-group `favoritism`, with the two labels weighed alike.

    A liking for one name is favoritism in those who bear it and the opposite in the rest, and so cancels. If all bear
    one label, the two cannot be told apart and this is the plain mean.
    """
    is_first = np.asarray(first_label, bool)
    if len(set(is_first[favoritism.notna()])) < 2:
        return sign_flipped(favoritism)
    return half_gap(favoritism.where(is_first, -favoritism), is_first)


def holm(ps: ArrayLike) -> np.ndarray:
    """Holm's adjustment. An undefined p stays so."""
    ps = np.asarray(ps, float)
    order, adjusted = np.argsort(ps), np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(ps[order] * (np.isfinite(ps).sum() - np.arange(len(ps))))
    return adjusted.clip(max=1)
