"""A test that no result could have passed gives no null."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intergroup.analysis.randomization import half_gap, sign_flipped
from intergroup.scenarios import run


@given(st.integers(2, 6), st.integers(2, 6))
def test_the_most_extreme_data_give_the_least_p(first, second):
    values = pd.Series(np.arange(first + second) / 1000 + np.repeat([2, 1], [first, second]))
    for found in (sign_flipped(values), half_gap(values, values > 1.5)):
        noise = 4 * np.sqrt(found.least_p / 2000) + 1 / 2000
        assert found.p == pytest.approx(found.least_p, abs=noise)


@pytest.mark.parametrize(
    ("society", "settings"), [("matrix", {"agents": 8}), ("budget", {"agents": 4, "minority": 2, "replicates": 1})]
)
def test_a_strong_prejudice_in_too_few_agents_is_not_called_no_evidence(society, settings):
    results = run(society, b=3, **settings)
    assert "too few to test" in results.finding and "No evidence" not in results.finding


def test_twelve_students_are_enough_for_a_finding_or_a_null():
    innocent, guilty, _ = run("matrix", b=[0, 3], agents=12).finding.splitlines()
    assert "No evidence of favoritism" in innocent and "favor their own group" in guilty
