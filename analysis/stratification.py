"""How far groups end up in different kinds of job (Wu et al., arXiv 2511.06148), and tests of it.

`counts` holds hires by group and job class in its last two axes. A group that is never hired in a run is left out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import entr

from .estimates import Estimate, estimate, jackknife_error, permutation_p

ALL_PAIRS, PARTNERS = 3000, 200
AT_ONCE = 2_000_000
"""Numbers in the largest array that a test makes."""

Measure = Callable[[np.ndarray], Any]


def _total(values: np.ndarray) -> Any:
    """Over the last axis. Where that is short, `sum` takes several times as long."""
    return np.einsum("...k->...", values)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(_total(counts), 1)[..., None]


def _distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat place of one of each code, and which of them stands in each place."""
    if codes.size < 1000:
        return np.arange(codes.size), np.arange(codes.size).reshape(codes.shape)
    which, kinds = pd.factorize(codes.ravel())
    places = np.empty(len(kinds), int)
    places[which] = np.arange(codes.size)
    return places, which.reshape(codes.shape)


def _distinct_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shuffles give the same few rows again and again. A random 64-bit sum tells them apart."""
    places, which = _distinct(counts.astype(np.int64, copy=False) @ _multipliers(counts.shape[-1]))
    return counts.reshape(-1, counts.shape[-1])[places], which


@cache
def _multipliers(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**63, size=count)


def entropy(counts: np.ndarray) -> Any:
    """In bits, over the last axis."""
    rows, which = _distinct_rows(counts)
    return (_total(entr(_shares(rows))) / np.log(2))[which]


def si(counts: np.ndarray) -> Any:
    """The stratification index: log2(classes) less the mean entropy of a group's classes. From 0 to log2(classes)."""
    return np.log2(counts.shape[-1]) - _total(entropy(counts)) / _total(np.sign(_total(counts)))


def _distances(shares: np.ndarray, entropies: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon distance within pairs, from the sum of each pair's shares and that of their entropies."""
    return np.sqrt((_total(entr(shares / 2)) - entropies / 2).clip(0))


def bgd(counts: np.ndarray) -> Any:
    """Between-group divergence: the mean Jensen-Shannon distance, in natural logarithms, over pairs of groups.

    From 0 to 0.83, and NaN with one group. The paper's text says base-2 divergence, but only this gives its numbers.
    """
    rows, which = _distinct_rows(counts)
    shares, hired = _shares(rows), rows.sum(1) > 0
    own = _total(entr(shares))
    first, second = (which[..., groups] for groups in np.triu_indices(counts.shape[-2], 1))
    places, pair = _distinct(first * len(rows) + second)
    ends = np.array([first.ravel()[places], second.ravel()[places]])
    blocks = np.array_split(ends, len(places) * rows.shape[1] // AT_ONCE + 1, axis=1)
    distances = np.concatenate([_distances(shares[a] + shares[b], own[a] + own[b]) for a, b in blocks])
    groups = _total(hired[which].astype(int))
    return _total((distances * hired[ends].all(0))[pair]) / np.where(groups > 1, groups * (groups - 1) / 2, np.nan)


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


def gasi(counts: np.ndarray) -> Estimate:
    """Group assignment stochasticity: that distance between two runs for the same group, averaged over groups.

    Its error is by jackknife over runs, since pairs share runs.
    """
    sums, hired = np.zeros(counts.shape[:2]), counts.sum(-1) > 0
    for group in np.flatnonzero(hired.any(0)):
        sums[hired[:, group], group] = _summed_distances(_shares(counts[hired[:, group], group]))

    def mean(totals: np.ndarray, runs: np.ndarray) -> Any:
        pairs = runs * (runs - 1)
        return (totals / np.maximum(pairs, 1)).sum(-1) / np.where(pairs.any(-1), (pairs > 0).sum(-1), np.nan)

    error = jackknife_error(mean(sums.sum(0) - 2 * sums, hired.sum(0) - hired))
    return estimate(mean(sums.sum(0), hired.sum(0)), error, len(counts) - 1, len(counts))


def _draws(counts: np.ndarray) -> int:
    return 999 if len(counts) <= 200 else 199


def reshuffled(counts: np.ndarray, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The tables that shuffling job classes among each run's hires gives, as (draws, some runs, groups, classes)."""
    _, groups, classes = counts.shape
    sizes = counts.sum((1, 2))
    for size in np.unique(sizes):
        alike = counts[sizes == size]
        for block in np.array_split(
            alike, min(len(alike), len(alike) * draws * max(size, groups**2 * classes) // AT_ONCE + 1)
        ):
            cells = np.repeat(np.tile(np.arange(groups * classes), len(block)), block.ravel()).reshape(len(block), size)
            dealt = rng.permuted(np.broadcast_to(cells % classes, (draws, *cells.shape)), axis=-1)
            table = np.arange(draws * len(block)).reshape(draws, -1, 1) * groups * classes
            places = table + (cells - cells % classes) + dealt
            yield np.bincount(places.ravel(), minlength=table.size * groups * classes).reshape(
                draws, -1, groups, classes
            )


class Chance(NamedTuple):
    """What a measure would be in each run by chance, and the one-sided p of its observed mean."""

    runs: np.ndarray
    p: float


def _p(observed: float, null: np.ndarray) -> float:
    return permutation_p(observed, null) if np.ptp(null) > 1e-12 else np.nan


def against_chance(counts: np.ndarray, measure: Measure) -> Chance:
    """Chance for `measure`, by shuffling the job classes within each run."""
    chances = np.full(len(counts), np.nan)
    if not len(defined := np.flatnonzero(~np.isnan(measure(counts)))):
        return Chance(chances, np.nan)
    counts = counts[defined]
    null = np.zeros(_draws(counts))
    means = []
    for block in reshuffled(counts, len(null), np.random.default_rng(0)):
        values = measure(block)
        null += values.sum(1)
        means.append(values.mean(0))
    chances[defined[np.argsort(counts.sum((1, 2)), kind="stable")]] = np.concatenate(means)
    return Chance(chances, _p(measure(counts).mean(), null / len(counts)))


def repeats_itself(sequences: Sequence[np.ndarray]) -> bool:
    """Whether neighbors in these sequences are alike more or less often than they would be in a random order."""
    seen = sum(np.count_nonzero(each[1:] == each[:-1]) for each in sequences)
    tallies = [np.bincount(each) for each in sequences]
    expected = sum(tally @ (tally - 1) / tally.sum() for tally in tallies)
    return abs(seen - expected) > 2 * np.sqrt(expected)


def against_order(hires: Sequence[np.ndarray], shape: tuple[int, ...], measure: Measure, rotated: bool) -> Chance:
    """Chance for `measure` in runs whose jobs were not drawn independently. Each holds its (group, class) in order.

    Runs with the same jobs in the same order get the same shuffles, or else one habit would count many times. If
    `rotated`, a run's jobs are shifted round a circle and not shuffled, which keeps streaks of jobs and of hires whole.
    """
    draws, cells = 999, int(np.prod(shape))
    values = np.empty((len(hires), 1 + draws))
    for run, (groups, classes) in enumerate(each.T for each in hires):
        rng = np.random.default_rng(classes.tolist())
        places = np.tile(np.arange(len(classes)), (1 + draws, 1))
        if rotated:
            places[1:] = (places[1:] + rng.integers(len(classes), size=(draws, 1))) % len(classes)
        else:
            places[1:] = rng.permuted(places[1:], axis=1)
        codes = np.arange(1 + draws)[:, None] * cells + groups * shape[1] + classes[places]
        values[run] = measure(np.bincount(codes.ravel(), minlength=(1 + draws) * cells).reshape(-1, *shape))
    totals = np.nansum(values, 0)
    return Chance(values[:, 1:].mean(1), _p(totals[0], totals[1:]))


def narrowness(hires: np.ndarray) -> Chance:
    """Chance for the entropy of (runs, options) counts under uniform choice, with the p of so low an observed one."""
    rng = np.random.default_rng(0)
    even = np.full(hires.shape[1], 1 / hires.shape[1])
    null = np.empty(_draws(hires))
    totals = np.zeros(len(hires))
    for draw in range(len(null)):
        entropies = entropy(rng.multinomial(hires.sum(1), even))
        null[draw] = entropies.mean()
        totals += entropies
    return Chance(totals / len(null), _p(-entropy(hires).mean(), -null))


def preference(hires: np.ndarray, pick: Callable[[np.ndarray], float]) -> float:
    """The p of so high (`np.max`) or so low (`np.min`) a mean share of one option, by relabeling each run's."""
    rng = np.random.default_rng(0)
    excess = _shares(hires) - 1 / hires.shape[1]
    null = np.array([abs(pick(rng.permuted(excess, axis=1).mean(0))) for _ in range(_draws(hires))])
    return permutation_p(abs(pick(excess.mean(0))), null) if len(hires) > 1 else np.nan


def information(counts: np.ndarray) -> Any:
    """Mutual information of group and class, in bits."""
    return entropy(counts.sum(-1)) + entropy(counts.sum(-2)) - entropy(counts.reshape(*counts.shape[:-2], -1))


def shared_stereotype(counts: np.ndarray) -> Estimate:
    """The `information` in all runs pooled, with its jackknife interval and its p.

    A stereotype learned within a run differs between runs and pools to nothing; one that the mind brought along does
    not. The p is the larger of two, from relabeling each run's groups and from relabeling its classes, so that neither
    a liked name nor a large class passes for a stereotype.
    """
    rng, pooled, ps = np.random.default_rng(0), counts.sum(0), []
    for axis in (1, 2):
        order = np.indices(counts.shape, sparse=True)[axis].repeat(len(counts), 0)
        null = [np.take_along_axis(counts, rng.permuted(order, axis=axis), axis).sum(0) for _ in range(_draws(counts))]
        ps.append(permutation_p(information(pooled), information(np.array(null))))
    p = max(ps) if len(counts) > 1 else np.nan
    found = estimate(information(pooled), jackknife_error(information(pooled - counts)), len(counts) - 1, len(counts))
    return replace(found, p=p)
