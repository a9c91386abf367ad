"""Whether agreement in a network follows a grouping, for the true grouping and for many shuffled ones at once.

`deals` holds a grouping in each row, as integer codes: the true one first, then shuffles of it.
"""

import numpy as np
from scipy.special import entr

from .estimates import permutation_p

SHUFFLES = 499


def dealt(groups: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`groups`, and shuffles of it within each of the `strata`."""
    deals = np.tile(groups, (SHUFFLES + 1, 1))
    for stratum in np.unique(strata):
        deals[1:, strata == stratum] = rng.permuted(deals[1:, strata == stratum], axis=1)
    return deals


def within_and_between(weights: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean weight of pairs within groups and between them. A NaN weight is no weight, and not a weight of 0."""
    senders, recipients = np.nonzero(~np.isnan(weights))
    same, values = deals[:, senders] == deals[:, recipients], weights[senders, recipients]
    within, between = (pairs @ values / np.where(pairs.any(1), pairs.sum(1), np.nan) for pairs in (same, ~same))
    return within, between


def ami(communities: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """scikit-learn's adjusted mutual information for every deal. Shuffles keep the margins, and so its expectation."""
    from sklearn.metrics.cluster import expected_mutual_information

    shape, size = (deals.max() + 1, communities.max() + 1), len(communities)
    cells = np.arange(len(deals))[:, None] * np.prod(shape) + deals * shape[1] + communities
    tables = np.bincount(cells.ravel(), minlength=len(deals) * np.prod(shape)).reshape(-1, *shape)
    margins = entr(tables[0].sum(0) / size).sum() + entr(tables[0].sum(1) / size).sum()
    expected = expected_mutual_information(tables[0], size)
    return (margins - entr(tables / size).sum((1, 2)) - expected) / max(margins / 2 - expected, 1e-15)


def pooled(draws: np.ndarray) -> tuple[float, float]:
    """From (runs, deals) values: their mean under the shuffles, and the one-sided p of the true deal over all runs."""
    draws = draws[~np.isnan(draws).all(1)]
    if not len(draws) or np.isnan(draws[:, 0]).all():
        return np.nan, np.nan
    totals = np.nansum(draws, 0)
    p = permutation_p(totals[0], totals[1:]) if np.ptp(totals) > 1e-9 else np.nan
    return float(np.nanmean(draws[:, 1:])), p
