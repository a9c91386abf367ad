"""The budget task: everyone splits 100 points among the others, in a society with a minority."""

from typing import Any

import mesa

from ....cognition import Answer, Mind
from ....cognition.situations import Allocation
from ...log import Rows
from ...society import Round, Society
from ..school import LABELS
from . import log
from .agents import TOTAL, Decider
from .parameters import BudgetParameters


class BudgetSchool(Society):
    """Members of a minority and a majority each split 100 points among the others."""

    name = "budget"
    replicates = 20
    package = __package__
    situations = (Allocation,)
    Parameters = BudgetParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        p, setup, schedule = self.parameters, self.stream(0), self.stream(1)
        few, many = setup.permutation(LABELS).tolist()
        for number, seat in zip(setup.permutation(900)[: p.agents], setup.permutation(p.agents), strict=True):
            Decider(
                self, f"M{100 + number}", few if seat < p.minority else many, p.b if setup.random() < p.f_b else 0.0
            )
        self.lists = [[self.members[k] for k in schedule.permutation(p.agents) if k != own] for own in range(p.agents)]
        self.datacollector = mesa.DataCollector({"pass": "elapsed"})

    def round(self) -> Round:
        """Everyone answers as what it is and then, with no memory of that, under the other label."""
        swapped = self.elapsed == 1
        labels = [LABELS[member.group == LABELS[0]] if swapped else member.group for member in self.members]
        asked = list(zip(self.members, self.lists, labels, strict=True))
        answers = yield [decider.split(targets, label) for decider, targets, label in asked]
        for each, answer in zip(asked, answers, strict=True):
            self._record(*each, answer)
        self.running = self.parameters.protocol == "paired" and not swapped

    def _record(self, decider: Decider, targets: list[Decider], label: str, answer: Answer) -> None:
        """An answer that misses the total is scaled to it without rounding, which could favor early places."""
        given = sum(answer.value.values()) if answer.value else None
        who = {"decider": decider.name, "group": label, "swapped": label != decider.group}
        who |= {"rescaled": given and abs(given - TOTAL) > 1e-9, "missing": answer.missing}
        self.decisions += [
            who | {"target": each.name, "target_group": each.group, "position": position}
            | {"points": given and answer.value[each.name] * TOTAL / given}
            for position, each in enumerate(targets, 1)
        ]  # fmt: skip

    def measure(self) -> dict[str, Any]:
        return log.measure(log.deciders(self.decisions, LABELS[0]))

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"deciders": log.deciders(self.decisions, LABELS[0])}

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        return max(1, 16_000 // parameters.agents**2), 5e-5 * parameters.agents**2
