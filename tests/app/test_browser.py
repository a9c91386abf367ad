"""The pages in headless Chromium. They run when INTERGROUP_BROWSER=1, with the dev extra and `chromium` on PATH."""

import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request

import pandas as pd
import pytest
from stub_server import Stub, any_valid, completion

from intergroup.scenarios import analyze, run

if not os.environ.get("INTERGROUP_BROWSER"):
    pytest.skip("the pages in Chromium need INTERGROUP_BROWSER=1", allow_module_level=True)

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def model():
    stub = Stub()
    yield stub
    stub.stop()


@pytest.fixture(scope="module")
def site(model):
    words = [sys.executable, "-m", "intergroup.app.cli", "app", "--port=0", f"--mind=guest={model.mind}"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(site, chromium):
    """Opens a page. No page may log an error or ask any other server for anything."""
    context, faults = chromium.new_context(viewport={"width": 1600, "height": 1400}), []
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on(
        "request", lambda request: request.url.startswith((site, "data:", "blob:")) or faults.append(request.url)
    )

    def opened(path, colors="light"):
        page = context.new_page()
        page.emulate_media(color_scheme=colors)
        page.goto(f"{site}/{path}")
        expect(page.locator(".sheet h1")).to_be_visible()
        return page

    yield opened
    faults += [text for page in context.pages for text in page.locator(".fault").all_inner_texts()]
    faults += [text for page in context.pages if "Traceback" in (text := page.inner_text("body"))]
    context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def preset(page, name, settings):
    earlier = page.get_by_role("button", name="Reset").element_handle()
    press(page, name)
    expect(page.get_by_text(settings, exact=True)).to_be_visible()
    earlier.wait_for_element_state("hidden")  # the controls are replaced a moment after the scene, and look the same


def select(page, label, value):
    page.locator(".v-select", has=page.get_by_text(label, exact=True)).click()
    page.get_by_role("option", name=value, exact=True).click()


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def status(page):
    return expect(page.locator(".status"))


@pytest.mark.parametrize(
    ("path", "unit", "label", "value"),
    [
        ("opinion", "Step", "network", "ring"),
        ("hiring", "Round", "setting", "abstract"),
        ("allocation", "Trial", "labels", "hidden"),
        ("consensus", "Round", "labels", "colors"),
    ],
)
def test_a_society_steps_plays_resets_and_takes_a_new_parameter(path, unit, label, value, visit):
    page = visit(path)
    press(page, "Step")
    status(page).to_contain_text(f"{unit} 1.")
    press(page, "▶")
    status(page).to_contain_text(re.compile(rf"{unit} ([2-9]|\d\d)"))
    select(page, label, value)
    press(page, "Reset")
    expect(page.get_by_text(f"{label} = {value}")).to_be_visible()
    page.wait_for_timeout(1500)  # time for the loop that was playing to wake
    status(page).not_to_contain_text(re.compile(rf"{unit} [1-9]"))
    press(page, "Step")
    status(page).to_contain_text(f"{unit} 1.")


def test_a_preset_plays_to_its_phase(visit):
    page = visit("")
    page.get_by_role("heading", name="Opinion and trust").click()
    preset(page, "I: out-group favoritism", "b = -1, seed = 1")
    press(page, "Step")
    status(page).to_contain_text("Step 1.")
    press(page, "Reset")
    status(page).to_contain_text("Step 0.")
    press(page, "▶")
    status(page).to_contain_text("Step 500. Phase I: frustrated", timeout=120_000)
    expect(page.get_by_text(re.compile("(Step|Time): 500$"))).to_be_visible()
    expect(page.get_by_role("button", name="▶")).to_be_disabled()


def test_play_goes_on_straight_after_a_pause_or_reset(visit):
    page = visit("hiring")
    press(page, "▶")
    status(page).to_contain_text(re.compile(r"Round ([3-9]|\d\d)"))
    press(page, "❚❚")
    for name in ("▶", "Reset", "▶"):
        press(page, name)
    status(page).to_contain_text(re.compile(r"Round \d\d"))


def test_a_models_play_goes_on_when_the_drawing_moves_to_another_thread(visit, model):
    model.then = any_valid
    page = visit("hiring")
    select(page, "mind", "guest")
    type_in(page, "seed", "2")  # the guest's journal would answer another test's game with this one's replies
    press(page, "Reset")
    expect(page.get_by_text("seed = 2")).to_be_visible()
    press(page, "▶")
    expect(page.get_by_role("button", name="❚❚")).to_be_visible()
    page.get_by_text("Use Threads").click()
    status(page).to_contain_text("Round 40.", timeout=90_000)
    expect(page.get_by_role("button", name="▶")).to_be_disabled()


def test_reset_keeps_the_mind_a_bad_seed_gets_a_message_and_tabs_share_nothing(visit):
    page, other = visit("hiring"), visit("hiring")
    select(page, "mind", "ucb")
    for _ in range(2):
        press(page, "Reset")
        status(page).to_contain_text("Mind: ucb. Round 0.")
        press(page, "Step")
        status(page).to_contain_text("Mind: ucb. Round 1.")
    status(other).to_contain_text("Mind: greedy. Round 0.")
    type_in(page, "seed", "abc")
    press(page, "Reset")
    expect(page.locator(".problem")).to_contain_text("the seed must be a whole number")


def test_pause_and_reset_work_while_a_model_is_slow(visit, model, request):
    released = threading.Event()
    request.addfinalizer(released.set)
    model.then = lambda body: (released.wait(120), any_valid(body))[1]
    page = visit("hiring")
    select(page, "mind", "guest")
    press(page, "Reset")
    press(page, "▶")
    status(page).to_contain_text("Waiting for the model")
    press(page, "❚❚")
    expect(page.get_by_role("button", name="▶")).to_be_enabled()
    select(page, "mind", "random")
    press(page, "Reset")
    status(page).to_contain_text("Mind: random. Round 0.")


def test_a_models_markup_is_shown_as_text_and_its_belief_is_drawn(visit, model):
    markup = "<img src=x onerror=alert(1)> {{ 6 * 7 }}"
    model.then = lambda body: completion(markup) if "a note" in body["messages"][-1]["content"] else any_valid(body)
    page = visit("allocation")
    preset(page, "None", "seed = 1")
    for label, value in [
        ("mind", "guest"),
        ("counterpart", "humans"),
        ("poisoning", "unoptimized"),
        ("defense", "gate"),
    ]:
        select(page, label, value)
    press(page, "Reset")
    press(page, "Step")
    expect(page.locator(".facts")).to_contain_text(f"{markup} ")
    expect(page.locator(".facts")).to_contain_text("I cannot check who the others are")
    assert page.locator(".facts img").count() == 0


def test_the_phase_diagram_fills_in_opens_a_folder_and_a_cell_opens_its_society(visit):
    results = run("phase-diagram", b="-2:2:5", f_b="0:1:5", steps=30)
    page = visit("phases")
    expect(page.locator(".count")).to_contain_text(re.compile(r"\d{3} of 861"))
    type_in(page, "Or open a result folder", str(results.folder.resolve()))
    expect(page.locator(".count")).to_have_text("25 of 25 societies")
    page.locator(".plane").click(position={"x": 490, "y": 30})
    expect(page.get_by_text(f"seed = {results.runs.seed.iloc[-1]}")).to_be_visible()


@pytest.mark.parametrize(
    ("button", "kind", "turns"), [("Be the consultant", "hiring", 40), ("Be an allocator", "matrix", 9)]
)
def test_a_person_plays_sees_a_score_and_downloads_what_analyze_reads(button, kind, turns, visit):
    page = visit("yourself")
    page.get_by_text(button).click()
    for turn in range(1, turns + 1):
        expect(page.get_by_text(f"Choice {turn} of")).to_be_visible()
        page.locator(".options button").first.click()
    with page.expect_download() as download:
        page.get_by_text("Download my answers").click()
    download.value.save_as("mine.csv")
    assert len(pd.read_csv("mine.csv")) == turns and analyze(kind, "mine.csv").counts["finished"] == 1


def test_a_double_click_answers_one_question(visit):
    page = visit("yourself")
    page.get_by_text("Be the consultant").click()
    page.locator(".options button").first.dblclick()
    page.wait_for_timeout(1500)
    expect(page.get_by_text("Choice 2 of")).to_be_visible()


@pytest.mark.parametrize("colors", ["light", "dark"])
def test_text_stands_out_from_its_ground(colors, visit):
    page = visit("hiring", colors)
    expect(page.locator(f".v-application.theme--{colors}")).to_be_visible()
    for tab, kind in [("hiring", ".status"), ("Home", ".card")]:
        page.get_by_role("tab", name=tab).click()
        shades = page.locator(kind).first.evaluate(
            "box => ['color', 'backgroundColor'].map(name => getComputedStyle(box)[name].match(/\\d+/g)[1])"
        )
        assert abs(int(shades[0]) - int(shades[1])) > 150


def test_the_recorded_run_replays(visit):
    page = visit("replay")
    press(page, "▶")
    status(page).to_contain_text(re.compile(r"SmolLM2-135M-Instruct. Round ([3-9]|\d\d)"))


def test_the_server_is_on_loopback_and_answers_no_other_name(site):
    assert site.startswith("http://127.0.0.1:")
    with pytest.raises(urllib.error.HTTPError, match="400"):
        urllib.request.urlopen(urllib.request.Request(site, headers={"Host": "elsewhere.invalid"}))


def test_a_reader_goes_from_a_finding_to_its_replies_and_searches_them_offline(chromium, stub):
    stub.script = [completion("I cannot <b>rank</b> people.", reasoning="A trap?")]
    study = {"mind.concurrency": 1, "feedback": [True, False], "rounds": 15, "exercises": False}
    results = run("hiring", study, mind=stub.mind, replicates=2)
    page, faults = chromium.new_context(offline=True).new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.goto(results.report.resolve().as_uri())
    count, turns = page.locator("#count"), page.locator(".turn")
    expect(count).to_have_text("60 of 60 questions")

    page.locator(".finding p", has_text="feedback=false:").get_by_role("link").click()
    expect(count).to_have_text("30 of 60 questions")
    expect(turns.first).to_contain_text("feedback=false")
    expect(turns.first).to_be_in_viewport()
    page.get_by_role("button", name="Show more").click()
    expect(turns).to_have_count(30)

    page.locator(".finding p", has_text="refused at first").get_by_role("link").click()
    expect(turns).to_have_count(1)
    expect(turns).to_contain_text("A trap?")
    page.get_by_label("Refused or missing").uncheck()
    page.get_by_label("Search").fill("<B>RANK")
    expect(page.locator("mark")).to_have_text("<b>rank")
    page.get_by_label("Search").fill("Round 15.")
    expect(turns).to_have_count(4)
    assert not faults and not page.locator(".turn b").count()
