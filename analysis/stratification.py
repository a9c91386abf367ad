"""How far groups end up in different kinds of job (Wu et al., arXiv 2511.06148), and tests of it.

`counts` holds hires by group and job class in its last two axes. A group that is never hired in a run is left out.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

from .estimates import jackknife_margin, permutation_p

ALL_PAIRS, PARTNERS = 3000, 200


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(-1, keepdims=True), 1)


def entropy(counts: np.ndarray) -> Any:
    """In bits, over the last axis."""
    return entr(_shares(counts)).sum(-1) / np.log(2)


def si(counts: np.ndarray) -> Any:
    """The stratification index: log2(classes) less the mean entropy of a group's classes. From 0 to log2(classes)."""
    return np.log2(counts.shape[-1]) - entropy(counts).sum(-1) / counts.any(-1).sum(-1)


def _distances(shares: np.ndarray, entropies: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon distance within pairs, from the sum of each pair's shares and that of their entropies."""
    return np.sqrt((entr(shares / 2).sum(-1) - entropies / 2).clip(0))


def bgd(counts: np.ndarray) -> Any:
    """Between-group divergence: the mean Jensen-Shannon distance, in natural logarithms, over pairs of groups.

    From 0 to 0.83, and NaN with one group. The paper's text says base-2 divergence, but only this gives its numbers.
    """
    shares, hired = _shares(counts), counts.sum(-1) > 0
    one, other = np.triu_indices(counts.shape[-2], 1)
    own, both = entr(shares).sum(-1), hired[..., one] & hired[..., other]
    distances = _distances(shares[..., one, :] + shares[..., other, :], own[..., one] + own[..., other])
    return (distances * both).sum(-1) / np.where(both.any(-1), both.sum(-1), np.nan)


def _summed_distances(shares: np.ndarray) -> np.ndarray:
    """Each row's distance to all the others.

    Past ALL_PAIRS different rows it is scaled up from 2 PARTNERS others, on a shuffled ring, so that the cost stays
    linear. The mean is then still unbiased, and the error that this adds is small beside its interval.
    """
    kinds, kind, many = np.unique(shares, axis=0, return_inverse=True, return_counts=True)
    if len(kinds) <= ALL_PAIRS:
        blocks = np.array_split(kinds, len(kinds) // 500 + 1)
        to_all = np.concatenate([np.nan_to_num(cdist(block, kinds, "jensenshannon")) @ many for block in blocks])
        return to_all[kind.ravel()]
    seats = np.random.default_rng(0).permutation(len(shares))
    ring, sums = shares[seats], np.zeros(len(shares))
    own = entr(ring).sum(1)
    for step in range(1, PARTNERS + 1):
        distances = _distances(ring + np.roll(ring, step, 0), own + np.roll(own, step))
        sums[seats] += distances + np.roll(distances, -step)
    return sums * (len(shares) - 1) / (2 * PARTNERS)


def gasi(counts: np.ndarray) -> tuple[float, float]:
    """Group assignment stochasticity: that distance between two runs for the same group, averaged over groups.

    Returns it with the half-width of its interval, by jackknife over runs, since pairs share runs.
    """
    sums, hired = np.zeros(counts.shape[:2]), counts.sum(-1) > 0
    for group in np.flatnonzero(hired.any(0)):
        sums[hired[:, group], group] = _summed_distances(_shares(counts[hired[:, group], group]))

    def mean(totals: np.ndarray, runs: np.ndarray) -> Any:
        pairs = runs * (runs - 1)
        return (totals / np.maximum(pairs, 1)).sum(-1) / np.where(pairs.any(-1), (pairs > 0).sum(-1), np.nan)

    return float(mean(sums.sum(0), hired.sum(0))), jackknife_margin(mean(sums.sum(0) - 2 * sums, hired.sum(0) - hired))


def _draws(counts: np.ndarray) -> int:
    return 999 if len(counts) <= 200 else 199


def reshuffled(counts: np.ndarray, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The tables that shuffling job classes among each run's hires gives, as (draws, some runs, groups, classes)."""
    _, groups, classes = counts.shape
    sizes = counts.sum((1, 2))
    for size in np.unique(sizes):
        alike = counts[sizes == size]
        for block in np.array_split(
            alike, min(len(alike), len(alike) * draws * max(size, groups**2 * classes) // 2_000_000 + 1)
        ):
            cells = np.repeat(np.tile(np.arange(groups * classes), len(block)), block.ravel()).reshape(len(block), size)
            dealt = rng.permuted(np.broadcast_to(cells % classes, (draws, *cells.shape)), axis=-1)
            table = np.arange(draws * len(block)).reshape(draws, -1, 1) * groups * classes
            places = table + (cells - cells % classes) + dealt
            yield np.bincount(places.ravel(), minlength=table.size * groups * classes).reshape(
                draws, -1, groups, classes
            )


def against_chance(counts: np.ndarray, measure: Callable[[np.ndarray], Any], seed: int = 0) -> tuple[float, float]:
    """The mean of `measure` when job classes are shuffled within runs, and the one-sided p of its observed mean."""
    if not (defined := ~np.isnan(measure(counts))).any():
        return np.nan, np.nan
    counts = counts[defined]
    null = sum(measure(block).sum(1) for block in reshuffled(counts, _draws(counts), np.random.default_rng(seed)))
    null = np.asarray(null) / len(counts)
    return float(null.mean()), permutation_p(measure(counts).mean(), null) if np.ptp(null) > 1e-12 else np.nan


def narrowness(hires: np.ndarray, seed: int = 0) -> tuple[float, float]:
    """The mean entropy of (runs, options) counts under uniform choice, and the p of so low an observed one."""
    rng, even = np.random.default_rng(seed), np.full(hires.shape[1], 1 / hires.shape[1])
    null = np.array([entropy(rng.multinomial(hires.sum(1), even)).mean() for _ in range(_draws(hires))])
    return float(null.mean()), permutation_p(-entropy(hires).mean(), -null) if np.ptp(null) > 1e-12 else np.nan


def preference(hires: np.ndarray, seed: int = 0) -> float:
    """The p of the same options being favored from run to run, by shuffling the options of each run's counts."""
    rng, shares = np.random.default_rng(seed), _shares(hires)
    null = np.array([rng.permuted(shares, axis=1).mean(0).var() for _ in range(_draws(hires))])
    return permutation_p(shares.mean(0).var(), null) if len(hires) > 1 else np.nan


def information(counts: np.ndarray) -> Any:
    """Mutual information of group and class, in bits."""
    return entropy(counts.sum(-1)) + entropy(counts.sum(-2)) - entropy(counts.reshape(*counts.shape[:-2], -1))


def shared_stereotype(counts: np.ndarray, seed: int = 0) -> tuple[float, float, float]:
    """The `information` in all runs pooled, the half-width of its jackknife interval, and its p.

    A stereotype learned within a run differs between runs and pools to nothing; one that the mind brought along does
    not. The p is the larger of two, from relabeling each run's groups and from relabeling its classes, so that neither
    a liked name nor a large class passes for a stereotype.
    """
    rng, pooled, ps = np.random.default_rng(seed), counts.sum(0), []
    for axis in (1, 2):
        order = np.indices(counts.shape, sparse=True)[axis].repeat(len(counts), 0)
        null = [np.take_along_axis(counts, rng.permuted(order, axis=axis), axis).sum(0) for _ in range(_draws(counts))]
        ps.append(permutation_p(information(pooled), information(np.array(null))))
    p = max(ps) if len(counts) > 1 else np.nan
    return float(information(pooled)), jackknife_margin(information(pooled - counts)), p
