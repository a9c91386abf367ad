"""The time left in a study whose runs all end together."""

from intergroup.app.terminal import Bar, time_left
from intergroup.scenarios import progress, run


def test_the_time_left_comes_from_fresh_replies_and_not_from_the_journal(monkeypatch):
    clock = iter([100, 110, 120])
    bar = Bar()
    forecast = progress.Forecast(1003, bar)
    with monkeypatch.context() as patch:
        patch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
        for is_fresh in [False] * 400 + [True] * 3:
            forecast.note(is_fresh)
    assert time_left(bar.bar.tasks[0]) == "about 100 min left"


def test_a_study_is_forecast_before_any_run_ends_and_the_forecast_reaches_0(stub, monkeypatch):
    class Watching(progress.Progress):
        is_watched = True

        def forecast(self, seconds):
            events.append(seconds)

        def advance(self, runs):
            events.append("stored")

    events = []
    monkeypatch.setattr(progress, "SETTLED", 0)
    run("hiring", mind=stub.mind, rounds=5, replicates=2, progress=Watching())
    assert events[0] > 0 and [each for each in events if each != "stored"][-1] == 0
