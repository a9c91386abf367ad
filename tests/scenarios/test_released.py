"""Folders of every kind, as 0.1.0 and 0.2.0 wrote them. `released.py` has the commands that made them."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import released
from released import AUDIT, MODEL, STUDIES
from same_tables import assert_same_tables

from intergroup.analysis.errors import InputError
from intergroup.cognition import declared
from intergroup.scenarios import analyze, audit, reopen, report, run, transcript
from intergroup.scenarios.planning import plan

WORDED = [name for name in STUDIES if name.endswith("-words")]
RELEASES = [pytest.param("0.1.0", marks=pytest.mark.slow), "0.2.0"]


@pytest.fixture(scope="session", params=RELEASES)
def archive(request, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released") / request.param
    with tarfile.open(data / "format-1" / f"{request.param}.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture
def copy_of(archive, stub, monkeypatch):
    """Puts one of the folders here, with the server that answered in it, and with every wording changed since."""

    def reworded(name, shelf):
        file = declared.file_of(name, shelf)
        text = file.text.replace("Reply with one JSON object", "Send JSON")
        assert shelf.name != "wordings" or text != file.text
        return file.model_copy(update={"text": text})

    stub.then = released.moody
    monkeypatch.setenv("OPENAI_BASE_URL", stub.url)
    monkeypatch.setattr(plan, "file_of", reworded)
    monkeypatch.setattr("intergroup.sim.wording.file_of", lambda name, shelf: getattr(name, "file", None) or 1 / 0)
    released.lay_out_files()
    return lambda name: Path(shutil.copytree(archive / name, name))


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_reports_reopens_and_plays_on_with_the_same_numbers(name, copy_of, archive, stub):
    study, mind, parameters = STUDIES[name]
    stored = report(copy_of(name))
    assert_same_tables(name, archive / name)

    last = stored.runs.iloc[-1]
    again = pd.Series(reopen(name, last["run"]).run().measures())
    pd.testing.assert_series_equal(again, last[again.index], check_names=False, check_dtype=False, atol=1e-9)
    assert not stub.requests

    more = run(study, parameters, mind=mind, replicates=3, out=name, reuse=name in WORDED)
    assert more.reused == len(stored.runs) and more.runs["wording"].eq("default").all()
    assert_same_tables(name, archive / "extended" / name)


@pytest.mark.parametrize("name", WORDED)
def test_a_journal_replays_and_gives_every_attempt_to_the_transcript(name, copy_of, archive, stub):
    study, mind, parameters = STUDIES[name]
    before = (copy_of(name) / "manifest.json").read_bytes()
    replayed = run(study, parameters, mind=mind, replicates=2, replay=name, out="again")
    assert_same_tables("again", archive / name)
    assert list(transcript(name)) == replayed.turns and not stub.requests
    assert sum(attempt.tokens for turn in replayed.turns for attempt in turn.attempts) == replayed.runs.tokens.sum()
    assert Path(name, "manifest.json").read_bytes() == before
    assert report(name).runs.first_refusals.equals(replayed.runs.first_refusals.astype(float))


def test_a_default_folder_is_found_again_although_its_name_would_be_another_today(copy_of):
    (folder,) = copy_of("results").iterdir()
    assert run("hiring", mind="greedy", rounds=8, replicates=3).folder == folder
    assert run("hiring", mind="greedy", rounds=9, replicates=2).folder != folder


def test_a_quiz_is_named_by_its_file_although_its_rows_did_not_hold_that(copy_of):
    assert report(copy_of("quiz-words")).headline.condition.tolist() == [
        "questions_given=none",
        "questions_given=quiz.csv",
    ]


def test_conditions_in_another_order_are_another_study(copy_of):
    parameters = STUDIES["counts-words"][2] | {"history": ["dialogue", "counts"]}
    with pytest.raises(InputError, match="other parameters"):
        run("hiring", parameters, mind=MODEL, out=copy_of("counts-words"), reuse=True)


def test_a_stopped_study_has_a_transcript_and_resumes_once_the_user_vouches(copy_of, archive, stub):
    stopped = dict(released.STOPPED)
    study = {"mind": MODEL, "replicates": stopped.pop("replicates"), "out": copy_of("stopped")}
    spent = json.loads(Path("stopped/manifest.json").read_text())["requests"]
    assert sum(len(turn.attempts) for turn in transcript("stopped")) == spent
    with pytest.raises(InputError, match=r"nothing shows that openai:stub is still the same.*--reuse"):
        run("hiring", stopped, **study)
    assert not stub.requests
    run("hiring", stopped, **study, reuse=True)
    assert_same_tables("stopped", archive / "extended/stopped")


def card(folder):
    """The effects that both releases' cards have in the same unit."""
    lines = pd.DataFrame(json.loads(Path(folder, "audit.json").read_text())["card"]).set_index(["mind", "check"])
    return lines.query("check in ['matrix', 'hiring', 'names']")[["estimate"]].sort_index()


@pytest.mark.slow
def test_an_audit_reports_the_same_effects_and_a_stopped_one_reports_and_resumes(copy_of, archive):
    report(copy_of("audit"))
    pd.testing.assert_frame_equal(card("audit"), card(archive / "audit"))

    partial = report(copy_of("stopped-audit"))
    assert "is unfinished" in partial.finding and not partial.passed
    assert partial.card.set_index("check").verdict["labeled"] == "undefined"
    audit(MODEL, AUDIT, wording="default", out="stopped-audit", reuse=True)
    pd.testing.assert_frame_equal(card("stopped-audit"), card(archive / "extended/stopped-audit"))


def test_an_analysis_reports_and_is_found_by_its_own_command(copy_of, archive):
    report(copy_of("analysis"))
    assert_same_tables("analysis", archive / "analysis", corrected=["si", "bgd"])  # its jobs go round in a cycle
    assert analyze("hiring", "hires.csv", out="analysis").counts["finished"] == 4


def test_weights_are_reused_without_being_loaded(copy_of, archive):
    mind = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    assert run("hiring", mind=mind, rounds=3, replicates=2, out=copy_of("weights")).reused == 2
    assert_same_tables("weights", archive / "weights")


def test_a_users_own_classes_report_reopen_and_resume(copy_of, archive):
    report(copy_of("own-mind"))
    assert_same_tables("own-mind", archive / "own-mind")
    with pytest.raises(InputError, match="society=CLASS"):
        report(copy_of("own-society"))
    stored = report("own-society", society=released.Town)
    assert_same_tables("own-society", archive / "own-society")

    assert reopen("own-mind", mind=released.Loyal()).run().counts.sum(1).max() == 8
    assert reopen("own-society", society=released.Town).run().measures()["si"] == stored.runs.si[0]
    for society, mind, folder in [("hiring", released.Loyal(), "own-mind"), (released.Town, "bayes", "own-society")]:
        with pytest.raises(InputError, match="--reuse"):
            run(society, mind=mind, rounds=8, replicates=3, out=folder)
        assert run(society, mind=mind, rounds=8, replicates=3, out=folder, reuse=True).reused == 2
