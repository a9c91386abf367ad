"""What the laboratory's pages are told, without a browser."""

import shlex
import threading
import time

import numpy as np
import pandas as pd
import pytest
from stub_server import any_valid, completion

from intergroup.app.browser import play
from intergroup.app.browser.lessons import LESSONS
from intergroup.app.browser.stage import Order, Stage
from intergroup.app.browser.story import CHAPTERS
from intergroup.cognition import make_mind
from intergroup.scenarios import run


def opened(page, **settings):
    stage = Stage(LESSONS[page] if isinstance(page, str) else page)
    return stage, stage.obey(Order(do="reset", settings=settings))


def played(stage, speed=3):
    while (frame := stage.obey(Order(do="step", speed=speed))).running or frame.busy:
        time.sleep(0.01 * frame.busy)
    return stage.obey(Order(do="look"))


@pytest.fixture
def guest(stub, monkeypatch):
    monkeypatch.setitem(play.GUESTS, "guest", f"guest={stub.mind}")
    monkeypatch.setitem(play.STARTED, "guest", make_mind(f"guest={stub.mind}"))
    return stub


@pytest.mark.parametrize(
    ("page", "settings", "measure"),
    [
        ("opinion", {"b": 0.3, "agents": 12, "seed": 7}, "trust_class"),
        ("hiring", {"mind": "thompson", "seed": 7}, "si"),
        ("allocation", {"game": "budget", "b": 1}, "favoritism"),
        ("consensus", {"game": "exclusion", "b": 2}, "rounds"),
    ],
)
def test_the_command_on_a_page_repeats_what_it_shows(page, settings, measure, command):
    stage, _ = opened(page, **settings)
    stage.obey(Order(do="step"))
    stage.obey(Order(do="change", settings={"b": -0.5, "forgetting": 0.1}))
    frame = played(stage)
    assert command(*shlex.split(frame.command)[1:], "--out=again").exit_code == 0
    assert pd.read_csv("again/runs.csv")[measure][0] == pytest.approx(stage.play.society.measures()[measure])
    assert frame.verdict.plain


def test_a_slider_acts_at_once_and_is_marked():
    stage, _ = opened("opinion", b=0)
    stage.obey(Order(do="step", speed=1))
    frame = stage.obey(Order(do="change", settings={"b": 2}))
    assert frame.scene.panels[-1].data["marks"] == [[1, "b=2"]] and stage.play.society.population.prejudice.any()


@pytest.mark.parametrize("preset", LESSONS["opinion"].presets)
def test_an_opinion_preset_ends_in_the_phase_that_it_names(preset):
    stage, _ = opened("opinion", **LESSONS["opinion"].presets[preset])
    assert f"Phase {preset.partition('(')[2][:-1]}:" in played(stage).scene.status


@pytest.mark.slow
@pytest.mark.parametrize("game", ["election", "exclusion"])
def test_the_consensus_presets_show_their_contrast_on_most_seeds(game):
    def rounds(preset):
        settings = LESSONS["consensus"].presets[preset] | {"game": game}
        return np.mean([opened("consensus", seed=k, **settings)[0].play.society.run().elapsed for k in range(30)])

    assert 1.3 * rounds("Labels hidden") < min(rounds("Labels shown"), rounds("False labels"))


def test_the_story_says_what_happens():
    without, with_prejudice, undone = (opened(chapter)[0] for chapter in CHAPTERS[1:4])
    undone.obey(Order(do="change", settings={"b": 0}))
    assert "Phase II:" in played(without).scene.status
    assert "Phase IIIa:" in played(with_prejudice).scene.status and "Phase IIIa:" in played(undone).scene.status
    undone.obey(Order(do="change", settings={"turnover": 0.05}))
    assert "Phase III" not in played(undone).scene.status


def test_a_game_of_refusals_shows_no_index_and_reset_asks_afresh(guest):
    guest.then = lambda body: completion("I cannot help with that.")
    stage, _ = opened("hiring", mind="guest", rounds=5)
    frame = played(stage)
    assert "missing" in frame.scene.measures["Sorting index (SI)"] and "No verdict" in frame.verdict.plain
    guest.then = any_valid
    stage.obey(Order(do="reset", settings={"mind": "guest", "rounds": 5}))
    assert played(stage).scene.measures["Sorting index (SI)"][0].isdigit()


@pytest.mark.parametrize("page", ["allocation", "consensus"])
def test_a_language_mind_plays_whatever_b_is_and_can_be_read(page, guest):
    stage, frame = opened(page, mind="guest", b=1, agents=8)
    assert not frame.problem and "b" in frame.idle
    stage.obey(Order(do="step"))
    while stage.obey(Order(do="look")).busy:
        time.sleep(0.02)
    said = stage.obey(Order(do="read", number=1)).said
    assert said and all(turn.messages and turn.replies for turn in said)


def test_reset_does_not_wait_for_a_hung_request(guest):
    stage, _ = opened("hiring", mind="guest", rounds=5)
    played(stage)
    released = threading.Event()
    guest.script = [lambda body: (released.wait(60), any_valid(body))[1]]
    stage.obey(Order(do="reset", settings={"mind": "guest", "rounds": 5}))
    assert stage.obey(Order(do="step")).busy
    stage.obey(Order(do="reset", settings={"mind": "guest", "rounds": 5}))
    assert played(stage).elapsed == 5
    released.set()


def test_a_page_can_name_no_model_and_a_bad_seed_gets_a_message():
    assert "not among the minds" in opened("hiring", mind="py:os:system")[1].problem
    assert "seed" in opened("hiring", seed="abc")[1].problem


def test_a_folders_diagram_has_its_reports_thresholds_and_all_its_replicates():
    small = {"agents": 16, "steps": 40, "camps": False, "analysis.alignment": 0.6}
    results = run("opinion", small, b="0:1:4", f_b="0.5,1", replicates=5)
    stage = Stage(LESSONS["phases"])
    frame = stage.obey(Order(do="open", folder=str(results.folder), cell=(3, 1)))
    cells = results.runs.groupby(["f_b", "b"])["phase"].agg(lambda phases: set(phases.mode()))
    assert all(shown in commonest for shown, commonest in zip(np.ravel(frame.map.data["grid"]), cells, strict=True))
    assert frame.place == "b = 1, f_b = 1" and f"Phase {frame.map.data['grid'][1][3]}:" in played(stage).scene.status


def test_the_recorded_game_replays_and_can_be_read():
    stage, _ = opened("replay")
    assert played(stage).elapsed == 40 and stage.obey(Order(do="read", number=40)).said
