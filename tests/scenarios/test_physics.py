"""The parts that an opinion report gains from a study's shape, and `boundary`, on small societies."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from intergroup.analysis.errors import InputError
from intergroup.scenarios import boundary, reopen, report, run

SMALL = {"agents": 16, "steps": 40, "camps": False}


def test_a_boundary_is_found_resumed_refined_and_reopened():
    found = boundary(b="0:1", precision=0.05, out="whole", **SMALL)
    (row,) = found.tables["boundaries"].itertuples()
    assert 0.15 < row.boundary < 0.35 and row.boundary_high - row.boundary_low <= 0.1 and "III begins" in found.finding
    assert found.runs.replicate.is_unique

    shutil.copytree("whole", "cut")
    for part in sorted(Path("cut/parts").iterdir())[2:]:
        part.unlink()
    assert "not yet within 0.05" in report("cut").finding
    resumed = boundary(b="0:1", precision=0.05, out="cut", **SMALL)
    pd.testing.assert_frame_equal(resumed.runs, found.runs)
    assert 0 < resumed.reused < len(found.runs) == resumed.counts["planned"]

    finer = boundary(b="0:1", precision=0.02, out="cut", **SMALL)
    assert finer.reused == len(found.runs) < len(finer.runs)
    last = finer.runs.iloc[-1]
    assert reopen("cut", last["run"]).run().measures()["trust_class"] == pytest.approx(last.trust_class, abs=1e-12)
    with pytest.raises(InputError, match="different study"):
        boundary(b="0:1", phase="II", out="cut", **SMALL)


def test_no_boundary_is_claimed_where_the_ends_are_alike(command):
    done = command("boundary", "b=0:1", "f_b=0,1", "agents=16", "steps=40", "--precision=0.1", "--phase=iii")
    assert done.exit_code == 0 and "1 of 2 boundaries" in done.output and "f_b=0: No boundary" in done.output


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"b": "0:1:5"}, "NAME=LOW:HIGH"),
        ({"b": "1:0"}, "above the first"),
        ({"b": "0:x"}, "b=x"),
        ({"f_b": "0:2"}, "f_b takes"),
        ({"agents": "4:40"}, "list its values"),
        ({"b": "0:1", "precision": 1e-4}, "narrow the range"),
        ({"b": "0:1", "precision": float("nan")}, "precision"),
        ({"b": "0:1", "phase": "IV"}, "phase"),
    ],
)
def test_a_faulty_search_is_refused_before_any_work(given, fault):
    with pytest.raises(InputError, match=fault):
        boundary(**given)
    assert not Path("results").exists()


@pytest.mark.draws
@pytest.mark.slow
def test_a_map_with_replicates_has_probabilities_and_boundaries():
    found = run("opinion", b="0:0.6:4", f_b=[0, 0.8, 0.9, 1], replicates=12, **SMALL)
    phases, edges = found.tables["phases"], found.tables["boundaries"]
    assert phases.groupby("condition").probability.sum().round(9).eq(1).all()
    (edge,) = edges.query("phase == 'II' and along == 'b' and f_b == 1").itertuples()
    assert edge.boundary_low < 0.25 < edge.boundary_high
    assert (found.folder / "figures/phases-1.png").exists() and (found.folder / "boundaries.csv").exists()


@pytest.mark.draws
def test_interventions_are_judged_against_the_same_societies():
    events = ["none", "b=0@0", "b=-1@0", "b=1@0", "b=0@60", "forgetting=0.3@60"]
    found = run("opinion", b=1, events=events, agents=24, steps=80, camps=False, replicates=48, keep="none")
    verdicts = ["removes it", "reverses it", "changes little", "changes little", "weakens it"]
    assert found.tables["interventions"].verdict.tolist() == verdicts
    assert "From step 60 on. Nothing is shown to remove it" in found.finding


def test_nothing_is_said_to_be_removed_that_was_not_there_or_with_too_few_runs():
    assert "No discrimination is shown" in run("opinion", events=["none", "blind=1@0"], keep="none", **SMALL).finding
    few = run("opinion", b=1, events=["none", "b=0@0"], replicates=3, keep="none", **SMALL)
    assert few.tables["interventions"].verdict.tolist() != ["removes it"]


@pytest.mark.slow
@pytest.mark.draws
def test_a_loop_is_claimed_only_where_trust_lags():
    found = run("hysteresis", agents=16, f_b=[0, 1], turnover=0.01, forgetting=0, replicates=16)
    assert "f_b=0: No lag is shown" in found.finding and "f_b=1: trust_class lags behind b" in found.finding


@pytest.mark.slow
@pytest.mark.draws
def test_scaling_and_foretelling_appear_with_their_studies():
    scaled = run("finite-size", agents=[16, 32], b="0:0.6:7", steps=40, replicates=32)
    assert "grows with the number of agents" in scaled.finding and len(scaled.tables["scaling"]) == 14
    told = run("foretelling", agents=16, b=0.24, steps=60, replicates=128)
    sight = told.tables["foretelling"].set_index("step").foresight
    assert sight[0] < 0.75 and sight[60] > 0.98 and "trust_class tells which" in told.finding
