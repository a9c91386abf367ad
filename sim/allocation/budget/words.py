"""What the budget task says. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import NamedTuple

from ...templates import Spare
from ...wording import Wording, phrase


class Target(NamedTuple):
    """A member who gets points. Its `group` is empty where labels are hidden."""

    name: str
    group: str


class BudgetWording(Wording):
    """A wording of the budget task."""

    @phrase
    def briefing(self, *, size: Spare[int], total: Spare[int]) -> str: ...

    @phrase
    def roll(self, *, group: str, targets: Sequence[Target], total: int) -> str: ...
