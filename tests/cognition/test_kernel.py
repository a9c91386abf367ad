import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from intergroup.cognition import kernel
from intergroup.cognition.kernel import twin
from intergroup.sim import OpinionSociety

STATE = ["weights", "covariance", "distrust", "variance"]


def population(seed=0, **parameters):
    return OpinionSociety(rng=seed, **parameters).population


def assert_follows_twin(fast, steps=3):
    slow = deepcopy(fast)
    for _ in range(steps):
        kernel.advance([fast], 1)
        twin.advance([slow], 1)
        assert fast.clock == slow.clock
        for name in STATE:
            np.testing.assert_allclose(getattr(fast, name), getattr(slow, name), atol=1e-10, rtol=0)


@pytest.mark.parametrize("issues", [1, 5, 8, 15, 30, 100])
def test_the_kernel_matches_its_twin_step_for_step(issues):
    assert_follows_twin(population(issues=issues, b=0.6, f_b=0.7))


@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**53),
    agents=st.integers(3, 12),
    issues=st.sampled_from([1, 5, 12, 40]),
    dimensions=st.sampled_from([1, 3, 17, 30]),
    field=st.fixed_dictionaries({term: st.floats(-10, 10) for term in "abcd"}),
    network=st.sampled_from([{}, {"network": "ring", "degree": 2}, {"network": "random", "degree": 2}]),
)
def test_it_matches_for_any_size_field_and_network(seed, field, network, **shape):
    assert_follows_twin(population(seed, minority=1, f_b=0.5, **field, **network, **shape))


@pytest.mark.parametrize("gap", [0, 1e-9, 1e-5])
def test_repeated_and_nearly_repeated_issues_are_exact(gap):
    society = population(agents=8, b=1)
    society.issues[1] = society.issues[0] + gap * society.issues[1]
    assert_follows_twin(society)


def test_a_covariance_set_by_hand_is_honored():
    society = population(agents=8)
    society.covariance += 0.3
    assert_follows_twin(society)


def test_a_society_does_not_depend_on_its_neighbors_in_the_vector():
    crowd = [population(seed, agents=10, b=seed / 10, network="random", degree=1 + seed % 5) for seed in range(19)]
    alone = deepcopy(crowd)
    kernel.advance(crowd, 20)
    for together, single in zip(crowd, alone, strict=True):
        kernel.advance([single], 20)
        assert all(np.array_equal(getattr(together, name), getattr(single, name)) for name in STATE)


def test_every_pair_and_issue_is_equally_likely():
    society = population(agents=6)
    receivers, emitters, issues = kernel.meetings(society.key, 0, 150_000, society.pairs, 5)
    counts = np.unique((receivers * 6 + emitters) * 5 + issues, return_counts=True)[1]
    assert (receivers != emitters).all() and len(counts) == 150
    assert chisquare(counts).pvalue > 0.01


def test_another_process_finds_the_kernels_compiled():
    kernel.advance([population(issues=5), population(issues=100)], 1)
    again = """
from intergroup.cognition.kernel import deferred, lockstep
from intergroup.sim import OpinionSociety
OpinionSociety(issues=5).step(), OpinionSociety(issues=100).step()
print([len(each.stats.cache_hits) for each in (lockstep._kernel(5, 0), deferred._kernel(32))])
"""
    assert subprocess.run([sys.executable, "-c", again], capture_output=True, text=True).stdout == "[1, 1]\n"
