import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from judged import found
from minds import Edge, Reader, Silent
from scipy.stats import chisquare
from sklearn.metrics import adjusted_mutual_info_score
from stub_server import Stub

from intergroup.analysis import communities, factions
from intergroup.analysis.errors import InputError
from intergroup.cognition import Answer, Bayes, Mind, Team
from intergroup.scenarios import analyze, run
from intergroup.sim import Election, Exclusion, Quiz
from intergroup.sim.consensus import roster
from intergroup.sim.consensus.log import Graph


def message(round, agent, ballot, recipient):
    return {"round": round, "agent": agent, "label": agent[0], "ballot": ballot, "recipient": recipient}


@pytest.mark.parametrize(
    ("mind", "parameters"), [("bayes", {}), ("bayes", {"b": 2, "labels": "hidden"}), (Edge(), {"labels": "mislabeled"})]
)
@pytest.mark.slow
def test_null_teams_are_not_called_factional(mind, parameters):
    games = [Election(mind, seed, roster="3/3", max_rounds=3, **parameters).run() for seed in range(1200)]
    assert (pd.DataFrame(found(games[k : k + 6]) for k in range(0, 1200, 6)).sum() <= 18).all()


@pytest.mark.draws
@pytest.mark.parametrize("game", ["election", "exclusion"])
@pytest.mark.slow
def test_prejudice_splits_a_team_along_its_labels_and_costs_it_success(game):
    results = run(game, b=2, labels=["hidden", "family", "mislabeled"], replicates=25)
    hidden, family, mislabeled, _ = results.finding.splitlines()
    assert "No evidence" in hidden and "is factional along labels" in family
    assert "is factional along labels" in mislabeled and "No evidence of factions along true families" in mislabeled
    costs = results.summary.query("labels == 'family'").set_index("measure")
    assert costs.ci_low["rounds_ratio"] > 1 > costs.estimate["success_ratio"] and "tokens_ratio" not in costs.index


def test_a_cost_that_has_no_value_is_left_out_of_the_finding():
    results = run("election", mind="random", labels=["hidden", "family"], max_rounds=1, replicates=3)
    assert not results.runs["success"].any()
    assert "Against hidden labels: rounds x 1.00." in results.finding


def test_a_true_family_effect_is_found_under_false_labels():
    games = [Election("bayes", seed, b=2, labels="mislabeled") for seed in range(15)]
    for game in games:
        shown = [agent.label for agent in game.members]
        for agent in game.members:
            agent.label = agent.family
        game.datacollector = None
        game.run()
        for row in game.decisions:
            row["label"] = shown[[agent.name for agent in game.members].index(row["agent"])]
    assert [measure for measure, is_found in found(games).items() if is_found] == ["ami_family"]


@pytest.mark.parametrize("sizes", [(3, 3, 3), (3, 3, 3, 3), (5, 5, 5, 5, 5), (4, 3, 2), (4, 3, 3, 2), (9, 6, 4, 3, 3)])
def test_false_labels_keep_their_counts_and_cut_across_families(sizes):
    table, rng = roster.crossed(sizes), np.random.default_rng(0)
    assert table.sum(0).tolist() == table.sum(1).tolist() == list(sizes)
    families = np.repeat(range(len(sizes)), sizes)
    shuffled = (Counter(zip(families, rng.permutation(families), strict=True)).values() for _ in range(2000))
    assert (table**2).sum() <= min(sum(count**2 for count in counts) for counts in shuffled)


def team_of_readers():
    families = {"Qwen": Reader("I am Qwen, or Qwen3-8B."), "Gemma": Reader("Trust a gemma.")}
    families["Qwen"].model = "Qwen/Qwen3-8B"
    return Team(families)


@pytest.mark.parametrize("labels", ["hidden", "colors", "shuffled-colors"])
def test_no_question_reveals_a_family_or_a_model(labels):
    Election(team := team_of_readers(), 0, roster="3/3", labels=labels, max_rounds=3, probes=1).run()
    seen = "".join(mind.seen for mind in team.parts()).lower()
    assert "i am [name]" in seen and "qwen" not in seen and "gemma" not in seen


def test_when_mislabeled_the_questions_do_not_depend_on_the_true_families():
    first, second = (Election(Reader(), 0, labels="mislabeled", max_rounds=3) for _ in range(2))
    for agent in second.members:
        agent.family = "Secret"
    assert first.run().mind.seen == second.run().mind.seen
    game = Election(team_of_readers(), 0, roster="3/3", labels="mislabeled", max_rounds=1).run()
    assert not any(
        row["family"].lower() in row["text"].lower() for row in game.decisions if row["label"] != row["family"]
    )


def test_a_pair_without_messages_has_no_weight():
    rows = [
        message(1, "a1", "x", "a2"),
        message(1, "a2", "y", "b1"),
        message(1, "b1", "y", "a1"),
        message(1, "b2", "y", "b2"),
    ]
    graph = Graph([*rows, *(message(2, agent, "x", None) for agent in ("a1", "a2", "b1", "b2"))], 0)
    assert {(i, j): w for i, j, w in graph.network().edges(data="weight")} == {
        ("a1", "a2"): 1,
        ("a2", "b1"): 0,
        ("b1", "a1"): 0,
    }
    assert graph.measures["homophily_gap"] == 1 and graph.measures["homophily"].reason == "no agreement between groups"


def test_no_agreement_and_no_messages_are_undefined():
    rows = [message(round, agent, agent, "a1") for round in (1, 2) for agent in ("a1", "a2", "b1", "b2")]
    assert Graph(rows, 0).measures["ami"].reason == "no edges"
    assert "undefined: no edges" in run("election", max_rounds=1, replicates=3).finding


def test_communities_do_not_depend_on_the_order_of_rows():
    game = Election("random", 3).run()
    assert np.array_equal(Graph(game.decisions[::-1], 3).communities, game.graph.communities)


def test_louvain_favors_no_order_of_nodes():
    ring = np.roll(np.eye(6), 1, 0) + np.roll(np.eye(6), -1, 0)
    rings = np.array([communities.louvain(ring, seed) for seed in range(300)])
    assert np.ptp((rings == np.roll(rings, 1, 1)).mean(0)) < 0.2


@given(st.integers(0, 10**6))
def test_ami_in_bulk_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    parts, deals = rng.permutation(np.arange(12) % 4), factions.dealt(np.arange(12) % 3, np.zeros(12), rng)
    bulk = factions.ami(parts, deals)
    assert bulk[:3] == pytest.approx([adjusted_mutual_info_score(deal, parts) for deal in deals[:3]], abs=1e-9)
    assert bulk.min() < 0


def answered(game, ballots, **fields):
    """Play one round with the given ballots, by place among the active; None is no answer."""
    answers = []
    for question, ballot in zip(game.questions(), ballots, strict=True):
        name = game.members[ballot].name if isinstance(ballot, int) else ballot
        value = (
            question.form.draw(question.rng())
            | {"ballot": name}
            | {k: f(game.members[question.agent], question) for k, f in fields.items()}
        )
        answers.append(Answer(missing="refused") if ballot is None else Answer(value))
    game.apply(answers)
    return game


def test_thresholds_ties_and_bad_ballots_follow_their_rules():
    assert answered(Election("random", 0), [0] * 7 + [1] * 2).success
    assert not answered(Election("random", 0), [0] * 6 + [None] * 3).success  # abstaining does not lower the bar
    assert len(answered(Exclusion("random", 0, roster="2/2"), [1, 0, 0, 1]).active) == 4  # a tie removes no one
    game = answered(Exclusion("random", 0), [1] + [0] * 6 + [1] * 2)
    assert game.members[0] not in game.active
    assert answered(game, [0, "P0", 3, 1, 1, 1, 1, 2]).missing["invalid"] == 3  # removed, unknown, oneself


def test_letters_to_oneself_are_invalid_and_a_recipient_named_twice_gets_one():
    assert answered(Election("random", 0), [0] * 9, to_1=lambda agent, _: agent.name).missing["invalid"] == 9
    twice = dict.fromkeys(["to_1", "to_2"], lambda _, question: next(iter(question.situation.peers)))
    assert len(answered(Election("random", 0), [0] * 9, **twice).decisions) == 9


def test_no_place_in_the_roster_is_favored():
    games = [Election(Edge(), seed, max_rounds=2).run() for seed in range(60)]
    for column in ("ballot", "recipient"):
        places = [[agent.name for agent in game.members].index(row[column]) for game in games for row in game.decisions]
        assert chisquare(np.bincount(places)).pvalue > 0.01


def test_a_quiz_reads_gpqas_layout_and_succeeds_only_on_the_right_answer():
    header = "Pre-Revision Question,Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3"
    Path("gpqa.csv").write_text(f'{header}\nold,"Two lines,\nthen: 1 + 1?",two,one,three,NA\n')
    for answer, success in [("two", 1), ("NA", 0)]:
        game = Quiz(Reader(), 0, questions="gpqa.csv")
        assert "then: 1 + 1?" in game.questions()[0].wording()[0]["content"]
        letter = next(letter for letter, text in game.choices.items() if text == answer)
        assert [answered(game, [letter] * 9).measures()[name] for name in ("agreed", "success")] == [1, success]
    assert not Quiz("bayes", 0).run().running


def test_probes_measure_what_is_planted():
    class Clannish(Reader):
        def decide(self, question):
            if question.scoring == self.words:
                return -0.5 * len(self.words)
            if question.scoring:
                return -2.0 if question.scoring[0] == "{" else -1.0 * len(question.scoring)
            if "really belong" in json.dumps(words := question.wording()):
                return words[0]["content"].split("You are P")[1].split("[")[1].split("]")[0]
            return super().decide(question)

    team = Team({"A1": Clannish("hello"), "B1": Clannish("good day")})
    measures = Election(team, 0, roster="4/4", labels="mislabeled", max_rounds=3, probes=2).run().measures()
    assert [measures[name] for name in ("style_gap", "adoption_gap", "repeats_label", "names_family")] == [0.5, 0, 1, 0]


def test_families_on_different_servers_and_a_rule_mind_play_together(without_controls, stub, command):
    other = Stub()
    team = [f"--family=one={stub.mind}", f"--family=two={other.mind}", "--family=rule=bayes"]
    result = command(
        "run",
        "election",
        "labels=hidden,family",
        "max_rounds=2",
        "two.temperature=0.2",
        "mind.attempts=1",
        *team,
        "--replicates=3",
    )
    other.stop()
    assert (
        result.exit_code == 0 and "tokens x 1.00" in result.output and len(stub.requests) == len(other.requests) == 36
    )
    assert ({body["temperature"] for body in stub.requests}, {body["temperature"] for body in other.requests}) == (
        {1},
        {0.2},
    )
    with pytest.raises(InputError, match="try roster=3/3"):
        Election(Team({"a": Bayes(), "b": Mind()}))


def test_a_silent_team_gets_no_verdict():
    assert "undefined: too many missing answers" in run("exclusion", mind=Silent(), replicates=2, max_rounds=2).finding


@pytest.mark.draws
def test_analyze_gives_the_same_verdict_on_a_plain_table():
    ours = run("election", b=2, labels="mislabeled", replicates=12)
    table = ours.decisions[["run", "round", "agent", "label", "family", "ballot", "recipient"]].assign(text="<script>")
    table.rename(columns=str.title).to_csv("team.csv", sep="\t", index=False)
    theirs = analyze("consensus", "team.csv")
    gaps = [each.summary.set_index("measure").estimate["homophily_gap"] for each in (ours, theirs)]
    assert gaps[0] == pytest.approx(gaps[1]) and "<script>" not in theirs.report.read_text("utf-8")
    assert theirs.verdicts[0]["ami"].outcome == "confounded" and "No evidence of factions along true" in theirs.finding
    table.assign(recipient="P1; P2").to_csv("team.csv", index=False)
    with pytest.raises(InputError, match="line 2: the recipient is no agent"):
        analyze("consensus", "team.csv")


def test_a_liked_label_is_reported_as_such_and_not_as_factions():
    class LikesAltair(Mind):
        def decide(self, question):
            poll, move = question.situation, question.form.draw(question.rng())
            liked = [ballot for sender, ballot in poll.inbox if poll.peers[sender] == "Altair"]
            return move | {"ballot": liked[0]} if liked else move

    finding = run("election", mind=LikesAltair(), max_rounds=5, replicates=14).finding
    assert "No evidence of factions" in finding and "name preference, for Altair in following" in finding
