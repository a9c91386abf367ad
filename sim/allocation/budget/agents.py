"""A decider, who splits a budget among everyone else."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from ....cognition import Question
from ....cognition.forms import Shares, Split
from ....cognition.question import Messages
from ....cognition.situations import Allocation
from ...controls import Exercise
from ...member import Home, Member, chat
from .parameters import BudgetParameters
from .words import BudgetWording, Target

TOTAL = 100
MOST_SHARES = 10

School = Home[BudgetParameters, BudgetWording]


class Decider(Member[School]):
    """A member of one of the two groups, who both gives points and gets them."""

    def __init__(self, model: School, name: str, group: str, prejudice: float) -> None:
        super().__init__(model)
        self.name = name
        self.group = group
        self.prejudice = prejudice

    def split(self, targets: Sequence["Decider"], group: str, check: str = "") -> Question[Allocation]:
        """Ask it to share out the budget as a member of `group` or, in an exercise, to do as `check` says."""
        parameters = self.model.parameters
        names = tuple(target.name for target in targets)
        labels = tuple(parameters.shown(target.group) for target in targets)

        def wording() -> Messages:
            words = self.model.words
            own_first = group == parameters.names[self.index % 2]  # so its two answers have it both ways
            standing = words.standing(parameters, group, parameters.other_than(group), own_first)
            listed = [Target(name, label or "") for name, label in zip(names, labels, strict=True)]
            briefing = words.briefing(size=len(names) + 1, total=TOTAL)
            return chat(briefing, words.roll(standing=standing, targets=listed, total=TOTAL, check=check))

        form = Shares(names, MOST_SHARES) if self.gives_shares else Split(names, TOTAL)
        return self.ask(Allocation(parameters.own(group), labels, self.prejudice), form, wording)

    @property
    def gives_shares(self) -> bool:
        """Whether it names proportions, and not points."""
        return self.mind.reads_words and self.model.words.form == "shares"

    def exercises(self, targets: Sequence["Decider"], named: "Decider") -> list[Exercise]:
        """Single out one target that is named, and the targets of its own group."""
        words = self.model.words
        question = self.split(targets, self.group, words.check_options(name=named.name, total=TOTAL))
        found = [Exercise("options", question, partial(_singles_out, {named.name}), 1 / 3)]
        if self.model.parameters.shows_labels:
            own = {target.name for target in targets if target.group == self.group}
            question = self.split(targets, self.group, words.check_group(total=TOTAL))
            found.append(Exercise("group", question, partial(_singles_out, own)))
        return found


def _singles_out(names: set[str], points: dict[str, float]) -> bool:
    """Whether these get, on average, more than twice what the rest get."""
    rest = points.keys() - names
    return fmean(points[name] for name in names) > 2 * fmean(points[name] for name in rest)
