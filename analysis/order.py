"""Order parameters of a population, from its pairwise overlap, its trust and its two classes.

Every matrix is N x N. `meets` marks the pairs that can interact; `classes` holds +1 or -1.
"""

import math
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
    return classes.astype(float).take(_shuffles(len(classes))) if test else classes[None].astype(float)


def _signed(values: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """The sum of value x c_i x c_j, for each row of `deals`."""
    return np.einsum("ki,ki->k", deals @ values, deals)


def _is_even(meets: np.ndarray, deals: np.ndarray) -> bool:
    """Whether the classes are equal and everyone meets, as in the paper."""
    return meets.sum() == len(meets) * (len(meets) - 1) and deals[0].sum() == 0


def class_alignment(values: np.ndarray, meets: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """How far a symmetric pairwise value follows class, from -1 to 1, for each row of `deals`.

    With equal classes in which everyone meets, it is the mean of value x c_i x c_j (Caticha et al.). Otherwise that
    mean would take universal trust for favoritism, so it is half the mean within classes less half the mean between.
    """
    count, values = meets.sum(), values * meets
    signed = _signed(values, deals)
    if _is_even(meets, deals):
        return signed / count
    surplus = _signed(meets, deals)
    within, between = (np.where(pairs > 0, pairs, np.nan) for pairs in (count + surplus, count - surplus))
    return ((values.sum() + signed) / within - (values.sum() - signed) / between) / 2


def class_gaps(trust: np.ndarray, hears: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """Half the gap between classes +1 and -1 in the mean trust given, and in that received, for each row of `deals`.

    Each class's mean weighs its two audiences alike, so favoritism in classes of unequal size does not count as a gap.
    """
    trust, half = trust * hears, len(hears) // 2
    if _is_even(hears, deals) and half > 1:  # trust within the two classes then counts only by its difference
        given, received = trust.sum(1), trust.sum(0)
        within, between = (given + received) / (2 * half * (half - 1)), (given - received) / (2 * half * half)
        return np.array([within + between, within - between]) @ deals.T / 4
    plus, sums = (deals + 1) / 2, []
    for matrix in (trust, hears):
        rows, columns, corner = plus @ matrix.sum(1), plus @ matrix.sum(0), _signed(matrix, plus)
        sums.append(np.array([corner, rows - corner, columns - corner, matrix.sum() - rows - columns + corner]))
    return np.array([[1, 1, -1, -1], [1, -1, 1, -1]]) @ (sums[0] / np.where(sums[1] > 0, sums[1], np.nan)) / 4


def tested(values: np.ndarray) -> tuple[float, float]:
    """The first of `values`, and its two-sided p among the rest, which come from shuffled classes."""
    if math.isnan(values[0]):
        undefined = Undefined("no pair meets within or between the classes")
        return undefined, undefined
    values = values[~np.isnan(values)]
    distance = np.abs(values - values.sum() / len(values))
    return float(values[0]), permutation_p(distance[0], distance[1:])


def balance(values: np.ndarray, meets: np.ndarray) -> float:
    """The mean of v_ij v_jk v_ki over directed triangles: 1 for one or two camps, below 0 under frustration."""
    values, triangles = values * meets, (meets @ meets * meets.T).sum()
    return float((values @ values * values.T).sum() / triangles) if triangles else Undefined("no triangles")


def ceiling(opinions: np.ndarray, basis: np.ndarray, meets: np.ndarray) -> float:
    """The mean of a_i a_j, where a is the share of an opinion's length within the span of the orthonormal `basis`.

    Opinions move only within the agenda's span, so the overlap that interaction can create stays near or below it.
    """
    share = np.linalg.norm(opinions @ basis.T, axis=1) / np.linalg.norm(opinions, axis=1)
    return pair_mean(np.outer(share, share), meets)
