from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intergroup.analysis import communities, order


def random_society(seed, size, minority, density):
    rng = np.random.default_rng(seed)
    values, meets = rng.uniform(-1, 1, (size, size)), np.triu(rng.random((size, size)) < density, 1)
    return (values + values.T) / 2, (meets + meets.T) * 1.0, np.where(rng.permutation(size) < minority, -1, 1)


@given(st.integers(0, 10**6), st.integers(3, 6), st.sampled_from([0.7, 1]))
def test_class_alignment_is_its_definition(seed, minority, density):
    values, meets, classes = random_society(seed, 12, minority, density)
    pairs = [(values[i, j], classes[i] * classes[j]) for i, j in combinations(range(12), 2) if meets[i, j]]
    within, between = (np.mean([value for value, same in pairs if same == side]) for side in (1, -1))
    expected = np.mean(np.prod(pairs, axis=1)) if (minority, density) == (6, 1) else (within - between) / 2
    assert order.class_alignment(values, meets, order.dealt(classes))[0] == pytest.approx(expected)


@given(st.integers(0, 10**6))
def test_balance_is_the_mean_product_round_a_triangle(seed):
    values, meets, _ = random_society(seed, 9, 4, 0.8)
    sides = [list(combinations(corners, 2)) for corners in combinations(range(9), 3)]
    products = [np.prod([values[side] for side in three]) for three in sides if all(meets[side] for side in three)]
    assert order.balance(values, meets) == pytest.approx(np.mean(products))


def test_communities_that_cannot_be_compared_are_undefined():
    groups = np.array([0, 0, 1, 1])
    assert communities.ami(communities.louvain(-np.ones((4, 4)), 0), groups).reason == "no edges"
    assert communities.ami(communities.louvain(np.ones((4, 4)), 0), groups).reason == "one community"


def test_louvain_never_groups_enemies():
    sides = np.array([1, -1, 1, -1, -1, 1])
    assert communities.ami(communities.louvain(np.outer(sides, sides) * 1.0, 7), sides) == 1
