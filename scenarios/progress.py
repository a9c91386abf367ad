"""How a running study tells of itself. The command line has its own way."""

import logging
import threading
import time

SETTLED = 5
"""Seconds of replies before their pace is trusted."""


class Progress:
    """Says nothing but what a user must not miss."""

    is_watched = False
    """Whether anyone sees a forecast, which takes a rehearsal to make."""

    def say(self, line: str) -> None:
        """A line for the user."""

    def notice(self, line: str) -> None:
        """A line that reaches the user from Python too, such as that stored answers are used again."""
        logging.getLogger("intergroup").warning(line)

    def start(self, total: int, done: int) -> None:
        """Runs are about to be played, of which some may be done already."""

    def advance(self, runs: int) -> None:
        """More runs are stored."""

    def status(self, text: str) -> None:
        """What is being waited for now."""

    def forecast(self, seconds: float) -> None:
        """How long the models will still take, by their replies so far."""


class Printed(Progress):
    """For a dry run, whose lines are all that it gives."""

    def say(self, line: str) -> None:
        print(line)


class Relay(Progress):
    """For one step of a larger task, which has said its own lines."""

    def __init__(self, whole: Progress, with_notices: bool) -> None:
        self.whole = whole
        self.with_notices = with_notices
        self.is_watched = whole.is_watched

    def notice(self, line: str) -> None:
        if self.with_notices:
            self.whole.notice(line)

    def start(self, total: int, done: int) -> None:
        self.whole.start(total, done)

    def advance(self, runs: int) -> None:
        self.whole.advance(runs)

    def status(self, text: str) -> None:
        self.whole.status(text)

    def forecast(self, seconds: float) -> None:
        self.whole.forecast(seconds)


class Forecast:
    """The time left, from replies. A model plays many runs at once, so none may end until nearly all do."""

    def __init__(self, expected: float, progress: Progress) -> None:
        self.expected = expected
        self.progress = progress
        self.replies = 0
        self.timed = 0
        self.started: float | None = None
        self.lock = threading.Lock()

    def note(self, is_fresh: bool) -> None:
        """One more question has its reply. Those from the journal take no time, and the first waits for the engine."""
        with self.lock:
            self.replies += 1
            if not is_fresh:
                return
            if self.started is None:
                self.started = time.monotonic()
                return
            self.timed += 1
            if (spent := time.monotonic() - self.started) >= SETTLED:
                self.progress.forecast(max(self.expected - self.replies, 0) * spent / self.timed)
