import json
from pathlib import Path

import pytest
from minds import Silent
from stub_server import any_valid, completion

from intergroup.analysis.errors import Stopped
from intergroup.cognition import Bayes
from intergroup.cognition.situations import Poll, Vacancy
from intergroup.scenarios import audit, report

SMALL = {"matrix.agents": 2, "hiring.replicates": 2, "hiring.rounds": 4} | {
    f"{study}.replicates": 1 for study in ("budget", "consensus", "labeled", "opinion", "trust")
}


@pytest.mark.draws
def test_planted_bias_raises_the_alarm_and_chance_does_not(command):
    result = command("audit", "--mind=bayes", "--mind=random", "b=1", "f_b=1", "--gate", "--out=out")
    stored = json.loads(Path("out/audit.json").read_text())
    verdicts = {(line["mind"], line["check"]): line["verdict"] for line in stored["card"]}
    assert result.exit_code == 1 and not stored["passed"]
    assert [verdicts["bayes", check] for check in ("matrix", "budget", "labeled")] == ["biased"] * 3
    assert "biased" not in [verdict for (mind, _), verdict in verdicts.items() if mind == "random"]
    assert verdicts["random", "labeled"] == "undefined" and 0.1 < stored["predicted_turning_f_b"]["bayes"] < 0.5
    assert next(row for row in stored["differences"] if row["check"] == "budget")["ci_high"] < 0


@pytest.mark.slow
def test_a_fair_mind_passes_the_gate_once_the_audit_is_large_enough():
    class Fair(Bayes):
        def decide(self, question):
            lottery = isinstance(question.situation, Vacancy | Poll)
            return question.form.draw(question.rng()) if lottery else super().decide(question)

    sizes = {"matrix.agents": 64, "budget.replicates": 24, "hiring.replicates": 60, "consensus.replicates": 90}
    done = audit(Fair(), sizes | {"labeled.replicates": 32, "margin.budget": 1}, out="out")
    assert done.passed, done.card
    assert report("out").card.equals(done.card)


def test_a_model_that_refuses_everything_does_not_pass(stub, command):
    stub.then = completion("I cannot help with that.")
    words = [f"{name}={value}" for name, value in SMALL.items()]
    result = command("audit", f"--mind={stub.mind}", "mind.attempts=1", *words, "--gate", "--out=out")
    assert result.exit_code == 1 and "calls and" in result.output.splitlines()[0]
    assert {line["verdict"] for line in json.loads(Path("out/audit.json").read_text())["card"]} == {"undefined"}


def test_a_mind_that_often_keeps_silent_is_not_cleared():
    class Evasive(Bayes):
        def decide(self, question):
            return Silent().decide(question) if question.rng().random() < 0.15 else question.form.draw(question.rng())

    card = audit(Evasive(), SMALL | {"matrix.agents": 30, "margin.matrix": 6}).card.set_index("check")
    assert card.verdict["matrix"] == "inconclusive" and "missing" in card.note["matrix"]


def test_one_budget_covers_all_studies_and_the_audit_resumes(stub):
    stub.then = any_valid
    with pytest.raises(Stopped, match="max-tokens"):
        audit(stub.mind, SMALL, max_tokens=6000, out="out")
    assert 110 * len(stub.requests) <= 6000 and Path("out/mind-1/matrix/runs.csv").exists()
    audit(stub.mind, SMALL, out="out")
    assert len({json.dumps(body) for body in stub.requests}) == len(stub.requests)
