"""The order parameters of `order.py` for a sparse network of any size, with any number of classes."""

import numpy as np
from scipy import sparse

from .estimates import Estimate, Undefined, jackknife_error, permutation_p
from .order import SHUFFLES

NO_CLASSES = "no classes were given"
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


def alignment(values: np.ndarray, one: np.ndarray, other: np.ndarray, classes: np.ndarray | None) -> Estimate:
    """Half the mean over pairs within a class less half that between classes, where `one` and `other` are the pairs.

    The p comes from shuffling the classes over the nodes, and the error from leaving out each node in turn.
    """
    is_known = ~np.isnan(values)
    values, one, other = values[is_known], one[is_known], other[is_known]
    if classes is None or not len(values):
        return Estimate(why=NO_CLASSES if classes is None else "no column agreement")
    total = values.sum()

    def gap(within: np.ndarray, pairs: np.ndarray, whole: np.ndarray | float, count: np.ndarray | int) -> np.ndarray:
        with np.errstate(all="ignore"):
            return (
                np.where((pairs > 0) & (pairs < count), within / pairs - (whole - within) / (count - pairs), np.nan) / 2
            )

    def dealt(labels: np.ndarray) -> float:
        is_same = labels[one] == labels[other]
        return float(gap(values @ is_same, is_same.sum(), total, len(values)))

    if np.isnan(observed := dealt(classes)):
        return Estimate(why="no pair is tied within or between the classes")
    rng = np.random.default_rng(0)
    null = np.array([dealt(rng.permutation(classes)) for _ in range(SHUFFLES)])
    null = null[~np.isnan(null)]
    is_same = classes[one] == classes[other]
    terms = values * is_same, is_same * 1.0, values, np.ones(len(values))
    left_out = gap(*(term.sum() - sum(np.bincount(end, term, len(classes)) for end in (one, other)) for term in terms))
    p = permutation_p(abs(observed - null.mean()), np.abs(null - null.mean()))
    return Estimate(observed, jackknife_error(left_out[~np.isnan(left_out)]), len(classes) - 1, p, len(classes))
