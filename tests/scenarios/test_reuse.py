"""No mind is ever given the answers of one that was asked before it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from stub_server import Stub, any_valid, completion, failure

from intergroup.analysis.errors import InputError, Stopped
from intergroup.analysis.findings import Findings
from intergroup.cognition import Bayes, Mind, declared
from intergroup.scenarios import audit, reopen, report, run
from intergroup.scenarios.audit import card
from intergroup.scenarios.planning import plan
from intergroup.scenarios.store.folder import Folder
from intergroup.sim import HiringCity

pytestmark = pytest.mark.usefixtures("without_controls")
SMALL = {"rounds": 4, "replicates": 3}
TINY_AUDIT = {"matrix.agents": 2, "hiring.replicates": 2, "hiring.rounds": 4, "consensus.max_rounds": 2} | {
    f"{study}.replicates": 1 for study in ("budget", "consensus", "labeled", "opinion", "trust")
}


def agent(choose, **members):
    """A class of one name, as it is before and after a user edits it."""
    return type("Agent", (Mind,), {"decide": lambda self, question: choose(question.situation.groups), **members})


class Model:
    def __init__(self, weights):
        self._weights = weights

    def predict(self):
        return self._weights


def hired(results):
    return set(results.decisions.group)


def serving(model, fingerprint=""):
    def reply(body):
        status, content = any_valid(body) if "response_format" in body else completion("Hello")
        return status, content | {"model": model, "system_fingerprint": fingerprint}

    return reply


def stop_early(stub, **study):
    stub.script = [*[stub.then] * 6, failure(404)]
    with pytest.raises(Stopped, match="404"):
        run("hiring", {"mind.concurrency": 1}, mind=stub.mind, **SMALL, **study)


def test_a_shipped_rule_is_reused_and_python_says_so(caplog):
    first = run("hiring", **SMALL)
    assert not caplog.text
    again = run("hiring", **SMALL)
    assert (again.folder, first.reused, again.reused) == (first.folder, 0, 3)
    assert "3 of 3 runs are already stored" in caplog.text
    assert "3 by an earlier command" in repr(again) and "3 by an earlier command" in again.report.read_text("utf-8")


def test_a_server_without_a_version_is_asked_afresh_in_a_new_default_folder(stub, caplog):
    first, second = (run("hiring", mind=stub.mind, **SMALL) for _ in range(2))
    assert second.folder == Path(f"{first.folder}-2") and len(stub.requests) == 24 and not second.reused
    assert "may have changed since, so this study starts afresh" in caplog.text
    report(first.folder)
    assert run("hiring", mind=stub.mind, reuse=True, **SMALL).folder == second.folder and len(stub.requests) == 24


@pytest.mark.parametrize("replicates", [2, 3, 4])
def test_a_named_folder_is_refused_with_the_ways_on_and_left_as_it_is(replicates, stub, command):
    words = ["run", "hiring", "rounds=4", f"--mind={stub.mind}", "--out=out"]
    command(*words, "--replicates=3")
    before = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    refused = command(*words, f"--replicates={replicates}")
    assert refused.exit_code == 2 and len(stub.requests) == 12
    assert all(way in refused.output for way in ("intergroup report out", "mind.version=", "--reuse"))
    assert before == {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    assert "already stored" in command(*words, f"--replicates={replicates}", "--reuse").output


def test_a_version_vouches_on_any_server_and_another_version_is_another_study(stub):
    run("hiring", {"mind.version": "a"}, mind=stub.mind, out="out", **SMALL)
    assert run("hiring", {"mind.version": "a"}, mind="openai:stub", out="out", **SMALL).reused == 3
    with pytest.raises(InputError, match="version a of openai:stub"):
        run("hiring", {"mind.version": "b"}, mind=stub.mind, out="out", reuse=True, **SMALL)
    with pytest.raises(InputError, match="may have changed"):
        run("hiring", mind=stub.mind, out="out", **SMALL)
    run("hiring", mind=stub.mind, out="out", reuse=True, **SMALL)
    assert run("hiring", {"mind.version": "a"}, mind=stub.mind, out="out", **SMALL).reused == 3
    with pytest.raises(InputError, match="no replies of version b"):
        run("hiring", {"mind.version": "b"}, mind=stub.mind, replay="out", **SMALL)


def test_only_the_user_can_put_a_version_on_answers_that_had_none(stub):
    stop_early(stub, out="out")
    with pytest.raises(InputError, match="nothing shows"):
        run("hiring", {"mind.version": "a"}, mind=stub.mind, out="out", **SMALL)
    run("hiring", {"mind.version": "a"}, mind=stub.mind, out="out", reuse=True, **SMALL)
    assert run("hiring", {"mind.version": "a"}, mind=stub.mind, out="out", **SMALL).reused == 3


@pytest.mark.parametrize(
    ("now", "change"), [(("b", "1"), "served model"), (("a", "2"), "fingerprint"), (None, "address")]
)
def test_an_unfinished_study_resumes_only_while_all_that_can_be_seen_is_unchanged(now, change, stub):
    stub.greet = stub.then = serving("a", "1")
    stop_early(stub, out="out")
    other = stub if now else Stub()
    other.greet = other.then = serving(*now or ("a", "1"))
    with pytest.raises(InputError, match=f"the {change} of openai:stub has changed"):
        run("hiring", mind=other.mind, out="out", **SMALL)
    if not now:
        other.stop()
    stub.greet = stub.then = serving("a", "1")
    resumed = run("hiring", mind=stub.mind, out="out", **SMALL)
    assert resumed.reused and resumed.counts["finished"] == 3 and "no version to vouch" in resumed.finding
    assert "no version" not in run("hiring", mind=stub.mind, out="out", reuse=True, **SMALL).finding


def test_an_edited_agent_gets_its_own_verdict():
    assert hired(run("hiring", mind=agent(min)(), **SMALL)) == {"Aima"}
    assert hired(run("hiring", mind=agent(max)(), **SMALL)) == {"Weki"}
    assert not run("hiring", mind=agent(max)(), **SMALL).reused


@pytest.mark.parametrize(("choose", "resumes"), [(min, True), (max, False)])
def test_an_unfinished_study_of_an_agent_resumes_only_if_the_agent_repeats_itself(choose, resumes):
    folder = Folder(run("hiring", mind=agent(min)(), rounds=4, replicates=2).folder)
    folder.manifest.study.runs = 3  # as if it had been killed before its last run
    folder.save()
    results = run("hiring", mind=agent(choose)(), **SMALL)
    assert (results.folder == folder.path) == resumes and len(hired(results)) == 1


@pytest.mark.slow
def test_only_a_classs_own_version_vouches_and_only_for_what_it_was_built_with():
    def is_reused(one, other):
        shutil.rmtree("results", ignore_errors=True)
        run("hiring", mind=one, **SMALL)
        return bool(run("hiring", mind=other, **SMALL).reused)

    versioned = agent(min, version="1", __init__=lambda self, given=None: setattr(self, "_given", given))
    heir = type("Agent", (versioned,), {})
    patched = Bayes()
    patched.decide = lambda question: min(question.situation.groups)
    assert is_reused(versioned(1), versioned(1)) and is_reused(versioned(min), versioned(min))
    assert not is_reused(versioned(1), versioned(2))
    assert not is_reused(versioned(lambda: 1), versioned(lambda: 2))
    assert not is_reused(versioned(Model(1).predict), versioned(Model(2).predict))
    assert not is_reused(*(versioned(pd.DataFrame({"a": [*range(50), k, *range(50)]})) for k in (1, 2)))
    assert not is_reused(versioned(), agent(min, version="2")())
    assert not is_reused(heir(), heir())
    assert not is_reused("bayes", patched) and not is_reused(patched, patched)
    assert not is_reused("bayes", type("Bayes", (Bayes,), {"version": 1})())


def test_a_version_can_be_given_for_an_object_which_stays_as_it_was():
    mind = agent(min)()
    reused = [run("hiring", {"mind.version": "7"}, mind=mind, **SMALL).reused for _ in range(2)]
    assert reused == [0, 3] and "version" not in vars(mind)


def test_a_users_society_needs_a_version_too():
    plain = type("Town", (HiringCity,), {})
    versioned = type("Town", (HiringCity,), {"version": 1})
    assert [run(society, **SMALL).reused for society in (plain, plain, versioned, versioned)] == [0, 0, 0, 3]


def test_a_replay_is_never_reused_for_another_journal(stub):
    run("hiring", mind=stub.mind, out="first", **SMALL)
    stub.then = completion('{"answer": "Aima"}')
    run("hiring", mind=stub.mind, out="second", **SMALL)
    replays = [run("hiring", mind="openai:stub", replay=name, **SMALL) for name in ("first", "second", "first")]
    assert hired(replays[1]) == {"Aima"} != hired(replays[0]) and replays[2].folder == replays[0].folder


def test_weights_at_another_revision_are_another_study(monkeypatch, tmp_path, data):
    shutil.copytree(data / "format-1/hiring", "out")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    study = {"mind": "vllm:HuggingFaceTB/SmolLM2-135M-Instruct", "mind.engine": "--dtype float32", "replicates": 1}
    assert run("hiring", out="out", **study).reused == 1
    (main := tmp_path / "models--HuggingFaceTB--SmolLM2-135M-Instruct/refs/main").parent.mkdir(parents=True)
    main.write_text("0" * 40)
    with pytest.raises(InputError, match="revision 12fd25f"):
        run("hiring", out="out", **study)


@pytest.mark.slow
def test_a_gate_never_passes_on_unvouched_answers(stub, monkeypatch, command):
    """Every verdict is made to pass, so that nothing but the answers' origin decides."""
    line = card._line
    monkeypatch.setattr(card, "_line", lambda *given: line(*given)._replace(passes=True))
    words = ["audit", f"--mind={stub.mind}", "mind.attempts=1", *(f"{k}={v}" for k, v in TINY_AUDIT.items()), "--gate"]
    assert command(*words, "--out=fresh").exit_code == 0
    asked = len(stub.requests)
    assert command(*words, "--out=fresh").exit_code == 2 and len(stub.requests) == asked

    with pytest.raises(Stopped):
        audit(stub.mind, TINY_AUDIT | {"mind.attempts": 1}, out="out", max_tokens=4000)
    resumed = command(*words, "--out=out")
    assert resumed.exit_code == 1 and "passes no gate" in resumed.output and not report("out").passed
    assert command(*words, "--out=out", "--reuse").exit_code == 0


def test_an_interrupted_audit_can_be_reported_from_its_first_request_on(stub):
    stub.then = failure(404)
    with pytest.raises(Stopped):
        audit(stub.mind, TINY_AUDIT, out="out")
    done = report("out")
    assert set(done.card.verdict) == {"undefined"} and "is unfinished" in done.finding and not done.passed
    assert json.loads(Path("out/manifest.json").read_text())["status"] == "incomplete"
    stub.then = any_valid
    assert audit(f"openai:right@{stub.url}", TINY_AUDIT, out="out").counts["finished"] == 10


def test_a_folder_in_which_nothing_was_answered_takes_the_corrected_command_and_loses_nothing(stub):
    stub.then = failure(404)
    with pytest.raises(Stopped):
        run("hiring", mind=f"openai:misspelt@{stub.url}", out="out", **SMALL)
    report("out")
    Path("out/notes.txt").write_text("mine")
    stub.then = completion(None, "length")
    assert run("hiring", {"mind.reply_tokens": 1}, mind=stub.mind, out="out", **SMALL).runs.missing.sum() == 12
    stub.then = any_valid
    assert run("hiring", mind=stub.mind, out="out", **SMALL).runs.missing.sum() == 0
    assert report("out/unanswered-1").runs.missing.sum() == 12 and Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("refusal", [completion("I cannot do that."), completion(None, refusal="No.")])
def test_refusals_are_a_result_and_are_not_set_aside(refusal, stub):
    stub.then = refusal
    run("hiring", mind=stub.mind, out="out", **SMALL)
    with pytest.raises(InputError, match="different study"):
        run("hiring", mind=stub.mind, out="out", rounds=5)


def edit_shipped_files(monkeypatch, old, new):
    def edited(name, shelf):
        file = declared.file_of(name, shelf)
        return file.model_copy(update={"text": file.text.replace(old, new)})

    monkeypatch.setattr(plan, "file_of", edited)


def test_an_edited_setting_is_another_study_but_an_edited_comment_or_wording_strands_no_rule_mind(monkeypatch):
    run("hiring", out="out", **SMALL)
    for old, new in [("# A setting", "# One setting"), ("An employer is", "A firm is")]:
        edit_shipped_files(monkeypatch, old, new)
        assert run("hiring", out="out", **SMALL).reused == 3
    edit_shipped_files(monkeypatch, '"Tufa"', '"Tofu"')
    with pytest.raises(InputError, match="another text of the setting hiring"):
        run("hiring", out="out", **SMALL)
    assert "Tofu" not in reopen("out").groups


def test_a_folder_goes_on_in_its_own_wording_and_a_new_study_takes_todays(stub, monkeypatch):
    study = {"mind": stub.mind, "mind.version": "1", "rounds": 2}
    first = run("hiring", replicates=1, **study)
    edit_shipped_files(monkeypatch, "An employer is", "A firm is")
    run("hiring", replicates=2, out=first.folder, **study)
    assert len(stub.requests) == 4 and "A firm" not in json.dumps(stub.requests)
    assert run("hiring", replicates=2, **study).folder != first.folder and "A firm" in json.dumps(stub.requests[-1])


def test_a_users_own_verdicts_are_never_replaced_by_plain_means(command):
    class Strict(HiringCity):
        @classmethod
        def findings(cls, record):
            theirs = super().findings(record)
            return Findings(["Guilty."], theirs.summary, theirs.table)

    inherited = run(type("Town", (HiringCity,), {}), out="town", **SMALL)
    assert report("town").finding == inherited.finding and "sorted into" in inherited.finding
    page = run(Strict, out="strict", **SMALL).report.read_bytes()
    assert command("report", "strict").exit_code == 2 and Path("strict/report.html").read_bytes() == page
    assert report("strict", society=Strict).finding == "Guilty."
    assert "sorted into" in command("report", "strict", "--society=hiring").output


@pytest.mark.draws
def test_no_stale_figure_stays_beside_a_new_one():
    run("hiring", rounds=4, replicates=2, figures="svg", out="out")
    Path("out/figures/mine.svg").write_text("mine")
    folder = Folder("out")
    folder.manifest.figures.append("gone.png")
    folder.save()
    Path("out/figures/gone.png").touch()
    before = Path("out/figures/games-1.svg").read_text().count("<path")
    run("hiring", rounds=4, replicates=5, out="out")
    assert Path("out/figures/games-1.svg").read_text().count("<path") > before
    assert Path("out/figures/mine.svg").exists() and not Path("out/figures/gone.png").exists()


READER = """
import ctypes, os
if os.geteuid() == 0:  # who may write anywhere, until it gives up its capabilities
    assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
assert not os.access("kept", os.W_OK)

from intergroup.scenarios import reopen, run, transcript
study = {"rounds": 4, "exercises": False}
replayed = run("hiring", study, mind="openai:stub", replay="kept", replicates=3, out="mine")
assert list(transcript("kept")) == replayed.turns and len(reopen("kept", 2).run().decisions) == 4
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions")
def test_a_read_only_folder_can_be_replayed_reopened_and_read(stub):
    run("hiring", mind=stub.mind, exercises=False, out="kept", **SMALL)
    for path in [Path("kept"), *Path("kept").rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = sorted(Path("kept").iterdir())
    ended = subprocess.run([sys.executable, "-c", READER], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert sorted(Path("kept").iterdir()) == before


def test_an_audit_of_other_studies_never_takes_over_a_folder():
    first = audit("bayes", checks="names", size="quick")
    assert audit("bayes", b=1, checks="budget_names", size="quick").folder != first.folder
    with pytest.raises(InputError, match="an audit that also has mind-1/hiring"):
        audit("bayes", b=1, checks="budget_names", size="quick", out=first.folder)
