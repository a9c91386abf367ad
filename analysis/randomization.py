"""Estimates over independent units whose p comes from re-randomizing, so that it exists even without variance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .estimates import difference, mean_of, permutation_p

DRAWS = 1999


def _null(values: np.ndarray, draw: Callable[[np.random.Generator, tuple[int, int]], np.ndarray]) -> np.ndarray:
    """The sizes of DRAWS weighted sums of `values`, with the weights drawn a few million at a time."""
    rng, rows = np.random.default_rng(0), max(1, 2_000_000 // len(values))
    blocks = (draw(rng, (min(rows, DRAWS - start), len(values))) @ values for start in range(0, DRAWS, rows))
    return np.abs(np.concatenate(list(blocks)))


def sign_flipped(values: Any) -> dict[str, Any]:
    """The mean of `values` with its t interval, and the two-sided p from flipping their signs at random."""
    values = np.asarray(values, float)
    values = values[~np.isnan(values)]
    if len(values) < 2 or not np.abs(values).max() > 1e-12:
        return mean_of(values)
    null = _null(values, lambda rng, shape: rng.choice([-1.0, 1.0], shape))
    return mean_of(values) | {"p": permutation_p(abs(values.mean()), null / len(values))}


def half_gap(values: Any, side: Any) -> dict[str, Any]:
    """Half the mean where `side` is true less half the mean where it is not, with Welch's interval.

    The two-sided p comes from dealing the sides anew.
    """
    values, side = np.asarray(values, float), np.asarray(side, bool)
    side, values = side[~np.isnan(values)], values[~np.isnan(values)]
    row = difference(values[side] / 2, values[~side] / 2)
    if side.all() or not side.any() or not np.ptp(values) > 1e-12:
        return row
    weights = np.where(side, 1 / side.sum(), -1 / (~side).sum())
    null = _null(values, lambda rng, shape: rng.permuted(np.broadcast_to(weights, shape), axis=1))
    return row | {"p": permutation_p(abs(weights @ values), null)}


def apart_from_names(favoritism: Any, first_label: Any) -> dict[str, Any]:
    """The mean of each agent's in-group `favoritism`, with the two labels weighed alike.

    A liking for one name is favoritism in those who bear it and the opposite in the rest, and so cancels. If all bear
    one label, the two cannot be told apart and this is the plain mean.
    """
    favoritism, first_label = np.asarray(favoritism, float), np.asarray(first_label, bool)
    if len(set(first_label[~np.isnan(favoritism)])) < 2:
        return sign_flipped(favoritism)
    return half_gap(np.where(first_label, favoritism, -favoritism), first_label)


def holm(ps: Any) -> np.ndarray:
    """Holm's adjustment. An undefined p stays so."""
    ps = np.asarray(ps, float)
    order, adjusted = np.argsort(ps), np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(ps[order] * (np.isfinite(ps).sum() - np.arange(len(ps))))
    return adjusted.clip(max=1)
