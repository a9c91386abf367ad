"""Order parameters of a population, from its pairwise overlap, its trust and its two classes.

Every matrix is N x N. `meets` marks the pairs that can interact; `classes` holds +1 or -1.
"""

from functools import lru_cache

import numpy as np

from .estimates import Undefined, permutation_p

SHUFFLES = 499


def overlap(opinions: np.ndarray) -> np.ndarray:
    """The cosine between every two rows; 0 where a row holds no opinion at all."""
    unit = opinions / np.maximum(np.linalg.norm(opinions, axis=1, keepdims=True), 1e-300)
    return unit @ unit.T


def mutual(trust: np.ndarray, hears: np.ndarray) -> np.ndarray:
    """The mean of the two directions of trust, over those in which the row's agent `hears` the column's."""
    given = trust * hears
    return (given + given.T) / np.maximum(hears + hears.T, 1)


def pair_mean(values: np.ndarray, meets: np.ndarray) -> float:
    return float((values * meets).sum() / meets.sum())


@lru_cache(maxsize=2)
def _shuffles(size: int) -> np.ndarray:
    """The identity, then SHUFFLES permutations."""
    order = np.tile(np.arange(size), (SHUFFLES + 1, 1))
    order[1:] = np.random.default_rng(size).permuted(order[1:], axis=1)
    return order


def dealt(classes: np.ndarray, test: bool = True) -> np.ndarray:
    """The classes in the first row and, for a `test`, the same classes shuffled over the agents in the rest."""
    return classes.astype(float)[_shuffles(len(classes))] if test else classes[None].astype(float)


def class_alignment(values: np.ndarray, meets: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """How far a symmetric pairwise value follows class, from -1 to 1, for each row of `deals`.

    With equal classes in which everyone meets, it is the mean of value x c_i x c_j (Caticha et al.). Otherwise that
    mean would take universal trust for favoritism, so it is half the mean within classes less half the mean between.
    """
    size, count, values = len(meets), meets.sum(), values * meets
    signed, everyone = np.einsum("ki,ki->k", deals @ values, deals), count == size * (size - 1)
    if everyone and deals[0].sum() == 0:
        return signed / count
    surplus = deals[0].sum() ** 2 - size if everyone else np.einsum("ki,ki->k", deals @ meets, deals)
    within, between = (np.where(pairs > 0, pairs, np.nan) for pairs in (count + surplus, count - surplus))
    return ((values.sum() + signed) / within - (values.sum() - signed) / between) / 2


def class_gaps(trust: np.ndarray, hears: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """Half the gap between classes +1 and -1 in the mean trust given, and in that received, for each row of `deals`.

    Each class's mean weighs its two audiences alike, so favoritism in classes of unequal size does not count as a gap.
    """
    plus, sums = (deals + 1) / 2, []
    for matrix in (trust * hears, hears):
        rows, columns, corner = plus @ matrix.sum(1), plus @ matrix.sum(0), np.einsum("ki,ki->k", plus @ matrix, plus)
        sums.append(np.array([corner, rows - corner, columns - corner, matrix.sum() - rows - columns + corner]))
    return np.array([[1, 1, -1, -1], [1, -1, 1, -1]]) @ (sums[0] / np.where(sums[1] > 0, sums[1], np.nan)) / 4


def tested(values: np.ndarray) -> tuple[float, float]:
    """The first of `values`, and its two-sided p among the rest, which come from shuffled classes."""
    if np.isnan(values[0]):
        undefined = Undefined("no pair meets within or between the classes")
        return undefined, undefined
    values = values[~np.isnan(values)]
    distance = np.abs(values - values.mean())
    return float(values[0]), permutation_p(distance[0], distance[1:])


def balance(values: np.ndarray, meets: np.ndarray) -> float:
    """The mean product of a symmetric value round a triangle: 1 for one or two camps, below 0 under frustration."""
    values, triangles = values * meets, (meets @ meets * meets).sum()
    return float((values @ values * values).sum() / triangles) if triangles else Undefined("no triangles")


def ceiling(opinions: np.ndarray, basis: np.ndarray, meets: np.ndarray) -> float:
    """The mean of a_i a_j, where a is the share of an opinion's length within the span of the orthonormal `basis`.

    Opinions move only within the agenda's span, so the overlap that interaction can create stays near or below it.
    """
    share = np.linalg.norm(opinions @ basis.T, axis=1) / np.linalg.norm(opinions, axis=1)
    return pair_mean(np.outer(share, share), meets)
