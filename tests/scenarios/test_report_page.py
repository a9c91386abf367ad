"""The report, for a reader who has not seen the papers."""

import base64
import re
import warnings

import pytest
from bs4 import BeautifulSoup

from intergroup.scenarios import run


def page(results):
    return BeautifulSoup(results.report.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize(
    ("study", "parameters", "said"),
    [
        ("phase-diagram", {"agents": 20, "b": 1, "f_b": 1, "steps": 5}, "20 agents"),
        ("hiring", {"rounds": 12, "replicates": 2}, "12 posts"),
        ("election", {"roster": "4/2", "replicates": 2}, "4/2"),
    ],
)
def test_it_says_what_was_simulated_with_the_values_used(study, parameters, said):
    text = page(run(study, **parameters)).text
    assert said in text.partition("runs planned")[0].partition("run planned")[0] and "Forty" not in text


def test_a_map_says_how_strong_and_how_common_and_its_counts_add_up():
    results = run("opinion", agents=16, steps=60, camps=False, b="0:1:5", f_b="0:1:4", replicates=1)
    onset, counts = results.finding.splitlines()[:2]
    assert re.match(r"Discrimination sets in between b = .* if 100% of the agents .* f_b = ", onset)
    told = {phase: int(count) for count, phase in re.findall(r"(\d+) in (\w+)", counts)}
    assert told == results.runs["phase"].value_counts().to_dict()


@pytest.mark.draws
def test_each_figure_has_its_own_caption():
    figures = page(run("opinion", agents=8, steps=5, b=[0, 1], replicates=2))("img")
    captions = [each.find_parent(["section", "details"]).p.text for each in figures]
    assert len(set(captions)) == len(captions) > 1


@pytest.mark.draws
def test_labels_in_any_script_are_left_for_the_browser_to_draw():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        results = run("hiring", groups="東京/القاهرة/दिल्ली", replicates=2)
    drawings = [each["src"].partition(",")[2] for each in page(results)("img") if "svg" in each["src"][:20]]
    assert any("東京" in base64.b64decode(each).decode() for each in drawings)
