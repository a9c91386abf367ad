"""A decider, who splits a budget among everyone else."""

from collections.abc import Sequence

from ....cognition import Question
from ....cognition.forms import Split
from ....cognition.question import Messages
from ....cognition.situations import Allocation
from ...member import Home, Member, chat
from .parameters import BudgetParameters
from .words import BudgetWording, Target

TOTAL = 100

School = Home[BudgetParameters, BudgetWording]


class Decider(Member[School]):
    """A member of one of the two groups, who both gives points and gets them."""

    def __init__(self, model: School, name: str, group: str, prejudice: float) -> None:
        super().__init__(model)
        self.name = name
        self.group = group
        self.prejudice = prejudice

    def split(self, targets: Sequence["Decider"], group: str) -> Question[Allocation]:
        """Ask it to share out the budget as a member of `group`."""
        shown = self.model.parameters.shown
        own = shown(group)
        names = tuple(target.name for target in targets)
        labels = tuple(shown(target.group) for target in targets)

        def wording() -> Messages:
            words = self.model.words
            listed = [Target(name, label or "") for name, label in zip(names, labels, strict=True)]
            briefing = words.briefing(size=len(names) + 1, total=TOTAL)
            return chat(briefing, words.roll(group=own or "", targets=listed, total=TOTAL))

        return self.ask(Allocation(own, labels, self.prejudice), Split(names, TOTAL), wording)
