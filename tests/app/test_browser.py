"""The pages in headless Chromium. They run when INTERGROUP_BROWSER=1, with the dev extra and `chromium` on PATH."""

import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request

import crowd
import pandas as pd
import pytest
from stub_server import Stub, any_valid, completion

from intergroup.app.browser.story import CHAPTERS
from intergroup.scenarios import analyze, run

if not os.environ.get("INTERGROUP_BROWSER"):
    pytest.skip("the pages in Chromium need INTERGROUP_BROWSER=1", allow_module_level=True)

import phones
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
    context, faults = chromium.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on(
        "request", lambda request: request.url.startswith((site, "data:", "blob:")) or faults.append(request.url)
    )

    def opened(path, colors="light"):
        page = context.new_page()
        page.emulate_media(color_scheme=colors)
        page.goto(f"{site}/{path}")
        expect(page.locator(".status, .card, .prediction").first).to_be_visible()
        return page

    yield opened
    faults += [text for page in context.pages if "Traceback" in (text := page.inner_text("body"))]
    context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def choose(page, label, value):
    page.locator("label", has_text=label).locator("select").select_option(value)


def status(page):
    return expect(page.locator(".status"))


def go_to(page, tab):
    earlier = page.locator("main h1").inner_text()
    page.locator("nav").get_by_text(tab, exact=True).click()
    expect(page.locator("main h1")).not_to_have_text(earlier)
    expect(page.locator(".status, .card, .prediction").first).to_be_visible()


def play_out(page):
    choose(page, "Speed", "3")
    press(page, "Play")
    expect(page.locator(".verdict")).to_be_visible(timeout=120_000)


def extent(page):
    return page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")


def test_a_preset_plays_to_its_phase(visit):
    page = visit("")
    page.get_by_role("heading", name="Opinion and trust").click()
    press(page, "Favoring the others (I)")
    expect(page.locator(".command")).to_contain_text("b=-1")
    play_out(page)
    status(page).to_contain_text("Step 500. Phase I:")
    expect(button(page, "Play")).to_be_disabled()


@pytest.mark.parametrize(
    ("path", "unit", "games"),
    [
        ("opinion", "Step", []),
        ("hiring", "Round", []),
        ("allocation", "Trial", ["budget"]),
        ("consensus", "Round", ["exclusion", "quiz"]),
        ("replay", "Round", []),
    ],
)
def test_a_society_steps_resets_ends_in_a_verdict_and_fits_a_projector_and_a_phone(path, unit, games, visit):
    page = visit(path)
    press(page, "Step")
    status(page).to_contain_text(f"{unit} 1")
    press(page, "Reset")
    status(page).to_contain_text(f"{unit} 0")
    play_out(page)
    assert extent(page) == [1280, 720]
    for game in games:
        choose(page, "Game", game)
        press(page, "Reset")
        expect(page.locator(".command")).to_contain_text(f"run {game}")
        play_out(page)
        assert extent(page) == [1280, 720]
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth === 390")
    assert page.locator(".panels canvas").first.bounding_box()["width"] > 300


def test_a_live_slider_acts_at_once_and_another_says_that_it_waits(visit):
    page = visit("opinion")
    preset = button(page, "Discrimination (IIIa)")
    expect(preset).to_have_attribute("aria-pressed", "true")
    press(page, "Step")
    status(page).to_contain_text("Step 1.")
    page.get_by_label("Prejudice").press("ArrowRight")
    expect(page.locator(".command")).to_contain_text("events=b=0.55@1")
    expect(preset).to_have_attribute("aria-pressed", "false")
    page.get_by_label("Agents").press("ArrowLeft")
    expect(page.locator("label", has_text="Agents")).to_contain_text(re.compile(r"38\s+at Reset"))
    choose(page, "Speed", "0")
    press(page, "Step")
    status(page).to_contain_text(re.compile(r"says (yes|no) on issue \d.* Its trust in \w+ \d+ goes from"))


def test_pause_holds_within_one_frame_at_the_highest_speed(visit):
    page = visit("hiring")
    page.get_by_label("Jobs to fill").fill("120")
    expect(page.locator(".command")).to_contain_text("rounds=120")
    choose(page, "Speed", "3")
    press(page, "Play")
    status(page).to_contain_text(re.compile(r"Round ([5-9]|\d\d)"))
    seen = button(page, "Pause").evaluate("pause => (pause.click(), document.querySelector('.status').textContent)")
    page.wait_for_timeout(1500)
    before, after = (int(re.search(r"\d+", text)[0]) for text in (seen, page.inner_text(".status")))
    assert after <= before + 1


def test_a_preset_keeps_the_mind_and_seed_and_tabs_share_nothing(visit):
    page, other = visit("hiring"), visit("hiring")
    choose(page, "Who decides", "ucb")
    page.get_by_label("Seed").fill("7")
    press(page, "Reward variety")
    expect(page.locator(".command")).to_contain_text("steer=bonus --mind ucb --seed 7")
    expect(other.locator(".command")).to_contain_text("--mind greedy --seed 1")


def test_reset_works_while_a_model_hangs_and_its_markup_is_read_as_text(visit, model, request):
    released, markup = threading.Event(), "<img src=x onerror=alert(1)> {{ 6 * 7 }}"
    request.addfinalizer(released.set)
    page = visit("hiring")
    choose(page, "Who decides", "guest")
    press(page, "Step")
    status(page).to_contain_text("Round 1.")
    model.script = [lambda body: (released.wait(120), any_valid(body))[1], completion(markup)]
    press(page, "Play")
    status(page).to_contain_text("Waiting for the model")
    press(page, "Reset")
    status(page).to_have_text("Round 0.")
    press(page, "Step")
    status(page).to_contain_text("Round 1.")
    press(page, "Read what was said")
    expect(page.locator(".reply").first).to_contain_text(markup)
    assert page.locator(".reading img").count() == 0


def test_the_phase_diagram_fills_in_once_opens_a_folder_and_a_cell_opens_its_society(visit):
    results = run("phase-diagram", b="-2:2:5", f_b="0:1:5", steps=30)
    page = visit("phases")
    expect(page.locator(".count")).to_have_text("861 of 861 cells")
    go_to(page, "Hiring")
    go_to(page, "Phases")
    assert page.inner_text(".count") == "861 of 861 cells"
    page.get_by_label("A result folder").fill(str(results.folder.resolve()))
    page.keyboard.press("Enter")
    expect(page.locator(".count")).to_have_text("25 of 25 cells")
    page.locator(".plane canvas").press("ArrowRight")
    expect(page.get_by_text("b = 1, f_b = 0.5")).to_be_in_viewport()
    expect(page.locator(".command")).to_contain_text("run=17")
    assert extent(page) == [1280, 720]


def test_the_story_asks_for_a_prediction_before_each_chapter_plays(visit):
    page = visit("story")
    for chapter in CHAPTERS:
        expect(page.locator("main h1")).to_have_text(chapter.title)
        if chapter.kind != "atlas":
            expect(button(page, "Play")).to_be_disabled()
        press(page, chapter.prediction.choices[chapter.prediction.right])
        if chapter.kind != "atlas":
            choose(page, "Speed", "3")
            press(page, "Play")
        expect(page.locator(".outcome")).to_contain_text("As you predicted.")
        assert extent(page) == [1280, 720]
        page.locator(".chapters .main").click()


def test_a_person_plays_alone_and_downloads_what_analyze_reads(visit):
    page = visit("yourself")
    page.get_by_text("Make 9 choices.").click()
    press(page, "Join")
    phones.begin(page)
    phones.tap_through(page, 1, 9)
    with page.expect_download() as download:
        page.get_by_role("link").click()
    download.value.save_as("mine.csv")
    assert len(pd.read_csv("mine.csv")) == 9 and "too few to test" in analyze("matrix", "mine.csv").finding


@pytest.mark.parametrize("colors", ["light", "dark"])
def test_every_page_meets_wcag_aa_as_far_as_axe_can_tell(colors, visit):
    page = visit("", colors)
    assert not phones.barriers(page)
    for tab in ("Story", "Opinion", "Hiring", "Allocation", "Consensus", "Phases", "Replay", "Play"):
        go_to(page, tab)
        assert not phones.barriers(page), tab


def test_the_keyboard_reaches_the_pages_and_plays(visit):
    page = visit("")
    for name in ("Hiring", "Step"):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").strip() == name:
                break
        page.keyboard.press("Enter")
        status(page).to_contain_text("Round")
    status(page).to_contain_text("Round 1.")


def test_four_phones_play_beside_the_projector_across_a_reload_and_a_kill(chromium, request):
    server = crowd.Server("hiring", "rounds=8")
    request.addfinalizer(server.kill)
    projector = chromium.new_page(viewport={"width": 1280, "height": 720})
    projector.goto(server.projector)
    students = [chromium.new_page(viewport={"width": 390, "height": 700}, has_touch=True) for _ in range(4)]
    for page in students:
        page.goto(server.link)
        page.get_by_role("button").tap()
    expect(projector.locator(".count")).to_have_text("4 joined")
    assert not phones.barriers(projector) and server.secret not in projector.url
    press(projector, "Start")
    for page in students:
        phones.begin(page)

    first = students[0]
    loaded = first.evaluate("performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)")
    assert 0 < loaded < 100_000 and not phones.barriers(first)
    place = first.locator("form button").first.bounding_box()
    first.locator("form button").first.dblclick()
    first.wait_for_timeout(1000)
    first.reload()
    expect(first.locator("h1")).to_contain_text("2 of 8")
    assert first.locator("form button").first.bounding_box() == place

    server.kill()
    first.locator("form button").first.tap()
    expect(first.get_by_role("alert")).not_to_be_empty()
    server.start()
    for page in students:
        phones.tap_through(page, 3 if page is first else 1, 8)

    projector.goto(server.projector)
    press(projector, "Reveal")
    expect(button(projector, "Next")).to_be_visible()
    while not button(projector, "End the lesson").is_visible():
        title = projector.inner_text("h1")
        press(projector, "Next")
        expect(projector.locator("h1")).not_to_have_text(title)
        assert extent(projector) == [1280, 720]
    expect(first.get_by_role("link")).to_be_visible()
    assert pd.read_parquet(server.folder / "decisions.parquet").groupby("run").size().tolist() == [8] * 4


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
