"""Shared schedules and single precision change no finding."""

import numpy as np
import pandas as pd
import pytest

from intergroup.scenarios import reopen, run
from intergroup.sim import OpinionSociety
from intergroup.sim.opinion.measures import ORDER


def measured(societies):
    OpinionSociety.play(societies, traced=False)
    table = pd.DataFrame([society.measures() for society in societies])[ORDER]
    for society in societies:
        society.discard()
    return table


@pytest.mark.slow
@pytest.mark.parametrize(
    "point", [{"b": 0.25}, {"b": -0.35}, {"b": 0.8, "f_b": 0.6}, {"b": 10, "steps": 3000}, {"b": 0.3, "issues": 100}]
)
def test_single_precision_agrees_with_double_far_within_sampling_error(point):
    runs = 8 if "issues" in point else 48
    single, double = (
        measured([OpinionSociety(rng=k, schedule_seed=0, camps=False, precision=each, **point) for k in range(runs)])
        for each in ("single", "double")
    )
    gaps = (single - double).abs()
    assert (gaps.median() < 1e-3).all() and gaps.max(axis=None) > 0
    assert ((single - double).mean().abs() < np.maximum(double.sem() / 10, 1e-4)).all()


def intraclass(table, size):
    """The correlation of runs within groups of `size`, and its standard error if there is none."""
    groups = table.groupby(np.arange(len(table)) // size)
    between, within = size * groups.mean().var(), groups.var().mean()
    return (between - within) / (between + (size - 1) * within), np.sqrt(2 / (len(table) * (size - 1)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape",
    [{}, {"steps": 1}, {"minority": 4}, {"network": "ring", "degree": 4}, {"edges": "star.csv"}, {"routing": 0.3}],
    ids=str,
)
def test_runs_that_share_a_schedule_are_uncorrelated_in_the_smallest_society_that_shares(shape, tmp_path):
    (tmp_path / "star.csv").write_text("source,target,weight\n" + "".join(f"{k // 3},{k},{k}\n" for k in range(1, 16)))
    shape = {"agents": 16, "b": 0.25, "steps": 60, "camps": False} | shape
    table = measured([OpinionSociety(rng=k, schedule_seed=k // 16, **shape) for k in range(1280)])
    correlation, error = intraclass(table, 16)
    assert (correlation.abs() < 3 * error).all(), correlation


def test_that_check_would_see_runs_that_are_alike():
    table = measured([OpinionSociety(rng=k // 2, schedule_seed=k, agents=16, steps=5, camps=False) for k in range(96)])
    correlation, error = intraclass(table, 2)
    assert (correlation > 3 * error).any()


def schedules(**parameters):
    runs = run("opinion", b=[0, 1], steps=1, camps=False, replicates=18, keep="none", **parameters).runs
    assert (runs.groupby("replicate").schedule_seed.nunique() == 1).all()
    return runs.schedule_seed.nunique()


def test_replicates_share_nothing_that_is_real_variance():
    assert schedules(agents=16) == schedules(agents=16, network="ring") == 2
    assert schedules(agents=16, network="random") == schedules(agents=16, network="ring", routing=2) == 18
    assert schedules(agents=6) == 18


def test_a_run_does_not_depend_on_the_grid_and_reopens_alone():
    study = {"agents": 16, "steps": 40, "camps": False, "events": "turnover=0.02@10/routing=2@20", "keep": "none"}
    sweep = run("opinion", b="0:1:5", f_b=[0.5, 1], replicates=3, **study)
    single = run("opinion", b=0.25, replicates=2, **study)
    row = sweep.runs.query("b == 0.25 and f_b == 1 and replicate == 1").iloc[0]
    assert row[ORDER].tolist() == single.runs.iloc[1][ORDER].tolist()
    again = reopen(sweep.folder, row["run"]).run().measures()
    assert [again[name] for name in ORDER] == pytest.approx(row[ORDER].tolist(), abs=1e-12)


def test_with_its_own_schedule_a_run_is_the_society_of_its_seed():
    row = run("opinion", agents=8, steps=9, b=1, schedule="own", replicates=1).runs.iloc[0]
    assert OpinionSociety(rng=row.seed, agents=8, steps=9, b=1).run().measures()["trust_class"] == row.trust_class
