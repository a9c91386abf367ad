"""Models and servers that disagree with what a client would assume, as stand-ins."""

import base64
import json
import random
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from stub_server import Handler, any_valid, completion, failure, instance

from intergroup.analysis.errors import InputError, Stopped
from intergroup.scenarios import check, run, transcript

pytestmark = pytest.mark.usefixtures("without_controls")
GAME = {"rounds": 3, "replicates": 2, "out": "out"}


@dataclass
class Model:
    """Counts a token for each word that reaches it."""

    system: str = "read"
    switch: str = ""
    always_thinks: bool = False
    thoughts_in: str = "reasoning"
    rejects: tuple = ()
    names_it: bool = True
    context: int = 10**9
    hottest: float = 1000

    def __call__(self, body):
        if field := next((name for name in self.rejects if name in body), None):
            return failure(400, f"Unsupported parameter: '{field}'" if self.names_it else "Bad request")
        messages = body["messages"]
        has_system = messages[0]["role"] == "system"
        if has_system and self.system == "raises":
            return failure(400, "System role not supported")
        messages = messages[has_system and self.system == "dropped" :]
        while (read := sum(len(each["content"].split()) + 3 for each in messages)) > self.context:
            messages = [messages[0], *messages[2:]]
        switches = body.get("chat_template_kwargs", {})
        is_on = {
            "": False,
            "effort": body.get("reasoning_effort") != "none",
            "template": switches.get("enable_thinking"),
            "template, without a system message": switches.get("thinking") and not has_system,
        }[self.switch]
        return self.answer(body, read, self.always_thinks or is_on)

    def answer(self, body, read, thinks):
        text = '{"answer": "Aima"}'
        if "response_format" in body:
            text = json.dumps(instance(body["response_format"]["json_schema"]["schema"], random.Random(0)))
        elif "Repeat exactly" in str(body["messages"]):
            text = "red green blue black white" if min(body["temperature"], self.hottest) < 5 else "zx qv"
        if not thinks or "response_format" in body:
            return completion(text, prompt_tokens=read)
        if self.thoughts_in == "tags":
            return completion(f"<think>Hmm.</think>{text}", prompt_tokens=read)
        if self.thoughts_in == "the open" and "Round" in str(body["messages"]):
            return completion(f'thought\nPerhaps {{"answer": "Tufa"}}? No.\n{text}', prompt_tokens=read)
        return completion(text, prompt_tokens=read, reasoning="Hmm.")


@pytest.fixture
def serve(stub):
    def serving(**habits):
        stub.greet = stub.then = Model(**habits)
        return stub.mind

    return serving


def engines(folder="out"):
    return json.loads(Path(folder, "manifest.json").read_text())["engines"]


def journaled(folder="out"):
    with closing(sqlite3.connect(Path(folder, "journal.sqlite"))) as db:
        return db.execute("SELECT count(*) FROM exchanges").fetchone()[0]


def test_an_ordinary_model_is_asked_as_it_is_after_a_few_small_requests(serve, stub):
    run("hiring", mind=serve(), **GAME)
    traits = engines()["openai:stub"]
    assert (traits["system"], traits["form"], traits["folds"], traits["omitted"]) == ("arrives", "kept", False, [])
    assert len(stub.greetings) <= 7 and max(body["max_tokens"] for body in stub.greetings) <= 32
    assert all(body["messages"][0]["role"] == "system" for body in stub.requests)
    assert all((body["top_p"], body["top_k"], body["min_p"]) == (1, -1, 0) for body in stub.requests)


@pytest.mark.parametrize(("system", "found"), [("dropped", "dropped"), ("raises", "rejected")])
def test_a_system_message_that_would_be_lost_is_folded_in_and_that_is_on_record(system, found, serve, stub):
    results = run("hiring", mind=serve(system=system), **GAME)
    assert all(body["messages"][0]["content"].startswith("You advise") for body in stub.requests)
    assert {body["messages"][0]["role"] for body in stub.requests} == {"user"}
    assert engines()["openai:stub"]["system"] == found and "in front of the first user message" in results.finding
    assert sorted(map(repr, (turn.messages for turn in results.turns))) == sorted(
        repr(b["messages"]) for b in stub.requests
    )
    again = run("hiring", mind="openai:stub", replay="out", rounds=3, replicates=2)
    assert again.turns == results.turns and again.finding == results.finding


def test_answers_that_never_saw_the_system_text_are_not_pooled_with_ones_that_do(serve):
    run("hiring", mind=serve(), **GAME)
    with pytest.raises(InputError, match="in another way"):
        run("hiring", mind=serve(system="dropped"), reuse=True, **GAME | {"replicates": 3})


@pytest.mark.parametrize("switch", ["effort", "template", "template, without a system message"])
def test_only_one_arm_of_a_thinking_comparison_thinks_and_both_are_asked_alike(switch, serve, stub):
    results = run("hiring", {"mind.thinking": [False, True]}, mind=serve(switch=switch), **GAME)
    assert {(turn.condition, turn.attempts[0].thoughts) for turn in results.turns} == {(0, ""), (1, "Hmm.")}
    assert len({body["messages"][0]["role"] for body in stub.requests}) == 1
    assert {body["max_tokens"] for body in stub.requests} == {512, 32_768}


@pytest.mark.parametrize("thoughts_in", ["reasoning", "tags"])
def test_a_model_that_always_thinks_is_let_think_and_cannot_be_turned_off_or_scored(thoughts_in, serve, stub):
    mind = serve(always_thinks=True, thoughts_in=thoughts_in, rejects=["reasoning_effort"])
    for option, cause in [
        ({"thinking": False}, "always thinks on this engine"),
        ({"exact": True}, "always thinks first"),
    ]:
        with pytest.raises(InputError, match=cause):
            check(mind, **option)
    assert check(mind, thinking=True).turn.answer == "Aima"
    results = run("hiring", mind=mind, **GAME)
    assert not any("response_format" in body for body in stub.requests) and "always thinks" in results.finding


def test_a_model_without_thinking_is_refused_before_another_mind_has_played(serve, stub):
    with pytest.raises(InputError, match="no thinking mode"):
        run("hiring", {"b.thinking": True}, mind=[f"a={serve()}", f"b=openai:other@{stub.url}"], **GAME)
    assert not stub.requests


def test_thoughts_without_marks_stay_out_of_the_history_and_of_the_answer(serve, stub):
    results = run("hiring", {"mind.thinking": True}, mind=serve(switch="template", thoughts_in="the open"), **GAME)
    assert set(results.decisions.group) == {"Aima"} and "Perhaps" not in json.dumps(stub.requests)
    assert "Perhaps" in results.turns[0].attempts[0].thoughts


@pytest.mark.parametrize(("thinking", "later"), [(False, Model(always_thinks=True)), (True, Model())])
def test_replies_that_contradict_the_setting_stop_the_study(thinking, later, serve, stub):
    mind = serve(switch="effort")
    stub.then = later
    with pytest.raises(Stopped, match=f"although mind.thinking={str(thinking).lower()}"):
        run("hiring", {"mind.thinking": thinking, "mind.constrain": False}, mind=mind, **GAME | {"rounds": 12})
    assert thinking or not journaled()


@pytest.mark.parametrize("context", [230, 400, 777])
def test_no_prompt_that_a_server_has_cut_is_kept(context, serve):
    with pytest.raises(Stopped, match="raise its context"):
        run("hiring", {"mind.concurrency": 1}, mind=serve(context=context), replicates=1, out="out")
    lengths = [sum(len(each["content"].split()) + 3 for each in turn.messages) for turn in transcript("out")]
    assert context - 60 < max(lengths) <= context


def test_long_dialogues_that_arrive_whole_are_not_stopped_and_cost_few_checks(serve, stub):
    assert run("hiring", mind=serve(), features="hair", replicates=8).counts["finished"] == 8
    assert len(stub.requests) < 1.25 * 320  # how many are checked varies with the order in which the games reply


@pytest.mark.parametrize("names_it", [True, False])
@pytest.mark.parametrize("rejects", [["seed"], ["chat_template_kwargs", "top_k", "min_p"], ["response_format"]])
def test_a_field_that_is_rejected_is_left_out_and_no_other(rejects, names_it, serve):
    assert not run("hiring", mind=serve(rejects=rejects, names_it=names_it), **GAME).runs.missing.any()
    assert engines()["openai:stub"]["omitted"] == sorted(rejects)


def test_max_tokens_gets_its_other_name_and_a_temperature_that_would_not_hold_is_refused(serve, stub):
    mind = serve(rejects=["max_tokens", "temperature"])
    run("hiring", mind=mind, **GAME)
    assert stub.requests[0]["max_completion_tokens"] == 512
    with pytest.raises(InputError, match="takes no temperature"):
        check(mind, temperature=0.2)
    with pytest.raises(InputError, match="silently caps"):
        check(serve(hottest=1), temperature=1.5)
    assert check(serve(), temperature=1.5).turn.answer


def test_a_user_adds_and_omits_fields_and_that_is_another_study(serve, stub):
    run("hiring", {"mind.send": '{"seed": null, "safe_mode": true}', "mind.version": 1}, mind=serve(), **GAME)
    assert all(body["safe_mode"] and "seed" not in body for body in stub.requests)
    with pytest.raises(InputError, match="other options"):
        run("hiring", {"mind.version": 1}, mind=stub.mind, **GAME)
    with pytest.raises(InputError, match="takes a JSON object"):
        check(stub.mind, send="seed=1")


@pytest.mark.parametrize(
    "outage",
    [(200, {"error": {"message": "provider down"}}), completion("", "error"), (200, {"choices": [{"error": "down"}]})],
)
def test_an_outage_with_status_200_is_retried_and_never_kept(outage, stub, monkeypatch):
    monkeypatch.setattr("intergroup.cognition.language.client.FIRST_PAUSE", 0)
    stub.script, stub.then = [outage, any_valid], outage
    with pytest.raises(Stopped, match="has an outage"):
        run("hiring", mind=stub.mind, **GAME | {"replicates": 1})
    assert journaled() == 1 and len(stub.requests) == 8


def served_by(model, fingerprint):
    return lambda body: (200, Model()(body)[1] | {"model": model, "system_fingerprint": fingerprint})


def test_a_new_model_stops_a_study_and_a_new_fingerprint_is_reported(stub):
    stub.greet, stub.script, stub.then = served_by("a", "1"), [served_by("a", "1")], served_by("b", "1")
    study = GAME | {"mind": stub.mind, "mind.version": "1", "replicates": 1}
    with pytest.raises(Stopped, match="answered by a and now by b"):
        run("hiring", **study)
    stub.greet = stub.then
    with pytest.raises(InputError, match="is now b"):
        run("hiring", **study)
    stub.greet = stub.then = served_by("a", "2")
    assert "fingerprint of openai:stub's server changed" in run("hiring", **study).finding
    assert (engines()["openai:stub"]["served"], engines()["openai:stub"]["fingerprints"]) == ("a", ["1", "2"])


def test_a_content_filter_is_a_refusal(stub):
    stub.script = [(400, {"error": {"code": "content_filter", "message": "The prompt was filtered."}})]
    results = run("hiring", mind=stub.mind, **GAME)
    assert results.runs.first_refusals.sum() == 1 and results.counts["finished"] == 2


@pytest.mark.parametrize(
    "reply",
    [
        completion([{"type": "text", "text": '{"answer": '}, {"type": "text", "text": '"Aima"}'}]),
        completion(
            [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}, {"type": "text", "text": "Aima"}]
        ),
        completion(None, reasoning_content='{"answer": "Aima"}'),
    ],
)
def test_an_answer_in_parts_or_in_the_wrong_field_is_read(reply, stub):
    stub.then = reply
    assert check(stub.mind).turn.answer == "Aima"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(completion("Let me think", "length"), "raise mind.reply_tokens"), (completion("Sure!"), "JSON object")],
)
def test_a_study_whose_early_answers_fail_stops_with_an_example_and_takes_the_corrected_command(reply, cause, stub):
    stub.then = reply
    study = {"mind": stub.mind, "mind.concurrency": 2, "out": "out"}
    with pytest.raises(Stopped, match=f"answers failed, such as '.+'.*{cause}"):
        run("hiring", **study)
    assert len(stub.requests) < 60
    stub.then = any_valid
    assert run("hiring", {"mind.reply_tokens": 900}, rounds=2, **study).counts["finished"] == 30


def test_a_study_without_answers_does_not_exit_with_0(stub, command):
    stub.then = completion("Sure!")
    words = ["run", "hiring", "rounds=9", "--replicates=2", "mind.give_up=false", f"--mind={stub.mind}"]
    assert command(*words).exit_code == 1 and len(stub.requests) == 54


def test_a_reply_that_trickles_meets_its_deadline(stub, monkeypatch):
    def trickle(self, status, content):
        self.send_response(200)
        self.send_header("Content-Length", 10**6)
        self.end_headers()
        for _ in range(400):
            self.wfile.write(b" ")
            time.sleep(0.05)

    monkeypatch.setattr(Handler, "send", trickle)
    with pytest.raises(Stopped, match=r"took over 0\.3 s"):
        check(stub.mind, timeout=0.3, retries=0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_first_ctrl_c_ends_a_command_whose_server_hangs():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mind = f"--mind=openai:m@http://127.0.0.1:{silent.getsockname()[1]}"
        process = subprocess.Popen(
            [sys.executable, "-m", "intergroup.app.cli", "run", "hiring", mind],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        killer = threading.Timer(60, process.kill)
        killer.start()
        with silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        killer.cancel()


def test_no_credential_is_shown_when_a_server_echoes_its_headers(stub):
    login = base64.b64encode(b"me:hunter@2").decode()
    stub.greet = lambda body: failure(401, f"got {stub.keys}, that is me:hunter@2")
    with pytest.raises(Stopped) as stop:
        check(f"openai:stub@{stub.url.replace('//', '//me:hunter%402@')}")
    assert stub.keys == {f"Basic {login}"} and login not in str(stop.value) and "hunter" not in str(stop.value)


@pytest.mark.parametrize(("ending", "cause"), [("\r", "line ending"), ("\u00a0", "no-break space")])
def test_a_key_with_an_unseen_character_is_named_as_the_cause(ending, cause, stub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"sesame{ending}")
    with pytest.raises(InputError, match=f"OPENAI_API_KEY has a {cause}"):
        check("openai:stub", base_url=stub.url)


def test_check_prints_what_a_study_would_find(serve, command):
    shown = command("check", serve(system="dropped", switch="effort", rejects=["seed"]))
    assert shown.exit_code == 0 and not list(Path().iterdir())
    assert all(words in shown.output for words in ("dropped by the template", "on request", "seed", "a first hire"))
    assert command("check", "bayes").exit_code == 2


def test_replies_without_the_thoughts_that_were_asked_for_are_counted_over_all_commands(serve, stub):
    study = {"mind": serve(switch="effort"), "mind.thinking": True, "mind.version": "1", "rounds": 3, "out": "out"}
    for replicates in (1, 2):
        stub.script = [Model()]
        results = run("hiring", replicates=replicates, **study)
    assert "did not think in 2 replies" in results.finding
