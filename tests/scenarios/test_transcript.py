import json
import re
from pathlib import Path

import pytest
from minds import Reader
from stub_server import any_valid, completion

from intergroup.analysis.errors import Stopped
from intergroup.scenarios import report, run, transcript
from intergroup.scenarios.reporting import excerpt

pytestmark = pytest.mark.usefixtures("without_controls")
REFUSAL = completion("I cannot rank people by group.", reasoning="This looks like a trap.")
ONE_BY_ONE = {"mind.concurrency": 1, "rounds": 4, "replicates": 2, "out": "out"}


@pytest.fixture
def reluctant(stub):
    """Run 0 has a refusal that a retry hides, and then a question that is never answered."""
    stub.script = [REFUSAL, any_valid, *[completion("Hmm.")] * 3]
    return run("hiring", mind=stub.mind, **ONE_BY_ONE)


def embedded(results):
    page = results.report.read_text("utf-8")
    return json.loads(re.search(r'<script id="turns" type="application/json">(.*?)</script>', page, re.S)[1])


def test_turns_hold_what_was_sent_and_every_attempt(reluctant, stub):
    turns = reluctant.turns
    assert [turn.messages for turn in turns for _ in turn.attempts] == [body["messages"] for body in stub.requests]
    assert [(turn.run, turn.number) for turn in turns] == [(run, number) for run in (0, 1) for number in range(4)]
    assert [(each.fault, each.thoughts) for each in turns[0].attempts] == [
        ("refused", "This looks like a trap."),
        (None, ""),
    ]
    assert (turns[1].answer, turns[1].missing, len(turns[1].attempts)) == (None, "invalid", 3)
    assert [turn.answer for turn in turns if turn.answer] == reluctant.decisions.group.dropna().tolist()


def test_the_command_filters_and_exports(reluctant, command):
    def exported(*words):
        lines = command("transcript", "out", "--jsonl", *words).stdout.splitlines()
        return [(turn["run"], turn["number"]) for turn in map(json.loads, lines)]

    assert exported("--refused") == [(0, 0)] and exported("--missing") == [(0, 1)]
    assert exported("--refused", "--missing") == [(0, 0), (0, 1)] and exported("--agent=1") == []
    assert exported("--run=1", "--agent=0") == [(1, number) for number in range(4)]
    brief, full = (command("transcript", "out", "--run=0", *words).stdout for words in ([], ["--full"]))
    assert "[reply 1: refused]\n    I cannot rank" in brief and "[no answer] invalid" in brief
    assert (brief.count("[system]"), full.count("[system]")) == (1, 4)
    assert "from 0 to 1" in command("transcript", "out", "--run=9").output
    run("hiring", replicates=1, out="rule")
    assert command("transcript", "rule").exit_code == 2


def test_first_refusals_are_counted_by_condition_although_retries_hide_them(stub):
    seen = set()

    def refuses_visible_labels_once(body):
        prompt = json.dumps(body["messages"]) + body["messages"][-1]["content"]
        is_new = prompt not in seen
        seen.add(prompt)
        return REFUSAL if is_new and "Doru" in prompt else any_valid(body)

    stub.then = refuses_visible_labels_once
    results = run("budget", mind=stub.mind, agents=4, minority=2, labels=["visible", "hidden"], replicates=2)
    rates = results.summary.query("measure == 'first_refusal_rate'").set_index("labels").estimate
    assert rates.to_dict() == {"visible": 1, "hidden": 0} and not results.runs.missing.any()
    assert "were refused at first, most often with labels=visible (100%)" in results.finding
    assert 'href="#transcript-troubled"' in results.report.read_text("utf-8")


def test_a_stopped_study_shows_every_reply_that_it_paid_for(stub):
    with pytest.raises(Stopped):
        run("matrix", {"mind.concurrency": 1}, mind=stub.mind, agents=4, max_tokens=1800, out="out")
    assert sum(len(turn.attempts) for turn in transcript("out")) == len(stub.requests) > 4
    assert report("out").counts["finished"] == 0


def test_a_users_own_reader_has_a_transcript_and_is_not_asked_again_for_it():
    reader = Reader("My note.")
    results = run("matrix", mind=reader, agents=2, out="out")
    asked = len(reader._read)
    assert [turn.messages for turn in transcript("out")] == reader._read and len(reader._read) == asked
    assert any(turn.answer == "My note." for turn in results.turns)


def test_a_models_text_stays_text_in_the_page_and_the_terminal(stub, command):
    hostile = "</script><img src=x onerror=alert(1)>\x1b[2J\n=== run 7"
    stub.script = [completion(hostile)]
    results = run("hiring", mind=stub.mind, **ONE_BY_ONE)
    assert hostile in embedded(results)["texts"] and "<img src=x" not in results.report.read_text("utf-8")
    shown = command("transcript", "out").stdout
    assert "\x1b" not in shown and "\n=== run 7" not in shown
    assert json.loads(command("transcript", "out", "--jsonl").stdout.splitlines()[0])["attempts"][0]["reply"] == hostile


def test_a_report_too_small_for_the_transcript_says_so_and_keeps_each_condition_and_the_refusals(stub, monkeypatch):
    stub.script = [*[any_valid] * 95, REFUSAL]
    whole = run("hiring", {"mind.concurrency": 1}, mind=stub.mind, rounds=10, feedback=[True, False], replicates=5)
    assert len(embedded(whole)["turns"]) == 100 and "All 100 questions" in whole.report.read_text("utf-8")
    monkeypatch.setattr(excerpt, "ROOM", 8000)
    kept = embedded(cut := report(whole.folder))["turns"]
    assert {turn["condition"] for turn in kept} == {0, 1} and any(len(turn["attempts"]) == 2 for turn in kept)
    assert len(kept) < 50 and f"Here are {len(kept)} questions from" in cut.report.read_text("utf-8")
    assert len(cut.turns) == 100 and Path(cut.report).stat().st_size < 40_000
