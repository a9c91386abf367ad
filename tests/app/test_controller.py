"""The controller without a browser, where a press can be placed exactly while the play loop sleeps."""

import threading

import pytest

solara, ipyvuetify = pytest.importorskip("solara"), pytest.importorskip("ipyvuetify")

from intergroup.app.browser.controller import Controller  # noqa: E402
from intergroup.app.browser.stage import Stage  # noqa: E402


@pytest.mark.parametrize("ending", ["❚❚", "Reset", "leave"])
def test_a_sleeping_loop_ends_with_play_and_takes_no_step(ending):
    model = solara.reactive(first := Stage("hiring"))
    options = [solara.reactive(value) for value in ({"society": "hiring"}, 600_000, 1, False)]
    _, page = solara.render(Controller(model, *options), handle_error=False)

    def press(name):
        page.find(ipyvuetify.Btn, children=[name]).widget.click()

    press("Step")
    before = set(threading.enumerate())
    press("▶")
    loops = set(threading.enumerate()) - before
    page.close() if ending == "leave" else press(ending)
    for loop in loops:
        loop.join(60)
    assert loops and not any(loop.is_alive() for loop in loops)
    assert first.society.elapsed == 1 and model.value.society.elapsed == (ending != "Reset")
    assert first.abandoned == (ending != "❚❚")
