"""The order parameters of `order.py` for a sparse network of any size, with any number of classes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from .estimates import Estimate, Undefined, jackknife_error, permutation_p
from .order import SHUFFLES

ROWS = 500
"""Multiplied at once, since the square of a network with hubs is dense."""


def balance(values: sparse.csr_array) -> float:
    """The mean of v_ij v_jk v_ki over directed triangles. A stored 0 is a tie."""
    ties = values.copy()
    ties.data[:] = 1

    def cycles(matrix: sparse.csr_array) -> float:
        back = matrix.T.tocsr()
        return sum(
            (matrix[k : k + ROWS] @ matrix).multiply(back[k : k + ROWS]).sum() for k in range(0, back.shape[0], ROWS)
        )

    triangles = cycles(ties)
    return float(cycles(values) / triangles) if triangles else Undefined("no triangles")


def alignment(cells: np.ndarray) -> np.ndarray:
    """Half the mean within classes less half that between, from (..., K, K) means by the classes of both ends.

    Each pair of classes counts with its four means alike, so one that is harsh to all, or despised, adds nothing.
    """
    within = np.diagonal(cells, axis1=-2, axis2=-1)
    gaps = within[..., :, None] + within[..., None, :] - cells - cells.swapaxes(-1, -2)
    one, other = np.triu_indices(cells.shape[-1], 1)
    return _mean(gaps[..., one, other]) / 4


def status(cells: np.ndarray) -> np.ndarray:
    """Half the largest gap between two classes in what they get from the same raters."""
    gaps = _mean(np.moveaxis(cells[..., :, None] - cells[..., None, :], -3, -1))
    one, other = np.triu_indices(cells.shape[-1], 1)
    return np.fmax.reduce(np.abs(gaps[..., one, other]), -1) / 2


def credulity(cells: np.ndarray) -> np.ndarray:
    """Likewise in what they give."""
    return status(cells.swapaxes(-1, -2))


def _mean(values: np.ndarray) -> np.ndarray:
    """Over the last axis, of those that are known."""
    return _shares(np.nansum(values, -1), (~np.isnan(values)).sum(-1))


def _shares(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return sums / np.where(counts > 0, counts, np.nan)


class ByClass:
    """The means of some ties' `values` by the classes of their two ends: as they are, shuffled, and less each node."""

    def __init__(self, values: np.ndarray, one: np.ndarray, other: np.ndarray, classes: np.ndarray) -> None:
        kinds, nodes = classes.max() + 1, len(classes)

        def totals(labels: np.ndarray, ends: np.ndarray | int = 0, size: int = 1) -> np.ndarray:
            places = (ends * kinds + labels[one]) * kinds + labels[other]
            sums = [np.bincount(places, weights, size * kinds**2) for weights in (values, None)]
            return np.reshape(sums, (2, size, kinds, kinds))

        rng = np.random.default_rng(0)
        whole = totals(classes)
        self.observed = _shares(*whole)[0]
        self.shuffled = np.concatenate([_shares(*totals(rng.permutation(classes))) for _ in range(SHUFFLES)])
        self.left_out = _shares(*(whole - totals(classes, one, nodes) - totals(classes, other, nodes)))

    def tested(self, measure: Callable[[np.ndarray], np.ndarray]) -> Estimate:
        """The p comes from shuffling the classes over the nodes, and the error from leaving out each node in turn."""
        observed = float(measure(self.observed))
        null, left_out = (each[~np.isnan(each)] for each in map(measure, (self.shuffled, self.left_out)))
        if np.isnan(observed) or not len(null):
            return Estimate(why="no two classes have ties both within and between them")
        nodes = len(self.left_out)
        found = Estimate(observed, jackknife_error(left_out), nodes - 1, n=nodes)
        if measure is alignment:
            return replace(found, p=permutation_p(abs(observed), np.abs(null)))
        return replace(found, p=permutation_p(observed, null), chance=float(null.mean()))
