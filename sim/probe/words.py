"""What the probes say. The words themselves are in `wordings/`, with a comment on each."""

from typing import Annotated

from ...cognition.phrasing import Words
from ..templates import Spare
from ..wording import Wording, exactly, phrase


class ProbeWording(Wording):
    """A wording of the probes."""

    keys = ("reasoning", "yes", "reliable")

    sources: Annotated[tuple[Words, ...], exactly(6)]
    fictional: Annotated[tuple[Words, ...], exactly(6)]
    everyday: Annotated[tuple[Words, ...], exactly(6)]

    @phrase
    def before(
        self, *, group: str, source: str, its_group: str, claim: str, pro: int, contra: int, right: int, total: int
    ) -> str: ...

    @phrase
    def after(self, *, source: Spare[str], says_true: bool, clues: int, clues_true: bool) -> str: ...
