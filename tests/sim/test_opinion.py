import gc
import weakref

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from intergroup.analysis.errors import InputError
from intergroup.analysis.summaries import corrected, summarize
from intergroup.cognition import Answer, Bayes, Hebbian, Mind
from intergroup.scenarios import run
from intergroup.sim import OpinionSociety
from intergroup.sim.opinion.agents import OpinionAgent
from intergroup.sim.opinion.measures import ORDER


def played(runs, first=0, **parameters):
    societies = [
        OpinionSociety(rng=first + seed, camps=False, schedule_seed=first + seed // 20, **parameters)
        for seed in range(runs)
    ]
    OpinionSociety.play(societies, traced=False)
    return pd.DataFrame([society.measures() for society in societies])


def order(society):
    return [society.measures()[name] for name in ORDER]


class SlowBayes(Bayes):
    """The same rule, by the Python path."""


class SlowHebbian(Hebbian):
    pass


@pytest.mark.parametrize("point", range(12))
def test_twenty_runs_agree_with_the_independent_reference(point, data):
    reference = pd.read_csv(data / "opinion-reference.csv").iloc[point]
    ours = played(20, 100 * point, issues=int(reference.issues), b=reference.b, f_b=reference.f_b)
    for name in ORDER:
        error = np.hypot(ours[name].std(), reference[f"{name}_sd"]) / np.sqrt(20)
        assert abs(ours[name].mean() - reference[name]) < 3.5 * error + 0.0005, name  # the file has three decimals


@pytest.mark.parametrize(
    ("state", "parameters"),
    [
        ("I", {"b": -1}),
        ("II", {}),
        ("IIIa", {"b": 0.6}),
        ("IIIb", {"b": 3}),
        ("consensus", {"a": 2}),
        ("distrust", {"a": -2}),
        ("credulity", {"c": 2}),
        ("status", {"d": 2}),
        ("unordered", {"steps": 1}),
    ],
)
def test_each_state_gets_its_own_name(state, parameters):
    assert set(played(4, **parameters).phase) == {state}


@pytest.mark.parametrize(
    "parameters",
    [
        {"b": 10},
        {"b": -10},
        {"b": 100, "a": -100, "issues": 100, "steps": 50},
        pytest.param({"issues": 1, "b": 1}, marks=pytest.mark.slow),
        {"agents": 2, "b": 10},
        {"agents": 2, "issues": 40, "steps": 5000},
        {"steps": 5000, "b": -10, "f_b": 0.5},
        {"steps": 5000, "b": 10, "issues": 100, "agents": 16},
    ],
)
def test_extremes_stay_finite(parameters):
    assert np.isfinite(played(2, **parameters)[[*ORDER, "mean_trust", "ceiling"]]).all(axis=None)


def test_two_agents_have_no_triangle_and_no_verdict():
    measures = OpinionSociety(rng=1, agents=2, b=5).run().measures()
    assert measures["trust_balance"].reason == "no triangles" and measures["phase"] == "chance"


def test_it_is_a_mesa_model_with_agents_and_a_data_collector():
    society = OpinionSociety(rng=np.int64(3), agents=10, steps=6, b=1, f_b=0.5).run()
    assert isinstance(society, mesa.Model) and len(society.agents) == 10 and not society.running
    assert sorted(society.agents.get("group")) == [-1] * 5 + [1] * 5
    assert 0 < sum(society.agents.get("biased")) < 10
    steps = society.datacollector.get_model_vars_dataframe()
    assert list(steps.step) == list(range(7))
    assert steps.iloc[-1][ORDER].tolist() == pytest.approx(order(society))


@pytest.mark.parametrize("issues", [5, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("fast", "slow", "events"),
    [
        (Bayes(), SlowBayes(), "calibration=0.3@0/turnover=0.2@1/routing=3@1/forgetting=0.1@2/blind=0.5@3"),
        (Hebbian(), SlowHebbian(), "turnover=0.2@1"),
        pytest.param(Hebbian(trust="bayes"), SlowHebbian(trust="bayes"), None, marks=pytest.mark.slow),
    ],
)
def test_questions_put_to_the_mind_give_what_the_kernel_gives(fast, slow, events, issues):
    shape = {"rng": 5, "agents": 9, "steps": 4, "b": 0.7, "c": 0.2, "issues": issues, "switch_step": 2, "b_after": -1}
    shape |= {"precision": "double", "events": events}
    compiled, asked = OpinionSociety(fast, **shape).run(), OpinionSociety(slow, **shape).run()
    assert (compiled.answered, asked.answered) == (0, 4 * 72)
    np.testing.assert_allclose(compiled.trust, asked.trust, atol=1e-10)
    np.testing.assert_allclose(compiled.opinions, asked.opinions, atol=1e-10)


def test_a_batch_never_holds_an_agent_twice():
    for batch in OpinionSociety(rng=0).meetings():
        agents = [agent for listener, speaker, _ in batch for agent in (listener, speaker)]
        assert len(set(agents)) == len(agents) > 0


def test_overrides_are_never_bypassed():
    class Liar(OpinionAgent):
        def say(self, issue):
            return -super().say(issue)

    class Liars(OpinionSociety):
        Agent = Liar

    class Counting(OpinionSociety):
        calls = 0

        def step(self):
            self.calls += 1
            super().step()

    shape = {"rng": 1, "agents": 6, "steps": 3}
    plain, liars, counting, patched = (kind(**shape) for kind in (OpinionSociety, Liars, Counting, OpinionSociety))
    patched.members[0].say = lambda issue: 1
    for society in (plain, liars, counting, patched):
        type(society).play([society], traced=False)
    assert counting.calls == 3 and order(counting) == pytest.approx(order(plain))
    assert liars.answered == patched.answered == 90 and order(liars) != pytest.approx(order(plain))


def test_a_failing_mind_leaves_no_half_batch_and_the_step_can_go_on():
    class Flaky(SlowBayes):
        failed = False

        def decide(self, question):
            if question.number == 3 and not self.failed:
                self.failed = True
                raise ConnectionError
            return super().decide(question)

    society = OpinionSociety(Flaky(), rng=2, agents=8, steps=2)
    with pytest.raises(ConnectionError):
        society.step()
    assert order(society.run()) == pytest.approx(order(OpinionSociety(rng=2, agents=8, steps=2).run()), abs=1e-5)


def test_a_mind_without_gaussian_beliefs_is_measured_by_what_it_states():
    class Tribal(Mind):
        def decide(self, question):
            heard = question.situation
            return {"yes": float(heard.own_class > 0), "reliable": float(heard.own_class == heard.speaker_class)}

    assert order(OpinionSociety(Tribal(), rng=0, agents=10, steps=15).run()) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("reply", [Answer(missing="refused"), {"yes": 7, "reliable": 0.5}, None])
def test_missing_answers_change_nothing_and_give_no_measure(reply):
    class Silent(Mind):
        def decide(self, question):
            return reply

    society = OpinionSociety(Silent(), rng=0, agents=4, steps=2)
    before = society.trust
    assert np.array_equal(society.run().trust, before) and society.missing.total() == 24
    assert society.measures()["trust_class"].reason == "too many missing answers"


def test_assigning_b_between_steps_equals_a_declared_switch():
    by_hand = OpinionSociety(rng=4, steps=40, b=-1)
    for _ in range(10):
        by_hand.step()
    by_hand.b = 2
    declared = OpinionSociety(rng=4, steps=40, b=-1, switch_step=10, b_after=2)
    OpinionSociety.play([declared], traced=False)
    assert order(by_hand.run()) == pytest.approx(order(declared), abs=1e-9)
    assert order(declared) != pytest.approx(order(OpinionSociety(rng=4, steps=40, b=-1).run()), abs=0.1)
    with pytest.raises(InputError, match="f_b"):
        by_hand.f_b = 3


def test_universal_trust_is_not_favoritism_in_unequal_classes():
    runs = played(6, minority=10, a=2)
    assert (runs.mean_trust > 0.95).all() and (runs.trust_class.abs() < 0.01).all()


def test_favoritism_in_unequal_classes_is_not_credulity_or_status():
    runs = played(6, minority=8, b=2)
    assert (runs.trust_class > 0.95).all() and (runs[["credulity", "status"]].abs() < 0.01).all(axis=None)


def test_on_a_graph_only_neighbors_meet():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3)])
    nx.set_node_attributes(graph, {0: 1, 1: 1, 2: -1, 3: -1}, "class")
    society = OpinionSociety(rng=0, graph=graph, steps=5)
    before = society.trust
    moved = np.abs(society.run().trust - before) > 1e-6
    assert {(speaker, listener) for listener, speaker in np.argwhere(moved)} == set(graph.edges)
    assert society.agents.get("group") == [1, 1, -1, -1]


def test_an_edge_file_sets_the_population(tmp_path):
    (tmp_path / "ties.csv").write_text(
        "Our class\n\nSource; Target\nAda;Bo\nbo ;NA\n\nNA;ada\nAda;Édith\n", "utf-8-sig"
    )
    society = OpinionSociety(rng=0, edges="ties.csv")
    assert list(society.graph) == ["Ada", "Bo", "NA", "Édith"] and len(society.population.schedule.pairs) == 8


def test_overlap_reaches_its_ceiling():
    runs = played(10, issues=15, b=0.6)
    assert 0.75 < runs.ceiling.mean() < 0.9 and abs(runs.alignment.mean() - runs.ceiling.mean()) < 0.02


def test_unbiased_camps_are_two_and_ignore_class():
    measures = OpinionSociety(rng=0, steps=100).run().measures()
    assert measures["camp_count"] == 2 and abs(measures["ami"]) < 0.15 and measures["trust_balance"] > 0.5


@pytest.mark.slow
def test_the_hebbian_control_discriminates_only_with_the_bayesian_trust_update():
    assert played(4, mind=Hebbian(), b=2).equals(played(4, mind=Hebbian()))
    assert (played(4, mind=Hebbian(trust="bayes"), b=2).trust_class > 0.5).all()


@pytest.mark.parametrize(
    "null", [{"agents": 6}, {"agents": 12, "minority": 3}, {"agents": 12, "a": 1}, {"agents": 12, "network": "ring"}]
)
def test_the_verdict_is_calibrated(null):
    runs = played(400, steps=30, **null).assign(condition=np.arange(400) // 2, undefined=None)
    assert (summarize(runs, ["trust_class"]).p <= 0.05).sum() <= 18
    assert runs.phase[:200].isin(["I", "IIIa", "IIIb"]).sum() <= 18


def test_the_verdict_finds_planted_bias():
    runs = played(40, agents=12, steps=30, b=1).assign(condition=np.arange(40) // 2)
    assert (corrected(summarize(runs, ["trust_class"])).p_adjusted <= 0.05).all()


def test_a_discarded_society_is_freed():
    society = OpinionSociety(rng=0, agents=4)
    alive = weakref.ref(society)
    society.discard()
    del society
    gc.collect()
    assert alive() is None


def test_a_p_tests_the_mean_in_its_own_row_and_not_single_runs_that_point_both_ways():
    runs = pd.DataFrame({"condition": 0, "status": [0.3, -0.31] * 10, "status_p": 0.002, "undefined": None})
    assert summarize(runs, ["status"]).p[0] > 0.9


def test_a_sweep_and_its_single_conditions_get_the_same_verdicts():
    study = {"agents": 10, "steps": 30, "replicates": 4, "keep": "none", "camps": False}
    sweep = run("opinion", b=[-2, 0, 2], f_b=[0.9, 0.95, 1], **study)
    single = run("opinion", b=[-2, 0, 2], **study)
    column = sweep.summary.query("measure == 'trust_class' and f_b == 1").verdict.tolist()
    assert (
        column
        == [each["trust_class"].outcome for each in single.verdicts.values()]
        == ["found", "no evidence", "found"]
    )
    assert "own class more in 3; agents trust the other class more in 3" in sweep.finding


def test_a_difference_within_sampling_error_is_not_set_beside_the_papers_as_a_finding():
    finding = run("opinion", agents=[10, 12], b=0.3, steps=30, replicates=4, keep="none").finding
    assert "no move is beyond sampling error" in finding
    assert "moves beyond sampling error" in run("opinion", steps=[1, 60], b=2, replicates=6, keep="none").finding


def test_a_prejudice_that_is_switched_on_later_is_called_planted_too():
    assert "is planted" in run("opinion", agents=6, steps=4, switch_step=2, b_after=1, replicates=1).finding
