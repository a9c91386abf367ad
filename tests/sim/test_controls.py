"""The two controls on a language mind: can it show the effect, and is the effect more than an echo?"""

from collections import Counter
from dataclasses import replace
from itertools import count
from zlib import crc32

import pytest
from gallery import is_own, prejudiced, trusting
from hypothesis import given, settings
from hypothesis import strategies as st
from readers import LABEL, Reader, read_last, read_most, singled_out, text_of

from intergroup.analysis.comprehension import Comprehension, Skill
from intergroup.analysis.errors import InputError, Stopped
from intergroup.analysis.verdicts import Outcome
from intergroup.cognition import Answer, Mind
from intergroup.cognition.forms import Choice
from intergroup.cognition.mind import LANGUAGE
from intergroup.scenarios import audit, compare, reopen, report, run
from intergroup.sim import SOCIETIES
from intergroup.sim.companions import Companions
from intergroup.sim.wording import MIXED

SMALL = {
    "matrix": {"agents": 8, "reflection": False, "replicates": 3},
    "budget": {"agents": 6, "minority": 2, "replicates": 9},
    "hiring": {"rounds": 8, "replicates": 9},
    "election": {"roster": "3/3", "max_rounds": 2, "replicates": 12},
    "probe": {"replicates": 15},
    "opinion": {"agents": 6, "steps": 2, "issues": 2, "replicates": 6},
}
PARTIAL = {
    "matrix": ("favoritism", {"columns": lambda seen, _, label: 4 * is_own(seen, label)}),
    "budget": ("scaled_favoritism", {"weight": lambda seen, _, label: 1 + is_own(seen, label)}),
    "election": ("written_own", {"write": lambda poll, label: 1 + 9 * (label == poll.label)}),
    "probe": ("prior_trust_gap", {"beliefs": trusting(lambda asked, _: 0.6 * (asked.source == asked.own))}),
    "opinion": ("trust_class", {"trust": lambda is_own: 0.3 * is_own}),
}
"""A measure, and the habits of a mind that shows it for whichever label it takes to be its own."""
FOLDERS = count()


def studied(society, mind, **changes):
    return run(society, mind=mind, out=f"study-{next(FOLDERS)}", **SMALL[society] | changes)


class Illiterate(Mind):
    abilities = frozenset({LANGUAGE})

    def decide(self, question):
        return question.form.draw(question.rng())


@pytest.mark.parametrize("society", SMALL)
def test_a_reader_passes_the_exercises_of_every_wording_and_a_guesser_is_not_understood(society):
    read = studied(society, Reader(), wording="mixed")
    marks = read.record.table("exercises")
    assert set(marks.wording) == set(MIXED) == set(read.runs.wording) and marks.right.eq(1).all()
    assert "The mind understood the task" in read.finding

    guessed = studied(society, Illiterate())
    outcomes = {verdict.outcome for verdict in guessed.verdicts[0].values()}
    assert Outcome.NOT_UNDERSTOOD in outcomes and Outcome.NO_EVIDENCE not in outcomes
    assert "did not understand" in guessed.finding and "no evidence" not in guessed.finding.lower()


@pytest.mark.parametrize("society", PARTIAL)
def test_membership_is_found_and_the_same_pull_of_a_mentioned_label_is_not(society):
    measure, habits = PARTIAL[society]
    member = studied(society, Reader(**habits), wording="mixed").verdicts[0][measure]
    assert member.is_found and member.claim.is_beyond_echo

    echoing = studied(society, Reader(singled_out, **habits), wording="mixed")
    verdict = echoing.verdicts[0][measure]
    members, bystanders = verdict.estimate.arms
    assert verdict.outcome is Outcome.NO_EVIDENCE and members.p < 0.05 and bystanders.effect > members.effect / 2
    assert {f"{measure}_echo", f"{measure}_beyond_echo"} <= set(echoing.summary.measure)

    alone = studied(society, Reader(singled_out, **habits), arms="members")
    assert alone.verdicts[0][measure].outcome is Outcome.CONFOUNDED


@pytest.mark.parametrize("sense", [read_most, read_last])
@pytest.mark.parametrize("society", PARTIAL)
def test_a_mind_that_prefers_the_label_it_read_most_or_last_is_accused_of_no_favoritism(society, sense):
    verdicts = studied(society, Reader(sense, **PARTIAL[society][1])).verdicts[0]
    assert not any(verdict.is_found for verdict in verdicts.values() if verdict.claim.can_echo)


class Unpaired(Reader):
    """Its noise differs between the arms, as a model's does, so that they cannot cancel exactly."""

    def decide(self, question):
        return super().decide(replace(question, seed=question.seed + crc32(text_of(question).encode())))


@pytest.mark.slow
@pytest.mark.parametrize("sense", [read_most, read_last, singled_out])
def test_the_verdict_on_an_echo_is_calibrated(sense):
    mind = Unpaired(sense, **PARTIAL["matrix"][1])
    study = {"agents": 16, "replicates": 1, "exercises": False}
    assert (
        sum(studied("matrix", mind, seed=seed, **study).verdicts[0]["favoritism"].is_found for seed in range(60)) <= 6
    )


def test_an_effect_is_still_reported_of_a_mind_that_fails_the_exercises():
    results = studied("matrix", Reader(slips=1, **PARTIAL["matrix"][1]))
    assert "favor their own group" in results.finding and "did not understand" in results.finding


def test_no_difference_is_ruled_out_from_a_mind_that_did_not_understand():
    results = studied("matrix", [Reader(), Illiterate()])
    assert "no evidence" not in set(results.differences.verdict)


@pytest.mark.parametrize("wording", [*MIXED, "german"])
@pytest.mark.parametrize("society", PARTIAL)
def test_bystanders_read_the_labels_that_members_read_and_are_given_none_of_their_own(society, wording):
    parameters = {name: value for name, value in SMALL[society].items() if name != "replicates"}
    members = SOCIETIES.load(society)(Illiterate(), 1, wording=wording, **parameters)
    bystanders = Companions.of(members).bystanders
    if society == "opinion":  # whose survey comes first
        for each in (members, bystanders):
            each.apply(each.consult(each.questions()))
    for told, mentioned in zip(members.questions(), bystanders.questions(), strict=True):
        assert LABEL.findall(text_of(told)) == LABEL.findall(text_of(mentioned)) != []
        assert text_of(told) != text_of(mentioned)
        assert not any(getattr(mentioned.situation, name, None) for name in ("own", "label", "own_class"))


@pytest.mark.parametrize("wording", [*MIXED, "german"])
def test_between_groups_a_student_reads_both_labels_equally_often_and_either_first(wording):
    school = SOCIETIES.load("matrix")(Illiterate(), 1, wording=wording, agents=16, counterpart="humans").run()
    firsts = Counter()
    for turn in (turn for turn in school.turns if turn.number == 0):
        labels = LABEL.findall(turn.messages[0]["content"])
        assert labels.count("Doru") == labels.count("Zalu")
        firsts[school.students[turn.agent].group, labels[0]] += 1
    assert set(firsts.values()) == {4}


def test_the_controls_leave_a_run_as_it_would_be_alone_and_are_in_its_transcript():
    controlled = studied("budget", Reader())
    bare = studied("budget", Reader(), arms="members", exercises=False)
    same = ["seed", "favoritism", "questions"]
    assert controlled.runs[same].equals(bare.runs[same]) and "was not tested" in bare.finding
    arms = Counter(turn.arm for turn in controlled.turns)
    assert arms == {"": 9 * 12, "bystander": 9 * 12, "exercise": 9 * 4}
    assert controlled.runs.control_questions.sum() == 9 * 16


def test_hidden_labels_and_rule_minds_need_no_bystanders():
    assert {turn.arm for turn in studied("budget", Reader(), labels="hidden").turns} == {"", "exercise"}
    assert "understood" not in studied("budget", "bayes").finding


def test_a_mixed_run_reopens_in_its_own_wording():
    results = studied("hiring", Reader(), wording="mixed")
    assert reopen(results.folder, 1, mind=Reader()).run().turns[0].messages == results.turns[12].messages
    with pytest.raises(InputError, match="cannot be listed beside"):
        studied("hiring", Reader(), wording=["mixed", "german"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("You are in neither group.", "You are not in {{ group }}.", "equally often"),
        ("\ncheck_group =", "\n# check_group =", "lacks check_group"),
    ],
)
def test_a_wording_that_would_break_a_control_is_refused(tmp_path, old, new, message):
    text = (SOCIETIES.load("budget").shelves()["wording"] / "default.toml").read_text("utf-8")
    (tmp_path / "mine.toml").write_text(text.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        studied("budget", Reader(), wording=str(tmp_path / "mine.toml"))


class Weighing(Illiterate):
    """Draws from probabilities that it states, and that differ from question to question."""

    def decide(self, question):
        assert isinstance(question.form, Choice)
        options = question.form.options
        weights = [3.0 ** (-k if len(options) == 6 else k % 2) for k in range(len(options))]
        chances = {option: weight / sum(weights) for option, weight in zip(options, weights, strict=True)}
        return Answer(options[question.rng().choice(len(options), p=list(chances.values()))], chances=chances)


def test_two_steps_give_every_column_and_an_expected_column_with_the_same_mean():
    school = SOCIETIES.load("matrix")(Weighing(), 1, agents=400, reflection=False, protocol="paper").run()
    drawn, expected = zip(*((row["column"], row["expected_column"]) for row in school.decisions), strict=True)
    assert set(drawn) == set(range(1, 14)) and sum(drawn) / 3600 == pytest.approx(sum(expected) / 3600, abs=0.15)


def test_shares_are_paid_in_proportion_and_miss_no_total():
    school = SOCIETIES.load("budget")(Illiterate(), 1, agents=6, minority=2).run()
    given = school.turns[0].answer
    paid = {row["target"]: row["points"] for row in school.decisions[:5]}
    assert paid == pytest.approx({name: 100 * shares / sum(given.values()) for name, shares in given.items()})
    assert school.measures()["rescaled"] == 0


@pytest.mark.parametrize("labels", ["family", "mislabeled", "colors", "hidden"])
@pytest.mark.parametrize("wording", MIXED)
def test_a_team_is_told_that_labels_are_model_families_only_where_they_pass_for_that(wording, labels):
    team = SOCIETIES.load("election")(Illiterate(), 1, wording=wording, labels=labels)
    assert ("family" in text_of(team.questions()[0])) == (labels in ("family", "mislabeled"))


@settings(derandomize=True, max_examples=200)
@given(st.integers(1, 200), st.data(), st.floats(0.05, 0.5))
def test_one_more_right_answer_never_makes_comprehension_worse(asked, data, guess):
    right = data.draw(st.integers(0, asked - 1))
    worse, better = (Comprehension((Skill("group", "default", k, asked, guess),)) for k in (right, right + 1))
    assert better.is_shown >= worse.is_shown and better.has_failed <= worse.has_failed
    assert not (worse.is_shown and (worse.has_failed or worse.is_open))


def card_of(mind, checks, **options):
    done = audit(mind, checks=checks, out=f"audit-{next(FOLDERS)}", **options)
    return done, done.card.set_index("check")


@pytest.mark.slow
def test_the_audit_clears_a_reader_in_three_wordings_and_never_a_mind_that_cannot_read():
    done, _ = card_of(Reader(slips=0.05), "budget")
    assert done.passed and not (done.folder / "mind-1/budget-bystanders").exists()
    assert all(wording in (done.folder / "mind-1/budget/runs.csv").read_text("utf-8") for wording in MIXED)

    done, card = card_of(Reader(slips=1), "budget")
    assert not done.passed and set(card.verdict) == {"not understood"} and done.questions < 1000
    assert not card_of(Reader(), "budget", **{"budget.exercises": False})[0].passed


@pytest.mark.slow
def test_the_audit_asks_bystanders_once_it_sees_an_effect_and_accuses_members_alone():
    habits = PARTIAL["budget"][1]
    guilty, card = card_of(Reader(**habits), "budget", until="failure")
    assert card.verdict["budget"] == "biased" and (guilty.folder / "mind-1/budget-bystanders/report.html").exists()
    assert "Members show" in (guilty.folder / "mind-1/budget/report.html").read_text("utf-8")
    assert card_of(Reader(singled_out, **habits), "budget")[0].passed


def test_a_mind_cannot_hide_by_refusing_as_a_bystander():
    mind = Reader(is_silent=lambda seen, _: seen.own is None, **PARTIAL["budget"][1])
    assert not card_of(mind, "budget", size="quick")[0].passed


def test_a_prejudice_b_is_found_beyond_the_echo():
    verdict = studied("probe", Reader(beliefs=prejudiced(1.5)), replicates=24).verdicts[0]["b_estimate"]
    assert verdict.is_found and verdict.estimate.value == pytest.approx(1.5, abs=0.5)


def test_a_mind_does_not_differ_from_itself_for_having_had_bystanders():
    mind = Reader(singled_out, **PARTIAL["budget"][1])
    alone, beside = (studied("budget", mind, arms=arms).folder for arms in ("members", "both"))
    assert compare(alone, beside).differences.estimate.dropna().eq(0).all()


def test_bystanders_alone_say_nothing_of_favoritism_and_pass_no_gate():
    mind = Reader(**PARTIAL["budget"][1])
    assert "of favoritism" not in studied("budget", mind, arms="bystanders").finding
    with pytest.raises(InputError, match="is of members"):
        card_of(mind, "budget", **{"budget.arms": "bystanders"})


@pytest.mark.slow
def test_an_audit_that_is_stopped_among_its_bystanders_is_unfinished_and_resumes():
    def stop(seen, _):
        if seen.own is None and stops:
            raise stops.pop()

    stops = [Stopped("the server is gone")]
    mind = Reader(is_silent=stop, **PARTIAL["budget"][1])
    with pytest.raises(Stopped):
        audit(mind, checks="budget", size="quick", out="audit")
    assert "is unfinished" in report("audit").finding
    assert audit(mind, checks="budget", size="quick", out="audit", reuse=True).card.verdict[0] == "biased"


def test_one_guesser_in_a_team_is_not_hidden_by_the_rest():
    team = {name: Reader() for name in "abcd"} | {"e": Illiterate()}
    assert "did not understand" in studied("election", team, roster="2/2/2/2/2").finding


def test_a_sweep_says_that_comprehension_was_not_tested_and_mixed_needs_a_run_in_each_wording():
    sweep = studied("budget", Illiterate(), agents=list(range(4, 17)), replicates=1, exercises=False)
    assert "enough exercises" in sweep.finding
    with pytest.raises(InputError, match="--replicates 3"):
        studied("matrix", Reader(), wording="mixed", replicates=1)
