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


class Silence(Progress):
    """For runs that the user did not ask for by name."""

    def notice(self, line: str) -> None:
        pass
