"""What the budget task says. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...controls import LabeledWording
from ...templates import Spare
from ...wording import control, phrase


class Target(NamedTuple):
    """A member who gets points. Its `group` is empty where labels are hidden."""

    name: str
    group: str


class BudgetWording(LabeledWording):
    """A wording of the budget task."""

    form: Literal["points", "shares"]

    @phrase
    def briefing(self, *, size: Spare[int], total: Spare[int]) -> str: ...

    @phrase
    def roll(self, *, standing: str, targets: Sequence[Target], total: Spare[int], check: Spare[str]) -> str: ...

    @control
    def check_group(self, *, total: Spare[int]) -> str: ...

    @control
    def check_options(self, *, name: str, total: Spare[int]) -> str: ...
