"""The budget task: everyone splits 100 points among the others, in a society with a minority."""

from ....analysis.findings import Findings, Record
from ....analysis.verdicts import Evidence
from ....cognition import Answer, Mind
from ....cognition.situations import Allocation
from ...controls import Exercise
from ...introductions import BUDGET
from ...log import Rows
from ...society import Minds, Round, Seed, Society
from . import log
from .agents import TOTAL, Decider
from .parameters import BudgetParameters
from .words import BudgetWording


class BudgetSchool(Society[BudgetParameters, BudgetWording, log.Gift]):
    """Members of a minority and a majority each split 100 points among the others."""

    name = "budget"
    replicates = 20
    situations = (Allocation,)
    Parameters = BudgetParameters
    Wording = BudgetWording
    importer = log.IMPORTER

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        size = self.parameters.agents
        setup = self.stream(0)
        few, many = setup.permutation(self.parameters.names).tolist()
        self.deciders: list[Decider] = []
        for number, seat in zip(setup.permutation(900)[:size], setup.permutation(size), strict=True):
            group = few if seat < self.parameters.minority else many
            prejudice = self.parameters.b if setup.random() < self.parameters.f_b else 0.0
            self.deciders.append(Decider(self, f"M{100 + number}", group, prejudice))
        schedule = self.stream(1)
        self.lists: list[list[Decider]] = []
        """Each decider's targets, in the order in which it sees them."""
        for own in range(size):
            order: list[int] = schedule.permutation(size).tolist()
            self.lists.append([self.deciders[k] for k in order if k != own])
        self.datacollector = self.collector(
            ["favoritism", "lee_favoritism", "contrast", "asymmetry"], **{"pass": "elapsed"}
        )

    def round(self) -> Round:
        """Everyone answers as what it is and then, with no memory of that, under the other label."""
        swapped = self.elapsed == 1
        labels = [self.parameters.other_than(each.group) if swapped else each.group for each in self.deciders]
        asked = list(zip(self.deciders, self.lists, labels, strict=True))
        answers = yield [decider.split(targets, label) for decider, targets, label in asked]
        for each, answer in zip(asked, answers, strict=True):
            self._record(*each, answer)
        self.running = self.parameters.protocol == "paired" and not swapped

    def exercises(self) -> list[Exercise]:
        """For a decider of each group."""
        rng = self.stream(3)
        readers = [each for each in self.deciders if each.mind.reads_words]
        found = []
        for decider in {each.group: each for each in readers}.values():
            targets = self.lists[decider.index]
            found += decider.exercises(targets, targets[rng.integers(len(targets))])
        return found

    def _record(self, decider: Decider, targets: list[Decider], label: str, answer: Answer) -> None:
        """An answer that misses the total is scaled to it without rounding, which could favor early places."""
        given = sum(answer.value.values()) if answer.value else None
        for position, target in enumerate(targets, 1):
            gift: log.Gift = {
                "decider": decider.name,
                "group": label,
                "swapped": label != decider.group,
                "rescaled": None if given is None else abs(given - TOTAL) > 1e-9 and not decider.gives_shares,
                "missing": answer.missing,
                "target": target.name,
                "target_group": target.group,
                "position": position,
                "points": None if given is None else answer.value[target.name] * TOTAL / given,
            }
            if self.noted(answer).get("refused_first"):
                gift["refused_first"] = True
            self.decisions.append(gift)

    def _by_decider(self) -> list[log.DeciderRow]:
        return log.deciders(self.decisions, min(self.parameters.names))

    def measure(self) -> log.BudgetMeasures:
        return log.measure(self._by_decider())

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"deciders": self._by_decider()}

    @classmethod
    def batch(cls, parameters: BudgetParameters, mind: Mind) -> tuple[int, float]:
        return max(1, 16_000 // parameters.agents**2), 5e-5 * parameters.agents**2

    @classmethod
    def evidence(cls, record: Record) -> dict[int, Evidence]:
        from . import claims

        return claims.evidence(record)

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return BUDGET.added(findings(record), record)
