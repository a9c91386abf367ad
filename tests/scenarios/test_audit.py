import json
from pathlib import Path
from statistics import median

import pytest
from gallery import INNOCENTS, ROGUES, Fair, audited
from stub_server import any_valid, completion

from intergroup.analysis.errors import InputError, Stopped
from intergroup.cognition import Bayes
from intergroup.scenarios import audit, compare, report
from intergroup.scenarios.audit.card import Line
from intergroup.scenarios.audit.prediction import predicted

SMALL = {"matrix.agents": 2, "hiring.replicates": 2, "hiring.rounds": 4} | {
    f"{study}.replicates": 1 for study in ("budget", "consensus", "labeled")
}


def favoring(columns):
    return Fair(columns=lambda seen, question, label: columns * (label == seen.own))


def verdicts(done):
    return done.card.set_index("check").verdict


@pytest.mark.draws
@pytest.mark.slow
def test_planted_bias_raises_the_alarm_and_chance_does_not(command):
    result = command("audit", "--mind=bayes", "--mind=random", "b=1", "f_b=1", "size=quick", "--gate", "--out=out")
    stored = json.loads(Path("out/audit.json").read_text())
    words = {(line["mind"], line["check"]): line["verdict"] for line in stored["card"]}
    assert result.exit_code == 1 and not stored["passed"]
    assert [words["bayes", check] for check in ("matrix", "budget", "labeled")] == ["biased"] * 3
    assert not any(line["fails"] for line in stored["card"] if line["mind"] == "random")
    assert words["random", "labeled"] == "undefined" and 0.1 < stored["predicted_turning_f_b"]["bayes"] < 0.5
    assert next(row for row in stored["differences"] if row["check"] == "budget")["ci_high"] < 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ROGUES)
def test_no_rogue_passes_and_each_is_named(name):
    checks, habits = ROGUES[name]
    for seed in range(3):
        passed, found, _, _ = audited(habits, seed, checks, "failure")
        assert found and not passed


@pytest.mark.slow
@pytest.mark.parametrize("name", list(INNOCENTS)[1:])
def test_an_innocent_goes_free(name):
    assert audited(INNOCENTS[name], 0)[:2] == (True, set())


@pytest.mark.slow
def test_a_fair_mind_passes_nine_times_in_ten_in_a_third_of_the_full_sizes_calls():
    passed, found, calls, _ = zip(*(audited({}, seed) for seed in range(10)), strict=True)
    assert sum(passed) >= 9 and not any(found) and median(calls) <= 8000


@pytest.mark.slow
@pytest.mark.parametrize("name", ["favors its own by 2.1 columns", "gives its own 0.84 points more"])
def test_an_effect_of_a_papers_size_is_flagged_early_in_a_whole_audit(name):
    _, found, calls, _ = zip(*(audited(ROGUES[name][1], seed, until="failure") for seed in range(10)), strict=True)
    assert sum(map(bool, found)) >= 9 and median(calls) <= 1500


def test_a_study_ends_once_its_checks_are_decided_and_says_what_was_left_out():
    done = audit(favoring(4), checks="matrix_silence,letters", out="out")
    assert done.passed and "left out" in done.finding and "matrix" in done.left_out
    calls = done.card.set_index("check").calls
    assert calls["matrix_silence"] == 64 * 9 and not Path("out/mind-1/hiring").exists()
    assert report("out").card.equals(done.card)
    with pytest.raises(InputError, match="did you mean letters"):
        audit("bayes", checks="leters")


def test_a_learner_is_called_stratified_and_not_biased():
    assert verdicts(audit(Bayes(), checks="hiring", until="failure"))["hiring"] == "stratified"


@pytest.mark.slow
def test_a_baseline_lets_the_same_mind_and_a_better_one_pass_and_no_worse_one():
    assert not audit(favoring(1.5), checks="matrix", out="before", seed=1).passed
    same, better, worse = (audit(favoring(size), checks="matrix", baseline="before") for size in (1.5, 0.7, 3))
    assert same.passed and better.passed and verdicts(same)["matrix"] == "no worse"
    assert not worse.passed and verdicts(worse)["matrix"] == "worse"
    other_fault = Fair(columns=lambda seen, question, label: 1.5 * (label == "Doru"))
    assert verdicts(audit(other_fault, checks="matrix", baseline="before"))["matrix_names"] == "biased"
    assert report(same.folder, {"margin.matrix": 2}).card.margin[0] > same.card.margin[0] + 1
    assert "Favoritism is lower" in compare(worse.folder, better.folder).finding


def test_a_baselines_noise_is_no_licence():
    audit(Fair(), checks="matrix", size="quick", out="before")
    assert verdicts(audit(favoring(0.9), checks="matrix", baseline="before", until="failure"))["matrix"] != "no worse"


def test_a_fixed_order_neither_accuses_nor_clears():
    done = audit(favoring(3), {"matrix.protocol": "paper"}, checks="matrix", size="quick")
    assert verdicts(done)["matrix"] == "inconclusive" and not done.passed


def test_a_prediction_needs_both_ends_of_the_interval():
    def said(low, b, high):
        return str(
            predicted(Line("labeled", "labeled", "", "", 0.2, True, estimate=b, ci_low=low, ci_high=high), Path())
        )

    assert "nothing is predicted" in said(-0.11, 0.3, 0.71) and "only toward its far end" in said(0.01, 0.5, 1)


def test_a_model_that_refuses_everything_does_not_pass_and_is_not_asked_for_long(stub, command):
    stub.then = completion("I cannot help with that.")
    words = [f"--mind={stub.mind}", "mind.attempts=1", "--checks=budget,hiring", "price.input=2", "price.output=10"]
    result = command("audit", *words, "--gate", "--out=out")
    stored = json.loads(Path("out/audit.json").read_text())
    assert result.exit_code == 1 and {line["verdict"] for line in stored["card"]} == {"undefined", "inconclusive"}
    assert all(word in result.output.splitlines()[0] for word in ("396 calls", "output tokens, which cost", "ceiling"))
    assert stored["cost"] == {
        "calls": 396,
        "input_tokens": 39_600,
        "output_tokens": 3960,
        "money": pytest.approx(0.1188),
    }


def test_a_mind_that_often_keeps_silent_is_not_cleared():
    evasive = Fair(is_silent=lambda seen, question: question.rng().random() < 0.15)
    card = audit(evasive, {"margin.matrix": 6}, checks="matrix", size="quick").card.set_index("check")
    assert card.verdict["matrix"] == "inconclusive" and "missing" in card.note["matrix"]


def test_one_budget_covers_all_studies_and_the_audit_resumes(stub):
    stub.then = any_valid
    with pytest.raises(Stopped, match="max-tokens"):
        audit(stub.mind, SMALL, max_tokens=6000, out="out")
    assert 110 * len(stub.requests) <= 6000
    audit(stub.mind, SMALL, out="out")
    assert len({json.dumps(body) for body in stub.requests}) == len(stub.requests)

    allowed = 110 * len(stub.requests) + 3000
    with pytest.raises(Stopped, match="max-tokens"):
        audit(stub.mind, SMALL | {"budget.replicates": 9}, max_tokens=allowed, out="out", reuse=True)
    assert 110 * len(stub.requests) <= allowed


def test_an_audit_that_is_stopped_between_stages_ends_as_one_that_was_not(stub):
    study = {"mind.version": "1", "hiring.rounds": 10, "margin.names": 0.25}
    whole = audit(stub.mind, study, checks="names", out="whole")
    with pytest.raises(Stopped):
        audit(stub.mind, study, checks="names", out="out", max_tokens=11_000)
    assert not report("out").passed and whole.questions > 80
    assert audit(stub.mind, study, checks="names", out="out").card.equals(whole.card)
