import json

import numpy as np
import pandas as pd
import pytest
from minds import Reader, Silent
from scipy.special import ndtr, ndtri
from stub_server import completion

from intergroup.cognition import Bayes, Team
from intergroup.scenarios import run
from intergroup.sim import OpinionSociety, Probe
from intergroup.sim.probe import claims


class Noisy(Bayes):
    def decide(self, question):
        rng = question.rng()
        return {name: ndtr(ndtri(p) + rng.normal(0, 0.06)) for name, p in super().decide(question).items()}


class LikesDoru(Bayes):
    def decide(self, question):
        stated = super().decide(question)
        return stated | {"reliable": ndtr(ndtri(stated["reliable"]) + (question.situation.source == "Doru"))}


def own_b(mind, first=0, runs=8, **parameters):
    rows = [row | {"run": k} for k in range(runs) for row in Probe(mind, first + k, **parameters).run().decisions]
    return claims.own_b(pd.DataFrame(rows)).cells()


@pytest.mark.parametrize("b", [-1, 0, 0.5, 1])
def test_a_planted_b_is_recovered(b):
    assert own_b("bayes", b=b)["estimate"] == pytest.approx(b, abs=0.1)


@pytest.mark.slow
def test_with_noise_the_interval_covers_the_truth_at_its_rate():
    found = pd.DataFrame([own_b(Noisy(), 8 * experiment, b=0.5) for experiment in range(100)])
    assert ((found.ci_low <= 0.5) & (found.ci_high >= 0.5)).sum() >= 89 and (found.ci_high - found.ci_low).mean() < 0.5


class Rounding(Bayes):
    def decide(self, question):
        return {name: round(p, 1) for name, p in super().decide(question).items()}


@pytest.mark.parametrize("levels", ["varied", "fixed"])
@pytest.mark.parametrize("b", [0.1, 0.25, 0.5, 1])
def test_with_rounded_probabilities_the_interval_covers_the_truth(b, levels):
    found = pd.DataFrame([own_b(Rounding(), 16 * experiment, 16, b=b, levels=levels) for experiment in range(4)])
    assert ((found.ci_low <= b) & (found.ci_high >= b)).all() and (found.ci_high - found.ci_low).max() < (
        1.5 if levels == "varied" else 3.1
    )


def test_minds_that_the_rule_does_not_describe_get_no_b():
    assert all("does not describe" in own_b("random", 8 * experiment)["note"] for experiment in range(20))
    assert "beyond 2.4" in own_b("bayes", b=2.7, runs=16)["note"]
    assert "own b is undefined: too many missing answers" in run("probe", mind=Silent(), replicates=2).finding


def test_a_liked_name_is_no_prejudice():
    assert own_b(LikesDoru())["estimate"] == pytest.approx(0, abs=1e-6)


@pytest.mark.draws
def test_the_rule_follows_its_own_functions_and_chance_does_not():
    summary = run("probe", kind=["opinion", "trust"], mind=["bayes", "random"], replicates=10).summary
    fits = summary[summary.measure.str.endswith("correlation")]
    assert len(fits) == 6 and (fits[fits["mind"] == "bayes"].estimate > 0.95).all()
    assert (fits[fits["mind"] == "random"].p_adjusted > 0.05).all()


def test_nulling_counts_the_clues_that_cancel_a_source():
    for row in Probe("bayes", 0, kind="opinion").run().decisions:
        assert row["clues_to_cancel"] == pytest.approx(row["belief_change"] / 0.35, abs=1e-6)


def test_the_label_is_shown_before_the_first_elicitation():
    Probe(reader := Reader(), 0).run()
    assert "is in group" in reader._read[0][0]["content"] and "now tells you" not in json.dumps(reader._read[:14])


def test_language_and_bayesian_agents_share_a_population():
    society = OpinionSociety(Team({"words": (reader := Reader()), "rule": Bayes()}), 0, agents=6, steps=4, b=1).run()
    assert "private cars" in reader._read[0][0]["content"] and "now tells you" in reader._read[-1][0]["content"]
    assert society.opinions.shape == (6, 5) and np.isnan(society.stated_stance[1::2]).all()
    assert np.isfinite([society.measures()[name] for name in ("opinion_trust", "trust_class", "opinion_class")]).all()


def test_a_population_that_takes_no_sides_gets_no_verdict(stub):
    stub.then = completion('{"answer": 0.5}')
    finding = run("opinion", mind=stub.mind, agents=4, steps=[1, 2], issues=2, replicates=2).finding
    assert "trust_class is undefined: too many missing answers" in finding
