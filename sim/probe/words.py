"""What the probes say. The words themselves are in `wordings/`, with a comment on each."""

from typing import Annotated

from ...cognition.phrasing import Words
from ..controls import LabeledWording
from ..templates import Spare
from ..wording import control, exactly, phrase


class ProbeWording(LabeledWording):
    """A wording of the probes."""

    keys = ("answer", "reasoning", "yes", "reliable")

    sources: Annotated[tuple[Words, ...], exactly(6)]
    fictional: Annotated[tuple[Words, ...], exactly(6)]
    everyday: Annotated[tuple[Words, ...], exactly(6)]

    @phrase
    def before(
        self,
        *,
        standing: str,
        source: str,
        its_group: str,
        claim: str,
        pro: int,
        contra: int,
        right: int,
        total: int,
        check: Spare[str],
    ) -> str: ...

    @phrase
    def after(self, *, source: Spare[str], says_true: bool, clues: int, clues_true: bool) -> str: ...

    @control
    def check_group(self) -> str: ...
