from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy, t

from intergroup.analysis import stratification

games = st.integers(0, 10**6).map(
    lambda seed: np.random.default_rng(seed).poisson(0.7, (6, 4, 3)) + np.eye(4, 3, dtype=int)
)


@given(games)
def test_si_and_bgd_are_their_definitions(counts):
    hired = [row for row in counts[0] if row.any()]
    assert stratification.si(counts)[0] == pytest.approx(np.log2(3) - np.mean([entropy(row, base=2) for row in hired]))
    distances = np.nan_to_num([jensenshannon(*pair) for pair in combinations(hired, 2)])
    assert stratification.bgd(counts)[0] == pytest.approx(distances.mean(), abs=1e-7)


@given(games)
def test_gasi_and_its_jackknife_are_their_definitions(counts):
    def slow(runs):
        pairs = [list(combinations([row for row in runs[:, group] if row.any()], 2)) for group in range(4)]
        return np.mean([np.nan_to_num([jensenshannon(*pair) for pair in each]).mean() for each in pairs if each])

    left_out = [slow(np.delete(counts, run, 0)) for run in range(6)]
    found = stratification.gasi(counts)
    assert (found.value, found.reach()) == pytest.approx(
        (slow(counts), t.ppf(0.975, 5) * np.sqrt(5 * np.var(left_out))), abs=1e-6
    )


@given(games)
def test_a_shuffle_keeps_each_runs_totals(counts):
    shuffled = np.concatenate(list(stratification.reshuffled(counts, 3, np.random.default_rng(0))), axis=1)
    ordered = counts[np.argsort(counts.sum((1, 2)), kind="stable")]
    assert (shuffled.sum(-1) == ordered.sum(-1)).all() and (shuffled.sum(-2) == ordered.sum(-2)).all()


def test_gasi_from_some_pairs_is_gasi_from_all_to_well_within_its_interval(monkeypatch):
    counts = np.random.default_rng(0).poisson(6, (1200, 3, 4))
    whole = stratification.gasi(counts)
    monkeypatch.setattr(stratification, "ALL_PAIRS", 500)
    sampled = stratification.gasi(counts)
    assert 0 < abs(sampled.value - whole.value) < 0.1 * whole.reach()
    assert sampled.error == pytest.approx(whole.error, rel=0.03)
