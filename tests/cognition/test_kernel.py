import os
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from intergroup.cognition import kernel
from intergroup.cognition.kernel import twin
from intergroup.sim import OpinionSociety

STATE = ["weights", "covariance", "distrust", "variance"]
LEVERS = {"forgetting": 0.1, "calibration": 0.2, "turnover": 0.1, "routing": 0.3, "blind": 0.3}


def population(seed=0, precision="double", **parameters):
    return OpinionSociety(rng=seed, precision=precision, **parameters).population


def assert_follows_twin(fast, steps=3, atol=1e-10):
    slow = deepcopy(fast)
    for _ in range(steps):
        kernel.advance([fast], 1)
        twin.step(slow)
        assert fast.steps == slow.steps
        for name in STATE:
            np.testing.assert_allclose(getattr(deepcopy(fast), name), getattr(slow, name), atol=atol, rtol=0)


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.mark.parametrize("levers", [{}, LEVERS])
@pytest.mark.parametrize("issues", [5, 20, 100, *slow(1, 9, 16, 30)])
def test_the_kernel_matches_its_twin_step_for_step(issues, levers):
    assert_follows_twin(population(agents=14, issues=issues, b=0.6, f_b=0.7, **levers))


@pytest.mark.parametrize("issues", [5, 100])
def test_single_precision_follows_it_to_its_own_rounding(issues):
    assert_follows_twin(population(precision="single", agents=14, issues=issues, b=0.6, **LEVERS), atol=1e-4)


@pytest.mark.slow
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**53),
    agents=st.integers(3, 12),
    issues=st.sampled_from([1, 5, 16, 40]),
    dimensions=st.sampled_from([1, 3, 17, 30]),
    field=st.fixed_dictionaries({term: st.floats(-10, 10) for term in "abcd"}),
    levers=st.fixed_dictionaries({}, optional={name: st.floats(0.01, 1) for name in LEVERS}),
    network=st.sampled_from([{}, {"network": "ring", "degree": 2}, {"network": "random", "degree": 2}]),
)
def test_it_matches_for_any_size_field_lever_and_network(seed, field, levers, network, **shape):
    assert_follows_twin(population(seed, minority=1, f_b=0.5, **field, **levers, **network, **shape))


@pytest.mark.parametrize("gap", [0, 1e-9, 1e-5])
def test_repeated_and_nearly_repeated_issues_are_exact(gap):
    society = population(agents=8, b=1)
    society.issues[1] = society.issues[0] + gap * society.issues[1]
    assert_follows_twin(society)


def test_a_covariance_or_an_agenda_set_by_hand_is_honored():
    society = population(agents=8)
    society.covariance += 0.3
    assert_follows_twin(society)

    society = population(agents=8)
    kernel.advance([society], 2)
    society.issues[0] = np.eye(30)[0]
    assert_follows_twin(society)


def test_a_society_does_not_depend_on_its_neighbors_in_the_vector():
    levers = [{}, {"forgetting": 0.1}, {"calibration": 0.3}, {"turnover": 0.05}]
    shape = {"precision": "single", "agents": 10, "schedule_seed": 1}
    crowd = [population(seed, b=seed / 10, **levers[seed % 4], **shape) for seed in range(19)]
    alone = deepcopy(crowd)
    kernel.advance(crowd, 20)
    for together, single in zip(crowd, alone, strict=True):
        kernel.advance([single], 20)
        assert all(np.array_equal(getattr(together, name), getattr(single, name)) for name in STATE)


@pytest.mark.parametrize("issues", [5, 20, 100])
def test_single_steps_give_what_one_stretch_gives(issues):
    whole = population(precision="single", agents=40, issues=issues, b=0.4, **LEVERS)
    stepped = deepcopy(whole)
    kernel.advance([whole], whole.season + 5)
    for _ in range(whole.steps):
        kernel.advance([stepped], 1)
    for name in STATE:
        np.testing.assert_allclose(getattr(stepped, name), getattr(whole, name), atol=1e-10, rtol=0)


def test_every_pair_and_issue_is_equally_likely():
    drawn = population(agents=6).schedule.meetings(0, 150_000, 5)
    counts = np.unique((drawn.receivers * 6 + drawn.emitters) * 5 + drawn.issues, return_counts=True)[1]
    assert (drawn.receivers != drawn.emitters).all() and len(counts) == 150
    assert chisquare(counts).pvalue > 0.01
    assert chisquare(np.bincount(drawn.lots // 2**13 * 5 + drawn.issues)).pvalue > 0.01


def test_pairs_meet_in_proportion_to_their_weights():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([(0, 1, 1), (1, 2, 0.01), (2, 3, -3), (3, 0, 6), (0, 2, 0)])
    emitters = population(graph=graph).schedule.meetings(0, 100_100, 5).emitters
    assert chisquare(np.bincount(emitters), [10_000, 100, 30_000, 60_000]).pvalue > 0.01


HITS = """
import numpy as np
from intergroup.cognition.kernel import by_issue, steps
from intergroup.sim import OpinionSociety
OpinionSociety().step()
print(len(steps.kernel(by_issue.ByIssue(5, 1), np.dtype("single"), 0).stats.cache_hits))
"""


def test_another_process_finds_the_kernel_compiled():
    kernel.advance([population(precision="single")], 1)
    assert subprocess.run([sys.executable, "-c", HITS], capture_output=True, text=True).stdout == "1\n"


@pytest.mark.slow
def test_without_any_place_for_a_cache_it_just_compiles():
    for layer in ("analysis", "cognition", "sim"):
        source = Path(kernel.__file__).parents[2] / layer
        shutil.copytree(source, Path("intergroup", layer), ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in ("intergroup/cognition/kernel/__pycache__", "home"):  # files, so that not even root can write there
        Path(blocked).touch()
    env = os.environ | {"HOME": "home", "XDG_CACHE_HOME": "home/cache", "NUMBA_CACHE_DIR": ""}
    ended = subprocess.run([sys.executable, "-c", HITS], capture_output=True, text=True, env=env)
    assert ended.stdout == "0\n", ended.stderr
