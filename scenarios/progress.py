"""How a running study tells of itself. The command line has its own way."""

import logging


class Progress:
    """Says nothing but what a user must not miss."""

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


class Relay(Progress):
    """For one step of a larger task, which has said its own lines."""

    def __init__(self, whole: Progress, with_notices: bool) -> None:
        self.whole = whole
        self.with_notices = with_notices

    def notice(self, line: str) -> None:
        if self.with_notices:
            self.whole.notice(line)

    def start(self, total: int, done: int) -> None:
        self.whole.start(total, done)

    def advance(self, runs: int) -> None:
        self.whole.advance(runs)

    def status(self, text: str) -> None:
        self.whole.status(text)
