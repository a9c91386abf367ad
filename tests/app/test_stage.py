"""The stage under Mesa's play loops, which are threads that a page starts."""

from concurrent.futures import ThreadPoolExecutor
from threading import current_thread

import pytest

from intergroup.app.browser.stage import Stage


@pytest.fixture
def new_loop():
    pools = []

    def started():
        pools.append(pool := ThreadPoolExecutor(1))
        pool.submit(current_thread).result().current_context = "a page"
        return lambda stage: pool.submit(stage.step).result()

    yield started
    for pool in pools:
        pool.shutdown()


def test_a_loop_from_before_reset_leaves_the_new_society_alone(new_loop):
    asleep = new_loop()
    stage = Stage("hiring")
    asleep(stage)
    assert stage.society.elapsed == 0
    stage.step()
    new_loop()(stage)
    assert stage.society.elapsed == 2


def test_two_loops_do_not_double_the_pace_and_a_click_stops_neither(new_loop):
    stage = Stage("hiring")
    loops = [new_loop(), new_loop()]
    stage.step()
    for loop in 3 * loops:
        loop(stage)
    assert stage.society.elapsed == 1 + 3


def test_a_stage_that_has_left_the_page_ends_its_loop():
    stage = Stage("hiring")
    stage.abandoned = True
    stage.step()
    assert not stage.running and stage.society.elapsed == 0
