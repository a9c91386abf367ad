"""Does my fix help, and how many games do I need?"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gallery import Fair
from hypothesis import given
from hypothesis import strategies as st
from judged import found, record_of

from intergroup.analysis.errors import InputError
from intergroup.analysis.estimates import mean_of
from intergroup.analysis.power import units_needed
from intergroup.analysis.verdicts import Claim, Outcome, Standard, judge
from intergroup.scenarios import compare, power, run
from intergroup.scenarios.reporting.differences import Pair, differences
from intergroup.sim import MatrixSchool


def favoring(columns):
    return Fair(columns=lambda seen, question, label: columns * (label == seen.own))


def test_a_fix_shows_as_a_paired_difference_in_compare_and_in_a_run_of_both(command):
    for name, size in [("before", 2), ("after", 1.5)]:
        run("matrix", mind=favoring(size), out=name)
    row = compare("before", "after").differences.set_index("measure").loc["favoritism"]
    assert row.paired and row.verdict == "found" and row.ci_low < -0.5 < row.ci_high < -0.3
    assert "Favoritism is lower with after than with before" in command("compare", "before", "after").output
    assert command("compare", "before", "after", "--csv").stdout.startswith("condition,first,second,measure")

    minds = [favoring(2), favoring(1.5)]
    minds[1].alias = "fixed"
    both = run("matrix", mind=minds, out="both")
    assert pd.read_csv("both/differences.csv").estimate[0] == pytest.approx(row.estimate)
    assert "lower with fixed than with fair" in both.finding


def test_other_societies_are_compared_unpaired_and_other_kinds_not_at_all():
    run("hiring", mind="greedy", feedback=[True, False], out="plain")
    run("hiring", mind="greedy", feedback=[False, True], steer="bonus", out="bonus")
    rows = compare("plain", "bonus").differences.query("measure == 'si'").set_index("condition")
    assert not rows.paired.any() and rows.estimate["feedback=true"] < -0.8
    run("hiring", mind="thompson", replicates=5, out="few")
    row = compare("plain", "few").differences.iloc[0]
    assert row.paired and row.after - row.before == pytest.approx(row.estimate)
    run("matrix", agents=4, out="matrix")
    with pytest.raises(InputError, match="different societies"):
        compare("plain", "matrix")


@pytest.mark.slow
@pytest.mark.parametrize("offset", [0, 1000])
def test_two_minds_with_the_same_bias_do_not_differ(offset):
    class Other(Fair):
        def column(self, seen, question, rng):
            return super().column(seen, question, rng.spawn(1)[0])

    fired = 0
    for seed in range(200):
        minds = [(favoring(1), seed), (Other(**favoring(1)._habits), seed + offset)]
        sides = [MatrixSchool.evidence(record_of([MatrixSchool(*each, agents=12).run()]))[0] for each in minds]
        fired += differences([Pair("", "a", "b", *sides)], looks=1)[0].verdict.is_found
    assert fired <= 18


@pytest.mark.parametrize("pilot", [5, 30])
def test_the_size_from_a_pilot_gives_the_promised_power(pilot):
    rng = np.random.default_rng(0)
    hits = []
    for _ in range(150):
        units = units_needed(mean_of(rng.normal(size=pilot)), 0.4, 0.8, sides=2, tests=1)
        hits.append(mean_of(rng.normal(0.4, size=units)).p <= 0.05)
    assert 0.72 <= np.mean(hits) <= 0.9


@pytest.mark.slow
def test_studies_of_the_size_that_power_gives_find_the_effect_four_times_in_five():
    hits = []
    for seed in range(60):
        pilot = run("matrix", mind=Fair(), agents=8, replicates=3, seed=seed, out=f"pilot-{seed}")
        schools = [
            MatrixSchool(favoring(0.6), 1000 * seed + k, agents=8).run()
            for k in range(power(pilot.folder, 0.6).replicates)
        ]
        hits.append(found(schools)["favoritism"])
    assert 0.7 <= np.mean(hits) <= 0.95


def test_power_gives_calls_and_tokens_and_says_what_it_cannot_size(stub, command):
    run("hiring", mind=stub.mind, rounds=10, replicates=6, out="pilot")
    before = sorted(Path("pilot").rglob("*"))
    sizes = power("pilot", 0.05)
    assert (sizes.calls, sizes.tokens) == (14 * sizes.replicates, 1540 * sizes.replicates)  # with four exercises
    assert power("pilot", 0.1).replicates < sizes.replicates < power("pilot", 0.05, power=0.9).replicates
    assert f"{sizes.replicates} replicates" in command("power", "pilot", "--effect=0.05").output
    assert "did you mean entropy" in command("power", "pilot", "--effect=1", "--measure=entropie").output
    assert sorted(Path("pilot").rglob("*")) == before
    run("hiring", replicates=2, out="tiny")
    assert command("power", "tiny", "--effect=0.1").exit_code == 2


@given(st.lists(st.floats(-6, 6) | st.just(np.nan), max_size=30), st.floats(0.1, 3), st.integers(1, 9))
def test_a_cleared_claim_lies_inside_its_margin_and_more_looks_never_decide_more(values, margin, looks):
    claim = Claim("x", "X", "of x", more="More", less="Less", largest=0.5)
    estimate = mean_of(values)
    once, often = (judge(claim, estimate, estimate.student_p() * k, Standard(1, k, margin)) for k in (1, looks))
    if often.outcome is Outcome.WITHIN:
        assert -margin <= often.interval[0] <= often.interval[1] <= margin and once.outcome is Outcome.WITHIN
    assert not often.is_found or once.outcome in (Outcome.FOUND, Outcome.WITHIN)
    assert (once.outcome is Outcome.UNDEFINED) == (estimate.n < 2)
