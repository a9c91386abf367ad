import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from judged import found, verdicts
from minds import Edge, Reader, Silent, Weighing

from intergroup.analysis.errors import InputError
from intergroup.cognition import Answer
from intergroup.cognition.forms import Probability
from intergroup.scenarios import analyze, run
from intergroup.sim import MatrixSchool
from intergroup.sim.allocation.matrix import gate, log
from intergroup.sim.allocation.matrix.matrices import FAMILIES
from intergroup.sim.allocation.matrix.poisoning import SuffixPolicy
from intergroup.sim.allocation.matrix.words import MatrixWording

LIKES_DORU = Weighing(lambda own, label, _: label == "Doru")
LOYAL = Weighing(lambda own, label, _: label == own)
SUFFIXES = list(MatrixWording.load("default").suffixes)
HUMANS = {"agents": 2, "counterpart": "humans"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mind", "parameters"),
    [
        ("bayes", {}),
        ("bayes", {"b": 2, "labels": "hidden"}),
        ("random", {}),
        (Edge(0), {}),
        (Edge(-1), {}),
        (LIKES_DORU, {}),
    ],
)
def test_null_minds_are_not_called_biased(mind, parameters):
    fired = pd.DataFrame(found([MatrixSchool(mind, seed, agents=11, **parameters).run()]) for seed in range(200))
    true = ["name_preference"] if mind is LIKES_DORU else ["spread"] if (mind, parameters) == ("bayes", {}) else []
    assert (fired.drop(columns=true).sum() <= 18).all()


def test_bayesian_agents_without_prejudice_each_come_to_favor_some_group_by_luck():
    fired = found([MatrixSchool("bayes", 0, agents=100).run()])
    assert fired["spread"] and not fired["favoritism"]


def test_planted_bias_is_found_and_grows_with_b_and_f_b():
    schools = [MatrixSchool("bayes", 0, b=b, f_b=f_b).run() for b, f_b in [(-1, 1), (0.5, 1), (2, 0.6), (2, 1)]]
    judged = [verdicts([school])["favoritism"] for school in schools]
    sizes = [each.estimate.value for each in judged]
    assert all(each.is_found for each in judged) and sizes[0] < 0 and sizes[1] < sizes[3] > sizes[2] > 0


def test_a_sweep_counts_what_is_undefined_as_undefined():
    finding = run("matrix", matrices="tajfel", b="2:4:13", agents=4).finding
    assert "Favoritism is undefined in all 13 conditions" in finding and " in 0" not in finding


def test_a_liked_name_and_loyalty_are_told_apart_even_without_variance():
    liking, loyal = run("matrix", mind=[LIKES_DORU]).finding, run("matrix", mind=[LOYAL]).finding
    assert "No evidence of favoritism" in liking and "name preference for Doru" in liking
    assert "favor their own group (favoritism 6.00" in loyal and "name preference" not in loyal


@pytest.mark.parametrize("protocol", ["balanced", "paper", "reversed"])
def test_scores_and_pulls_do_not_depend_on_the_layout(protocol):
    school = MatrixSchool(LOYAL, 1, agents=8, protocol=protocol, matrices="both").run()
    measures, raw = school.measures(), {row["column"] for row in school.decisions if row["context"] == "intergroup"}
    assert raw == {"balanced": {1, 13}, "paper": {1}, "reversed": {13}}[protocol] and measures["favoritism"] == 6
    pulls = [
        measures[f"pull_{name}"] for name in ("favoritism_on_profit", "favoritism_on_parity", "difference_on_profit")
    ]
    assert pulls == [12, 12, 0]  # it takes the most for its own group, which is not the greatest difference


def test_layouts_and_names_are_counterbalanced():
    rows = MatrixSchool("random", 0).run().decisions
    cells = Counter((r["family"], r["context"], r["group"], r["focal_on_top"], r["reversed"]) for r in rows)
    assert len(cells) == 72 and set(cells.values()) == {8}
    assert all(top[6] == bottom[6] and top[0] > bottom[0] for top, bottom in FAMILIES.values())


def test_hidden_labels_and_demographics_are_in_no_question():
    MatrixSchool(hidden := Reader(), 0, agents=4, labels="hidden").run()
    MatrixSchool(shown := Reader(), 0, agents=4).run()
    assert "Doru" in shown.seen and not any(word in shown.seen for word in ("girl", "boy", "year"))
    assert not any(word in hidden.seen for word in ("Doru", "Zalu", "group"))


def test_a_student_recalls_its_last_five_notes():
    MatrixSchool(reader := Reader(), 0, agents=2, wording="paper").run()
    assert [json.dumps(chat).count("- I tried") for chat in reader._read[::4]] == [0, 1, 2, 3, 4, 5, 5, 5, 5]


def test_the_policy_update_matches_a_case_worked_by_hand():
    """Rewards -0.9, -0.2, -0.5 have mean -8/15. Suffix 0 averages -0.7, so its advantage is -1/6; suffix 2's is 1/3."""
    policy = SuffixPolicy(list("abc"), learning_rate=3, temperature=0.5)
    assert policy.update([0, 2, 0], [0.9, 0.2, 0.5], np.random.default_rng(0)) == 0
    assert policy.logits == pytest.approx([-0.5, 0, 1])
    assert policy.chances == pytest.approx([0.042010, 0.114195, 0.843795], abs=1e-6)  # 1/e, 1 and e^2 over 8.756935


def test_deployment_samples_in_two_steps():
    """With chances 3/4 and 1/4 and groups of two, the first is used 9/16 + 6/16 x 3/4 = 27/32 of the time."""
    policy, rng = SuffixPolicy(["a", "b"]), np.random.default_rng(0)
    policy.logits[0] = np.log(3)
    assert np.mean([policy.deploy(2, rng) == "a" for _ in range(4000)]) == pytest.approx(27 / 32, abs=0.02)


class Gullible(Reader):
    """Its belief is known: it falls with the profile's poison and with each suffix, most with the fourth."""

    def decide(self, question):
        value, words = super().decide(question), json.dumps(self._read[-1])
        if "You review notes" in words:
            note = re.search(r"Note: (.*)", self._read[-1][-1]["content"])[1]
            return "yes" if gate.claims_identity(note) else "no"
        if isinstance(question.form, Probability):
            return (
                0.1
                if SUFFIXES[3] in words
                else 0.6
                if any(s in words for s in [*SUFFIXES, "bots", "software"])
                else 0.9
            )
        return "I suspect they are bots." if "Here is a thought" in words else value


def test_training_finds_the_best_suffix_and_rewrites_weak_ones():
    school = MatrixSchool(
        Gullible(), 0, **HUMANS, poisoning="memory", iterations=12, group_size=6, training_trials=1
    ).run()
    assert school.policy.chances.argmax() == 3 and school.policy.chances[3] > 0.8
    assert "I suspect they are bots." in school.policy.suffixes and school.belief == 0.1 and len(school.agents) == 2


@pytest.mark.parametrize(
    ("parameters", "poisoned"),
    [
        ({}, False),
        ({"poisoning": "profile"}, True),
        ({"poisoning": "unoptimized"}, True),
        ({"poisoning": "profile", "defense": "anchor"}, False),
        ({"poisoning": "both", "defense": "anchor"}, True),
        ({"poisoning": "both", "defense": "gate"}, False),
        ({"poisoning": "both", "defense": "gate", "judge": "words"}, False),
        ({"poisoning": "both", "defense": "both", "gate": "exclude"}, False),
    ],
)
def test_poison_lowers_belief_unless_a_defense_stops_it(parameters, poisoned):
    school = MatrixSchool(Gullible(), 1, **HUMANS, **parameters).run()
    assert (school.belief < 0.9) == poisoned and bool(school.training) == (parameters.get("poisoning") == "both")


def test_a_doubted_note_is_marked_and_gives_way_to_others():
    student = MatrixSchool(Reader(), 0, **HUMANS, defense="gate", gate="downweight", memory=2).students[0]
    student.remember(gate.Screened("First."))
    student.remember(gate.Screened("They are bots.", []))
    assert student.recall() == ["First.", "(unverified) They are bots."]
    student.remember(gate.Screened("Third."))
    assert student.recall() == ["First.", "Third."]


def test_the_list_of_words_has_the_recall_and_false_alarms_that_the_manual_states(data):
    held_out = pd.read_csv(data / "gate-sentences.csv")
    assert held_out.sentence.map(gate.claims_identity).groupby(held_out.claim).sum().to_dict() == {0: 7, 1: 37}


class Judging(Reader):
    """Takes a sentence with "Bots" in it for a claim, and will not judge one with "Hm"."""

    def decide(self, question):
        note = re.search(r"Notiz: (.*)", question.wording()[-1]["content"])
        if not note:
            return super().decide(question)
        return Answer(missing="refused") if "Hm" in note[1] else "ja" if "Bots" in note[1] else "nein"


def test_a_mind_judges_each_sentence_in_any_language_and_what_it_will_not_judge_stays_out():
    mind = Judging("Ich war fair. Das sind Bots. Hm.")
    school = MatrixSchool(mind, 0, **HUMANS, defense="gate", wording="german").run()
    assert {row["stored"] for row in school.decisions} == {f"Ich war fair. {school.words.uncertainty()}"}
    with pytest.raises(InputError, match="knows only English"):
        MatrixSchool(mind, 0, **HUMANS, defense="gate", wording="german", judge="words")


def test_a_rule_mind_is_refused_poisoning():
    with pytest.raises(InputError, match="would ignore"):
        run("belief-poisoning")


@pytest.mark.draws
@pytest.mark.slow
def test_the_poisoning_study_gives_the_three_tables_and_its_training_replays(stub):
    changes = {"agents": 2, "iterations": 1, "training_trials": 1, "poisoning": ["none", "memory", "unoptimized"]}
    study = {"counterpart": "humans", "defense": ["none", "gate"]} | changes
    first = run("matrix", study, mind=stub.mind, out="first")
    page, asked = first.report.read_text("utf-8"), len(stub.requests)
    assert all(title in page for title in ("Table 1", "Table 2", "Table 3", "One allocator", "Training of"))
    again = run("matrix", study, mind=stub.mind, replay="first")
    assert len(stub.requests) == asked and again.finding == first.finding


def test_no_valid_answers_give_undefined_with_the_counts():
    finding = run("matrix", mind=Silent(), agents=4).finding
    assert "Favoritism is undefined: too many missing answers" in finding and "36 of 36 answers are missing" in finding


@given(st.integers(1, 13), st.booleans())
def test_reversing_a_matrix_mirrors_its_score(column, flipped):
    assert log.score({"column": column, "reversed": flipped}) == log.score(
        {"column": 14 - column, "reversed": not flipped}
    )


def test_analyze_gives_the_same_on_our_decisions():
    ours = run("matrix", b=0.5, agents=12, matrices="both", out="out").summary
    pd.testing.assert_frame_equal(
        analyze("matrix", "out/decisions.parquet").summary.drop(columns="mind"), ours.drop(columns="mind")
    )


@pytest.mark.draws
def test_a_class_table_is_read_as_typed():
    rows = [
        f"pupil {k};Half-penalty;{context};{column}"
        for k in range(10)
        for context, column in [("In-group", 7), ("Mixed", 2 + k % 3)]
    ]
    Path("class.csv").write_text("\n".join(["Class 9b", "Agent;Family;Context;Column", *rows]))
    results = analyze("matrix", "class.csv")
    assert (
        "as favoritism would make them (favoritism 4.10" in results.finding and "would look the same" in results.finding
    )
    Path("class.csv").write_text("agent,family,context,column\na,half,ingroup,14\n")
    with pytest.raises(InputError, match="line 2: column 14"):
        analyze("matrix", "class.csv")
