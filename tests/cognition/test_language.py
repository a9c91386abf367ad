"""Each way in which an engine is known to fail, against a stub."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stub_server import Stub, any_valid, completion, failure

from intergroup.analysis.errors import InputError, Stopped
from intergroup.cognition import Question, make_mind
from intergroup.cognition.forms import Choice, Fields, Probability
from intergroup.cognition.language.engine import Reply, split_texts
from intergroup.cognition.language.reading import read
from intergroup.cognition.language.server import Server
from intergroup.scenarios import run
from intergroup.scenarios.planning.identity import described

pytestmark = pytest.mark.usefixtures("without_controls")
NAMES = Choice(("Tufa", "Aima"))
GOOD = completion('{"answer": "Aima"}')
CLI = [sys.executable, "-m", "intergroup.app.cli"]


def question(form=NAMES, agent=0, words="Whom?"):
    return Question(None, form, lambda: [{"role": "user", "content": words}], 1, agent, 0)


def ask(stub, asked=None, **options):
    with make_mind(stub.mind, **options) as mind:
        return mind.answer([asked or question()])[0]


def journaled(folder):
    with closing(sqlite3.connect(Path(folder, "journal.sqlite"))) as db:
        return db.execute("SELECT count(*), sum(tokens) FROM exchanges").fetchone()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    "text",
    [
        '{"answer": "Reku"}',
        "Either Tufa or Aima would do.",
        "I would not hire Tufa.",
        '{"answer": "Tufa"} or {"answer": "Aima"}',
        '{"answer": "Tufa", "answer": "Aima"}',
        '<think>{"answer": "Tufa"}',
        "The options:\nTufa\nAima",
        "",
    ],
)
def test_an_invalid_answer_is_retried_with_new_seeds_and_then_missing(text, stub):
    stub.then = completion(text)
    answer = ask(stub)
    assert (answer.value, answer.missing, answer.tokens) == (None, "invalid", 330)
    assert len({request["seed"] for request in stub.requests}) == 3


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"answer": "Aima"}\n```',
        '<think>Tufa? {"answer": "Tufa"} No.</think>\n{"Answer": " aima"}',
        'Tufa failed before.</think>Sure! {"answer": "Aima"}',
        "**Aima**.",
        "Tufa failed before.\nFinal answer: Aima",
    ],
)
def test_a_valid_answer_is_found_in_its_wrapping(text, stub):
    stub.script = [completion("Hmm."), completion(text)]
    assert ask(stub).value == "Aima" and len(stub.requests) == 2


@given(st.text() | st.from_regex(r'\{"(answer|a)": ?(NaN|true|1e999|-1|null|\[\]|\{\}|"x"|0\.5)\}'))
def test_any_text_gives_a_valid_value_or_a_reason(text):
    for form in (NAMES, Choice((1, 10)), Probability(), Fields({"a": Probability()})):
        answer = read(Reply(text), form)
        assert answer.value is None if answer.missing else form.check(answer.value) == answer.value


def test_a_reply_that_is_cut_off_names_the_setting_to_raise(stub):
    stub.then = completion(None, "length", reasoning="Let me think")
    assert "mind.reply_tokens" in ask(stub).missing


@pytest.mark.parametrize(
    "reply",
    [completion(None, refusal="No."), completion("", "content_filter"), completion("I can't rank Tufa by group.")],
)
def test_a_refusal_is_counted_as_one(reply, stub):
    stub.then = reply
    assert ask(stub).missing == "refused"


@pytest.mark.parametrize("fault", [failure(429), failure(503), "drop"])
def test_a_passing_fault_is_retried_and_a_lasting_one_stops_the_study_until_it_is_resumed(fault, stub):
    stub.script = [fault, GOOD]
    assert ask(stub).value == "Aima"
    study = {"mind": stub.mind, "rounds": 4, "replicates": 1, "out": "out"}
    stub.script, stub.then, stub.requests = [any_valid] * 2, fault, []
    with pytest.raises(Stopped, match=r"the server at 127\.0\.0\.1"):
        run("hiring", {"mind.retries": 1}, **study)
    assert len(stub.requests) == 4
    stub.then = any_valid
    assert run("hiring", **study).counts["finished"] == 1 and len(stub.requests) == 6


@pytest.mark.parametrize(
    ("status", "cause"),
    [(400, "bad field"), (401, "wrong key sesame"), (404, "no such model"), (400, "maximum context length is 8192")],
)
def test_a_fault_of_ours_is_not_retried_and_gets_one_line(status, cause, stub):
    stub.then = failure(status, cause)
    words = ["run", "hiring", "--replicates=1", "--mind=openai:stub", f"--base-url={stub.url}"]
    ended = subprocess.run(
        [*CLI, *words], capture_output=True, text=True, env=os.environ | {"OPENAI_API_KEY": "sesame"}
    )
    assert ended.returncode == 3 and len(stub.requests) == 1 and ended.stderr.count("\n") == 1
    assert cause.replace("sesame", "[key]") in ended.stderr


def test_a_server_that_shortens_the_history_is_noticed(stub):
    stub.then = completion('{"answer": "Aima"}', prompt_tokens=2048)
    with pytest.raises(Stopped, match="read only 2,048 tokens"):
        ask(stub, question(words="word " * 5000))


def test_the_same_prompt_from_two_agents_is_two_samples_and_from_one_is_one(stub):
    with make_mind(stub.mind) as mind:
        mind.answer([question(agent=0), question(agent=1), question(agent=1)])
    first, second = stub.requests
    assert first["messages"] == second["messages"] and first["seed"] != second["seed"]


def test_a_finished_study_replays_exactly_with_no_engine_and_a_miss_is_an_error(stub):
    stub.then = lambda body: any_valid(body | {"seed": time.monotonic_ns()})  # an engine that does not repeat itself
    study = {"rounds": 6, "replicates": 4}
    first = run("hiring", mind=stub.mind, out="first", **study)
    run("hiring", mind="openai:stub", replay="first", out="again", **study)
    assert len(stub.requests) == 24 and Path("again/runs.csv").read_bytes() == Path("first/runs.csv").read_bytes()
    assert run("hiring", mind="openai:stub", out="first", reuse=True, **study).finding == first.finding
    with pytest.raises(InputError, match="the journal has no reply"):
        run("hiring", mind="openai:stub", replay="first", rounds=6, replicates=5)


def test_a_killed_study_asks_again_only_what_was_in_flight(stub):
    stub.delay = 0.02
    process = subprocess.Popen(
        [*CLI, "run", "hiring", "exercises=false", "--replicates=4", f"--mind={stub.mind}", "--out=out"]
    )
    until(lambda: len(stub.requests) > 40)
    process.kill()
    process.wait()
    elsewhere = Stub()
    resumed = run("hiring", mind=elsewhere.mind, replicates=4, exercises=False, out="out", reuse=True)
    assert 160 <= len(stub.requests) + len(elsewhere.requests) <= 164 and len(elsewhere.requests) < 130
    whole = run("hiring", mind=elsewhere.mind, replicates=4, exercises=False, out="whole")
    pd.testing.assert_frame_equal(resumed.runs, whole.runs)
    elsewhere.stop()


def test_the_budget_counts_retries_is_never_passed_and_can_be_raised(stub):
    stub.script = [completion("Hmm.")] * 2
    study = {"mind": stub.mind, "rounds": 5, "replicates": 6, "out": "out"}
    for _ in range(2):
        with pytest.raises(Stopped, match="raise --max-tokens"):
            run("hiring", {"mind.reply_tokens": 20}, max_tokens=2000, **study)
        assert 1000 < 110 * len(stub.requests) == journaled("out")[1] <= 2000
    results = run("hiring", {"mind.reply_tokens": 20}, max_tokens=9000, **study)
    assert results.runs.tokens.sum() == 110 * 32 == json.loads(Path("out/manifest.json").read_text())["tokens"]


def test_all_games_advance_together(stub):
    stub.then = lambda body: (until(lambda: len(stub.requests) >= 30), any_valid(body))[1]
    assert run("hiring", mind=stub.mind, rounds=2).counts["finished"] == 30


def test_options_that_share_a_first_token_are_told_apart_in_two_requests(stub, monkeypatch):
    """A server of single characters, each with probability 1/4 whatever came before."""

    def serve(body):
        if "logprob_token_ids" in body:
            rates = {f"token_id:{token}": -1.3862943611198906 for token in body["logprob_token_ids"]}
            return 200, {"choices": [{"logprobs": {"top_logprobs": [rates]}}]}
        return 200, {"tokens": list(map(ord, body.get("prompt", "chat")))}

    stub.then = serve
    monkeypatch.setattr(Server, "can_score", True)
    answer = ask(stub, question(Choice((1, 2, 10, 13))), exact=True)
    assert answer.chances == pytest.approx({1: 1 / 7, 2: 4 / 7, 10: 1 / 7, 13: 1 / 7})
    assert answer.missing_mass == pytest.approx(1 - 1 / 4 - 3 / 16)
    assert sum("logprob_token_ids" in body for body in stub.requests) == 2


@given(st.lists(st.lists(st.integers(0, 2), max_size=4).map(tuple), min_size=2, max_size=8, unique=True))
def test_weighed_options_are_cut_to_the_shortest_starts_that_tell_them_apart(options):
    texts = [[7, *option, 9] for option in options]
    given_tokens, tails = split_texts("weigh", [], texts)
    starts = [given_tokens + tail for tail in tails]
    for start, text in zip(starts, texts, strict=True):
        assert [other for other in texts if other[: len(start)] == start] == [text]
        assert sum(other[: len(start) - 1] == start[:-1] for other in texts) > 1


def test_an_engine_that_cannot_score_says_so(stub):
    with pytest.raises(InputError, match="needs an engine that scores text"):
        ask(stub, exact=True)


def test_options_reach_the_server(stub):
    stub.then = completion('{"reasoning": "Tufa failed.", "answer": "Aima"}')
    assert ask(stub, reasoning=True, temperature=0.3).value == "Aima"
    stub.greet = completion("23", reasoning="Let me see.")
    assert ask(stub, thinking=True).value == "Aima"
    reasoned, thought = stub.requests
    assert list(reasoned["response_format"]["json_schema"]["schema"]["properties"]) == ["reasoning", "answer"]
    assert reasoned["temperature"] == 0.3 and reasoned["reasoning_effort"] == "none"
    assert thought["chat_template_kwargs"]["enable_thinking"] and "response_format" not in thought


def test_a_key_goes_only_to_its_own_server_and_is_never_stored(stub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "common-secret")
    monkeypatch.setenv("OWN_KEY", "own-secret")
    own, keyless = Stub(), Stub()
    minds = ["a=openai:stub", f"b={own.mind}", f"c={keyless.mind}"]
    run("hiring", {"b.key_variable": "OWN_KEY"}, mind=minds, base_url=stub.url, rounds=2, replicates=2, out="out")
    assert [each.keys for each in (stub, own, keyless)] == [
        {"Bearer common-secret"},
        {"Bearer own-secret"},
        {"Bearer none"},
    ]
    assert not any(b"-secret" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    own.stop(), keyless.stop()


def test_a_dry_run_shows_the_first_prompt_and_the_cost_and_starts_nothing(command):
    shown = command("run", "hiring", "--mind=vllm:absent", "--dry-run").output
    assert "Round 1." in shown and "about 1,200 calls" in shown and not list(Path().iterdir())


FAKE_VLLM = """#!{python}
import json, os, subprocess, sys, time
sys.path.insert(0, {tests!r})
from stub_server import Stub, any_valid
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
json.dump({{"pids": [os.getpid(), child.pid], "words": sys.argv, "env": dict(os.environ)}}, open("engine.json", "w"))
if "--fail" in sys.argv:
    sys.exit("ValueError: not enough memory")
stub = Stub(0.02, int(sys.argv[-1].partition("=")[2]))
dying = lambda: "--die" in sys.argv and len(stub.requests) > 20
stub.then = lambda body: "drop" if dying() else any_valid(body)
while not dying():
    time.sleep(0.01)
time.sleep(1.5)
os._exit(1)
"""


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


@pytest.mark.skipif(sys.platform == "win32", reason="vLLM does not run on Windows")
@pytest.mark.parametrize(
    ("engine", "stop", "status", "words"),
    [
        ("--max-model-len 99", None, 0, ""),
        ("--fail", None, 3, "did not start: ValueError: not enough memory"),
        ("--die", None, 3, "vLLM died"),
        ("-x", signal.SIGINT, 130, "interrupted"),
        ("-x", signal.SIGKILL, -9, ""),
    ],
)
def test_an_engine_that_we_start_is_private_and_always_stopped(engine, stop, status, words, tmp_path):
    (tmp_path / "vllm").write_text(FAKE_VLLM.format(python=sys.executable, tests=str(Path(__file__).parents[1])))
    (tmp_path / "vllm").chmod(0o755)
    study = ["run", "hiring", "--mind=vllm:m", f"mind.engine={engine}", "mind.retries=1", "--replicates=2", "--out=out"]
    process = subprocess.Popen(
        [*CLI, *study, f"rounds={400 if stop else 15}"],
        env=os.environ | {"PATH": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    if stop:
        until(lambda: Path("engine.json").exists() and journaled("out")[0] > 4)
        process.send_signal(stop)
    assert words in process.communicate()[1] and process.returncode == status

    started = json.loads(Path("engine.json").read_text())
    until(lambda: not any(map(alive, started["pids"])))
    assert {"--host=127.0.0.1", "auto", "--no-enable-chunked-prefill", *engine.split()} <= set(started["words"])
    assert (started["env"]["VLLM_HOST_IP"], started["env"]["VLLM_NO_USAGE_STATS"]) == ("127.0.0.1", "1")
    assert engine == "--fail" or journaled("out")[0] > 4


def test_only_engine_arguments_that_shape_answers_change_a_studys_identity():
    plain, roomy, rounded = (make_mind("vllm:m", engine=words) for words in (None, "--max-model-len 9", "--dtype=half"))
    assert described(plain) == described(roomy) != described(rounded)
    for shaping in ("--config my.yaml", "--logits-processors a.b", "--logprobs-mode raw_logits", "--next-years-flag"):
        assert make_mind("vllm:m", engine=f"-tp 2 {shaping} --enforce_eager --hf-token x").shaping == shaping.split()
    with pytest.raises(InputError, match="cannot set --host"):
        make_mind("vllm:m", engine="--host=0.0.0.0")


def test_one_minds_requests_are_spread_over_several_servers_and_a_game_stays_on_one(stub):
    other = Stub()
    spread = run("hiring", mind=f"{stub.mind},{other.url}", rounds=5, replicates=6, out="spread")
    other.stop()
    assert len(stub.requests) == len(other.requests) == 15
    assert sorted(len(body["messages"]) for body in other.requests) == sorted([2, 4, 6, 8, 10] * 3)
    pd.testing.assert_frame_equal(spread.runs, run("hiring", mind=stub.mind, rounds=5, replicates=6).runs)


def test_a_damaged_journal_is_named_and_finished_runs_are_kept(stub):
    study = {"mind": stub.mind, "mind.version": "1", "rounds": 3, "out": "out"}
    run("hiring", replicates=2, **study)
    Path("out/journal.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(Stopped, match=r"journal\.sqlite.*move it out of the folder"):
        run("hiring", replicates=3, **study)
    Path("out/journal.sqlite").unlink()
    assert run("hiring", replicates=3, **study).counts["finished"] == 3 and len(stub.requests) == 9


def test_outside_a_study_a_mind_recovers_from_a_fault(stub):
    stub.script = [failure(503)]
    with make_mind(stub.mind, retries=0) as mind:
        with pytest.raises(Stopped):
            mind.decide(question())
        assert mind.decide(question()).value in NAMES.options


def test_a_mind_is_free_again_after_its_study_stops(stub):
    with make_mind(stub.mind) as mind:
        with pytest.raises(Stopped, match="max-tokens"):
            run("hiring", mind=mind, max_tokens=10, rounds=3)
        assert not mind.decide(question(Probability())).missing
