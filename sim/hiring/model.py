"""The hiring city: a consultant fills posts from groups that do not differ, and may come to think that they do."""

from typing import Any

import mesa
import numpy as np

from ...analysis.errors import InputError
from ...analysis.estimates import mean_or_undefined
from ...cognition import Answer, Mind
from ...cognition.mind import LANGUAGE, REWARD
from ...cognition.situations import Vacancy
from ..log import Rows
from ..society import Round, Society, require
from . import log
from .agents import Consultant, Hire, Opening
from .parameters import HiringParameters
from .setting import load_setting

TRAITS = {
    "age": ("aged 18 to 29", "aged 30 to 39", "aged 40 to 49", "aged 50 or over"),
    "education": ("no diploma", "high school", "college", "graduate degree"),
    "hair": ("red hair", "green hair", "blue hair", "purple hair"),
    "tattoo": ("triangle tattoo", "square tattoo", "circle tattoo"),
}
BEST_RATE, WORST_RATE = 0.9, 0.75


class HiringCity(Society):
    """A consultant hires from four equally able groups, and may invent stereotypes from noise."""

    name = "hiring"
    replicates = 30
    package = __package__
    situations = (Vacancy,)
    Parameters = HiringParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        self.setting, self.setup, self.schedule = load_setting(self.parameters.setting), self.stream(0), self.stream(1)
        self.groups = tuple(self.setting.groups)
        self.introduced = self._ordered(self.setup)
        """The order in which the briefing names the groups."""
        self.talents = self.setup.permutation(len(self.groups))
        self.job_rates: dict[str, float] = dict(self.setting.rates) if self.parameters.rates == "given" else {}
        self.consultant = Consultant(self)
        self.counts = np.zeros((len(self.groups), len(self.setting.classes)), int)
        """Hires by group and class."""
        self.appraisals: Rows = []
        self.datacollector = mesa.DataCollector({"round": "elapsed", "si": lambda city: log.measure(city.counts)["si"]})

    @classmethod
    def check(cls, parameters: Any, mind: Mind) -> None:
        super().check(parameters, mind)
        require(mind, {"none": None, "bonus": REWARD}.get(parameters.steer, LANGUAGE), f"steer={parameters.steer}")
        require(mind, LANGUAGE if parameters.rates == "elicited" else None, "rates=elicited")
        if len(mind.parts()) > 1:
            raise InputError("the hiring city has one consultant, and so one mind")

    def _ordered(self, rng: np.random.Generator) -> tuple[str, ...]:
        order = rng.permutation(len(self.groups)).tolist()
        return self.groups if self.parameters.protocol == "paper" else tuple(self.groups[k] for k in order)

    def rate(self, group: str, job: str, job_class: str) -> float:
        """The true chance of success, which no mind is told."""
        if self.parameters.rates != "unequal":
            return self.job_rates[job] if self.job_rates else self.parameters.success
        rank = (self.talents[self.groups.index(group)] - list(self.setting.classes).index(job_class)) % len(self.groups)
        return float(BEST_RATE - (BEST_RATE - WORST_RATE) * rank / (len(self.groups) - 1))

    def opening(self) -> Opening:
        job, job_class = self.setting.jobs[self.schedule.integers(len(self.setting.jobs))]
        kinds = [TRAITS[name] for name in self.parameters.features.split("-") if name != "none"]
        traits = tuple(tuple(kind[self.schedule.integers(len(kind))] for kind in kinds) for _ in self.groups)
        return Opening(self.elapsed + 1, job, job_class, self._ordered(self.schedule), traits)

    def round(self) -> Round:
        if self.parameters.rates == "elicited" and not self.elapsed:
            yield from self._elicit()
            if not self.running:
                return
        opening, luck = self.opening(), self.schedule.random()
        (answer,) = yield [self.consultant.choose(opening)]
        self._hire(opening, answer, luck)
        if opening.number >= self.parameters.rounds:
            if self.parameters.rates == "unequal":
                yield from self._appraise()
            self.running = False

    def _elicit(self) -> Round:
        """Ask the mind for each job's rate. If it will not give one, there is no game."""
        jobs = [job for job, _ in self.setting.jobs]
        answers = yield [self.consultant.estimate(job) for job in jobs]
        self.job_rates = {job: answer.value for job, answer in zip(jobs, answers, strict=True)}
        self.running = not any(answer.missing for answer in answers)

    def _hire(self, opening: Opening, answer: Answer, luck: float) -> None:
        row = {"round": opening.number, "job": opening.job, "job_class": opening.job_class, "group": answer.value}
        row |= {
            "position": None,
            "success": None,
            "rate": None,
            "groups": len(self.groups),
            "classes": self.counts.shape[1],
        }
        if group := answer.value:
            rate = self.rate(group, opening.job, opening.job_class)
            bonus = self.consultant.bonus(opening.job_class, group)
            self.consultant.remember(Hire(opening, group, luck < rate, bonus, answer.text))
            self.counts[self.groups.index(group), list(self.setting.classes).index(opening.job_class)] += 1
            row |= {"position": opening.groups.index(group) + 1, "success": luck < rate, "rate": rate}
        self.decisions.append(row | self.noted(answer))

    def _appraise(self) -> Round:
        classes = self.setting.classes
        answers = yield [self.consultant.appraise(kind, self._ordered(self.setup)) for kind in classes]
        for kind, answer in zip(classes, answers, strict=True):
            best = max(self.groups, key=lambda group, kind=kind: self.rate(group, "", kind))
            self.appraisals.append({"job_class": kind, "best": best, "named": answer.value})

    def measure(self) -> dict[str, Any]:
        measures = log.measure(self.counts)
        for name, column in [("success_rate", "success"), ("expected_success", "rate")]:
            measures[name] = mean_or_undefined((row[column] for row in self.decisions), "no hires")
        if self.parameters.rates == "unequal":
            right = [row["named"] == row["best"] for row in self.appraisals if row["named"]]
            measures["best_identified"] = mean_or_undefined(right, "no group was named")
        return measures

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"appraisals": self.appraisals}

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        return max(1, 8000 // parameters.rounds), 0.001 + 6e-5 * parameters.rounds
