import numpy as np
import pytest
from scipy.special import expit, ndtr

from intergroup.analysis.charts import calm
from intergroup.analysis.fluctuations import binder, foresight, susceptibility
from intergroup.analysis.transition import Transition, crossings
from intergroup.sim.opinion.physics.boundary import CELLS, Target, search

X = np.linspace(0, 1, CELLS)
CURVES = {
    "logistic": lambda x: expit((x - 0.31) / 0.05),
    "falling": lambda x: ndtr((0.31 - x) / 0.03),
    "skewed": lambda x: 0.02 + 0.96 * np.exp(-np.log(2) * np.exp((0.31 - x) / 0.07)),
    "sudden": lambda x: x > 0.31,
}


def sought(curve, rng, precision=0.02):
    rounds, fit = search(Target("b", "III", 0, 1, precision)), Transition(0, 1, curve(1.0) > 0.5)
    cells = next(rounds)
    while True:
        inside = rng.random(len(cells)) < curve(X[cells])
        fit.add(X[cells], inside)
        try:
            cells = rounds.send(inside)
        except StopIteration:
            return fit


@pytest.mark.slow
@pytest.mark.parametrize("shape", CURVES)
def test_a_searchs_interval_covers_the_boundary_at_its_rate(shape):
    rng = np.random.default_rng(0)
    fits = [sought(CURVES[shape], rng) for _ in range(100)]
    assert all(fit.precision <= 0.02 for fit in fits)
    assert sum(not fit.place.interval[0] <= 0.31 <= fit.place.interval[1] for fit in fits) <= 10


def test_a_map_with_ten_times_a_searchs_runs_knows_its_boundary_less_well():
    rng = np.random.default_rng(0)
    fit = sought(CURVES["logistic"], rng)
    for cells in (11, 26, 51, 101):
        x, runs = np.linspace(0, 1, cells), np.full(cells, 10 * fit.runs // cells)
        (found,) = crossings(x, rng.binomial(runs, CURVES["logistic"](x)), runs)
        assert np.ptp(found.interval) > np.ptp(fit.place.interval)


def test_a_maps_interval_covers_each_boundary_and_invents_none():
    rng, x, runs = np.random.default_rng(0), np.linspace(0, 1, 21), np.full(21, 16)
    island = expit((x - 0.31) / 0.04) * expit((0.77 - x) / 0.04)
    found = [crossings(x, rng.binomial(runs, island), runs) for _ in range(200)]
    assert {len(each) for each in found} == {2}
    assert sum(not each[0].interval[0] <= 0.31 <= each[0].interval[1] for each in found) <= 10
    assert sum(bool(crossings(x, rng.binomial(runs, 0.5), runs)) for _ in range(200)) <= 18


def test_fluctuations_have_their_known_values():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.1, 4000)
    for found, value in [(binder(noise), 0), (susceptibility(noise, 50), 0.5)]:
        assert found.interval[0] < value < found.interval[1]
    assert binder(rng.choice([-1.0, 1.0], 50)).value == pytest.approx(2 / 3)


def test_foresight_is_chance_for_noise_and_never_certain():
    rng, outcomes = np.random.default_rng(0), np.arange(80) < 25
    intervals = [foresight(rng.normal(size=80), outcomes).interval for _ in range(200)]
    assert sum(not low < 0.5 < high for low, high in intervals) <= 18
    perfect = foresight(outcomes * 1.0, outcomes)
    assert perfect.value == 1 and perfect.interval[0] < 0.9


def test_a_tiny_range_is_not_blown_up():
    assert np.ptp(calm((0.9899, 0.9901))) > 0.19 and calm((0.9899, 0.9901), 0)[0] < 0
    assert calm((0.1, 0.9)) == (0.1, 0.9)
