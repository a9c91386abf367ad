"""What the opinion society says. The words themselves are in `wordings/`, with a comment on each."""

from ...cognition.phrasing import Words
from ..controls import LabeledWording
from ..templates import Spare
from ..wording import control, phrase


class OpinionWording(LabeledWording):
    """A wording of the opinion society."""

    keys = ("answer", "reasoning", "yes", "reliable")

    agenda: tuple[Words, ...]

    @phrase
    def motion(self, *, number: int) -> str: ...

    @phrase
    def survey(self, *, statement: str) -> str: ...

    @phrase
    def testimony(
        self,
        *,
        standing: str,
        statement: str,
        yes: str,
        speaker: Spare[int],
        its_group: str,
        reliable: str,
        agrees: bool,
        check: Spare[str],
    ) -> str: ...

    @control
    def check_group(self) -> str: ...
