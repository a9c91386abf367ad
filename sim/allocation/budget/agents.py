"""A decider, who splits a budget among everyone else."""

from collections.abc import Sequence
from typing import Any

from ....cognition import Question
from ....cognition.forms import Split
from ....cognition.situations import Allocation
from ...member import Member
from ...prompts import Prompts

PROMPTS = Prompts(__file__)
TOTAL = 100


class Decider(Member):
    def __init__(self, model: Any, name: str, group: str, prejudice: float) -> None:
        super().__init__(model)
        self.name, self.group, self.prejudice = name, group, prejudice

    def split(self, targets: Sequence["Decider"], group: str) -> Question:
        """Share out the budget as a member of `group`."""
        visible, names = self.model.parameters.labels == "visible", tuple(target.name for target in targets)
        own, labels = group if visible else None, tuple(target.group if visible else None for target in targets)
        return self.ask(
            Allocation(own, labels, self.prejudice),
            Split(names, TOTAL),
            lambda: [
                PROMPTS.message("system", "briefing", len(names) + 1, TOTAL),
                PROMPTS.message("user", "roll", names, labels, own, TOTAL),
            ],
        )
