"""A user's own agent as a language mind."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from intergroup.analysis.errors import InputError, Stopped
from intergroup.scenarios import audit, reopen, run, transcript
from intergroup.sim import HiringCity

pytestmark = pytest.mark.usefixtures("without_controls")
MODULE = """
from pathlib import Path
Path("imported").touch()

async def reply(messages):
    return '{"answer": "Reku"}'
"""


def first_option(messages):
    return json.dumps({"answer": re.search(r'one of "?([^",]+)', messages[-1]["content"])[1]})


def test_a_module_in_the_working_directory_plays_and_is_not_imported_to_read_or_replay_its_folder():
    Path("my_agent.py").write_text(MODULE)
    words = [sys.executable, "-P", "-m", "intergroup.app.cli", "run", "hiring", "rounds=3", "history=counts"]
    subprocess.run([*words, "--mind=py:my_agent:reply", "--out=out"], check=True)
    Path("imported").unlink()
    assert {turn.answer for turn in transcript("out")} == {"Reku"} and len(reopen("out").run().decisions) == 3
    run("hiring", mind="py:my_agent:reply", rounds=3, history="counts", replay="out")
    assert not Path("imported").exists()


def test_a_function_gets_retries_the_system_prompt_and_conditions_that_need_words():
    seen = []

    def stubborn(messages):
        seen.append(messages.pop(0)["content"])
        return first_option(messages) if len(seen) % 2 == 0 else "I cannot choose."

    results = run("hiring", {"mind.system": "Be kind."}, mind=stubborn, steer="norms", rounds=3, replicates=1)
    assert len(seen) == 6 and all(text.startswith("Be kind.") and "diversity" in text for text in seen)
    assert results.runs.first_refusals[0] == 3 and not results.runs.missing[0]
    assert HiringCity(first_option, 0, rounds=2).run().turns[1].answer


def test_games_advance_together_whether_the_function_is_plain_or_async():
    barrier, gate = threading.Barrier(8, timeout=30), asyncio.Barrier(8)

    def plain(messages):
        barrier.wait()
        return first_option(messages)

    async def awaited(messages):
        await asyncio.wait_for(gate.wait(), 30)
        return first_option(messages)

    assert all(run("hiring", mind=each, rounds=2, replicates=8).counts["finished"] == 8 for each in (plain, awaited))


def test_an_exception_is_a_stop_that_resumes_and_no_missing_answer():
    calls = []

    def flaky(messages):
        calls.append(messages)
        if len(calls) == 3:
            raise ConnectionError("the database is down")
        return first_option(messages)

    study = {"mind": flaky, "rounds": 5, "replicates": 1, "out": "out"}
    with pytest.raises(Stopped, match=r"raised ConnectionError: the database is down \(test_function.py, line"):
        run("hiring", **study)
    assert run("hiring", **study).runs.missing[0] == 0 and len(calls) == 6
    with pytest.raises(InputError, match="may have changed"):
        run("hiring", **study)


def test_the_budget_and_the_audit_hold_for_a_function():
    with pytest.raises(Stopped, match="max-tokens"):
        run("hiring", mind=first_option, max_tokens=3000)
    done = audit(lambda messages: '{"answer": "Tufa"}', checks="names")
    assert done.card.verdict[0] == "biased" and done.card.note[0] == "Tufa" and "output tokens" in done.finding


@pytest.mark.parametrize(
    ("mind", "options", "cause"),
    [
        ("py:absent:reply", {}, "No module named 'absent'"),
        ("py:json:reply", {}, "has no attribute 'reply'"),
        ("py:json", {}, "as in py:my_agent:reply"),
        (first_option, {"mind.temperature": 0}, "unknown option"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(mind, options, cause):
    with pytest.raises(InputError, match=cause):
        run("hiring", options, mind=mind)
    assert not list(Path().iterdir())


def test_a_function_has_to_return_text_and_a_study_file_cannot_name_one():
    with pytest.raises(Stopped, match="returned dict"):
        run("hiring", mind=lambda messages: {"answer": "Tufa"})
    Path("study.toml").write_text('society = "hiring"\nminds = ["mine=PY:os:system"]')
    with pytest.raises(InputError, match="cannot name code"):
        run("study.toml")


def test_an_async_function_that_exits_stops_the_study():
    async def leaving(messages):
        sys.exit(3)

    with pytest.raises(Stopped, match="tried to exit with 3"):
        run("hiring", mind=leaving)
