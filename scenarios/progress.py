"""How a running study tells of itself. This one says nothing; the command line has its own."""


class Progress:
    def say(self, line: str) -> None:
        """A line for the user."""

    def start(self, total: int, done: int) -> None:
        """Runs are about to be played, of which some may be done already."""

    def advance(self, runs: int) -> None:
        """More runs are stored."""

    def status(self, text: str) -> None:
        """What is being waited for now."""
