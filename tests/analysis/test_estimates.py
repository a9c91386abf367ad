import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from intergroup.analysis.summaries import corrected, summarize


def test_intervals_and_pooled_tests_match_scipy():
    runs = pd.DataFrame({"condition": [0, 0, 0, 1, 1], "x": [1, 2, 4, 5, 9.0], "x_p": [0.1, 0.2, 0.01, 0.5, 0.9]})
    summary = corrected(summarize(runs, ["x"]))
    assert summary.loc[0, ["ci_low", "ci_high"]].tolist() == pytest.approx(
        stats.ttest_1samp([1, 2, 4], 0).confidence_interval()
    )
    expected = [stats.ttest_1samp([1, 2, 4], 0).pvalue, stats.combine_pvalues([0.5, 0.9]).pvalue]
    assert summary.p.tolist() == pytest.approx(expected) and summary.p_adjusted[0] == pytest.approx(2 * summary.p[0])


def test_what_is_undefined_is_blank_with_its_reason():
    runs = pd.DataFrame(
        {"condition": [0, 1, 1, 2], "x": [1, 3, 3, np.nan], "undefined": [*[None] * 3, "w, x: no edges"]}
    )
    summary = summarize(runs, ["x"])
    assert summary.ci_low.isna().all() and summary.p.isna().all()
    assert summary.note.tolist() == ["no interval: one run", "no interval: no variance", "undefined: no edges"]


@given(st.lists(st.floats(1e-300, 1), min_size=1, max_size=30))
def test_conditions_are_corrected_as_scipy_corrects_them(ps):
    summary = corrected(pd.DataFrame({"measure": "si", "p": ps}))
    np.testing.assert_allclose(summary.p_adjusted, stats.false_discovery_control(ps))
