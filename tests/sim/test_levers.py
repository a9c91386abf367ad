"""Events, the five interventions, and edges with weights and signs."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from intergroup.analysis import order
from intergroup.analysis.errors import InputError
from intergroup.cognition import Hebbian
from intergroup.sim import OpinionSociety


def test_a_course_of_events_equals_assigning_between_steps():
    declared = OpinionSociety(rng=1, agents=12, steps=12, events=" B = 0:1:3 @ 2:6 ; forgetting=0.2@4 f_b=0.5@9")
    by_hand = OpinionSociety(rng=1, agents=12, steps=12)
    course = {2: {"b": 0}, 4: {"b": 0.5, "forgetting": 0.2}, 6: {"b": 1}, 9: {"f_b": 0.5}}
    for step in range(12):
        for name, value in course.get(step, {}).items():
            setattr(by_hand, name, value)
        by_hand.step()
    OpinionSociety.play([declared], traced=True)
    np.testing.assert_allclose(declared.trust, by_hand.trust, atol=1e-12)
    assert declared.changes == by_hand.changes and declared.forgetting == 0.2


@pytest.mark.parametrize(
    ("events", "fault"),
    [
        ("b=1", "NAME=VALUE@STEP"),
        ("b=x@3", "NAME=VALUE@STEP"),
        ("b=0:1:3@5", "NAME=VALUE@STEP"),
        ("b=0:1:9@5:7", "a later step for each"),
        ("b=nan@3", "NAME=VALUE@STEP"),
        ("f_b=2@3", "f_b takes 0 to 1"),
        ("agents=4@3", "cannot change in mid-run"),
        ("b=1@3/b=2@3", "two values at step 3"),
        ("b=1@501", "after the run's 500 steps"),
    ],
)
def test_a_faulty_event_is_named(events, fault):
    with pytest.raises(InputError, match=fault):
        OpinionSociety(events=events)


def test_a_lever_that_a_mind_would_ignore_is_refused():
    def words(messages):
        return ""

    for mind, lever in [(Hebbian(), {"calibration": 0.1}), (["bayes", words], {"events": "turnover=0.1@3"})]:
        with pytest.raises(InputError, match="would ignore"):
            OpinionSociety(mind, **lever)
    with pytest.raises(InputError, match="event that changes b"):
        OpinionSociety(words, events="b=1@3")


def test_routing_sets_how_often_the_classes_meet():
    population = OpinionSociety(rng=0, agents=10, routing=0.25).population
    drawn = population.schedule.meetings(0, 100_000, 5)
    across = population.classes[drawn.receivers] != population.classes[drawn.emitters]
    assert across.mean() == pytest.approx(0.25 * 50 / (40 + 0.25 * 50), abs=0.005)


def test_forgetting_takes_an_idle_tie_back_to_its_start_by_the_share():
    society = OpinionSociety(rng=0, agents=6, steps=9)
    start = society.population.distrust.copy()
    for _ in range(5):
        society.step()
    learned, variance = society.population.distrust[0, 1], society.population.variance[0, 1]
    society.graph = nx.Graph([(0, 2), (1, 3), (4, 5)])
    society.forgetting = 0.25
    society.step()
    assert society.population.distrust[0, 1] == pytest.approx(0.75 * learned + 0.25 * start[0, 1], abs=1e-6)
    assert society.population.variance[0, 1] == pytest.approx(0.75 * variance + 0.25, abs=1e-6)


def test_calibration_teaches_who_is_right_whatever_the_prejudice_and_moves_no_opinion():
    society = OpinionSociety(rng=0, agents=12, steps=200, b=5, calibration=1)
    population, before = society.population, society.opinions.copy()
    right = (np.sign(before @ population.issues.T) == population.truths).mean(1)
    received = (society.run().trust * society.hears).sum(0) / 11
    np.testing.assert_allclose(society.opinions, before, atol=1e-5)
    np.testing.assert_allclose(received, 2 * right - 1, atol=0.1)


def test_newcomers_come_at_the_rate_and_know_nothing():
    population = OpinionSociety(rng=0, turnover=0.1).population
    seats = [population.arrivals(k * population.season, population.season).seats for k in range(20)]
    assert sum(map(len, seats)) / (20 * population.season * 40) == pytest.approx(0.1, abs=0.01)
    renewed = OpinionSociety(rng=0, b=2, steps=30, events="turnover=1@29/b=0@29").run()
    assert abs(renewed.measures()["trust_class"]) < 0.05


def test_the_blind_miss_every_term_that_needs_a_class():
    society = OpinionSociety(rng=0, agents=400, a=0.25, b=1, c=2, d=4, blind=0.3)
    assert (society.population.prejudice == 0.25).all(1).mean() == pytest.approx(0.3, abs=0.06)


def test_an_edge_of_weight_zero_is_no_tie_and_a_sign_sets_the_first_trust():
    Path("ties.csv").write_text("Source;Target;Weight\na;b;2,5\nb;c;-1\nc;d;0\nd;a;1\nb;a;2,5\n")
    society = OpinionSociety(rng=0, edges="ties.csv")
    assert society.ties.rates[0].tolist() == [0, 2.5, 0, 1] and not society.hears[2, 3]
    assert (np.sign(society.trust * society.hears)[1] == [1, 0, -1, 0]).all()
    assert OpinionSociety(rng=0, edges="ties.csv", weights=False).hears.sum() == 8

    Path("signs.csv").write_text("source,target,sign\na,b,+\nb,c,Negative\nc,a,-1\n")
    signed = OpinionSociety(rng=0, edges="signs.csv")
    assert np.sign(signed.trust * signed.hears).tolist() == [[0, 1, -1], [1, 0, -1], [-1, -1, 0]]


@pytest.mark.parametrize(
    ("rows", "fault"), [("a,b,1\nb,a,2", "another weight"), ("a,b,strong", "not a number"), ("a,b,0", "one edge")]
)
def test_a_faulty_weight_is_named(rows, fault):
    Path("ties.csv").write_text("source,target,weight\n" + rows)
    with pytest.raises(InputError, match=fault):
        OpinionSociety(edges="ties.csv")


def test_a_graph_that_is_assigned_or_edited_in_mid_run_takes_effect():
    def moved():
        before = society.trust
        society.step()
        return {tuple(pair) for pair in np.argwhere(np.abs(society.trust - before) > 1e-6).tolist()}

    society = OpinionSociety(rng=0, agents=4)
    society.step()
    society.graph = nx.DiGraph([(3, 2), (1, 0)])
    assert moved() == {(2, 3), (0, 1)}
    society.graph.remove_edge(3, 2)
    assert moved() == {(0, 1)}
    society.graph.add_edge(2, 3, sign=-1, weight=1e-12)
    society.step()
    assert society.trust[3, 2] < 0
    with pytest.raises(InputError, match="own 4 nodes"):
        society.graph = nx.path_graph(5)


def test_trust_balance_goes_round_directed_cycles():
    trust = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    cycle = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    assert order.balance(trust, cycle) == 1 and order.balance(order.mutual(trust, 1 - np.eye(3)), 1 - np.eye(3)) == 0
    societies = [OpinionSociety(rng=seed, b=1, f_b=0.5, schedule_seed=0, camps=False) for seed in range(32)]
    OpinionSociety.play(societies, traced=False)
    assert np.mean([each.measures()["trust_balance"] for each in societies]) == pytest.approx(0.40, abs=0.05)
