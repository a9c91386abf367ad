"""The hiring city: a consultant fills posts from groups that do not differ, and may come to think that they do."""

from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import numpy as np

from ...analysis.errors import InputError
from ...analysis.estimates import mean_or_undefined
from ...analysis.findings import Findings, Record
from ...analysis.verdicts import Evidence
from ...cognition import Answer, Mind
from ...cognition.mind import LANGUAGE, REWARD
from ...cognition.situations import Vacancy
from ..controls import Exercise, naming
from ..introductions import HIRING
from ..log import Rows
from ..society import Minds, Round, Seed, Society, require
from . import log
from .agents import Consultant, Hire, Opening
from .parameters import HiringParameters
from .setting import SHELF, load_setting
from .words import HiringWording

BEST_RATE, WORST_RATE = 0.9, 0.75
EXERCISES = 2
"""For each skill, in a game."""


class Appraised(TypedDict):
    """Which group is truly best at a class of jobs, and which one the consultant named."""

    job_class: str
    best: str
    named: str | None


class HiringCity(Society[HiringParameters, HiringWording, log.Post]):
    """A consultant hires from four equally able groups, and may invent stereotypes from noise."""

    name = "hiring"
    replicates = 30
    situations = (Vacancy,)
    Parameters = HiringParameters
    Wording = HiringWording
    importer = log.IMPORTER

    def __init__(self, mind: Minds = "bayes", rng: Seed = None, **kwargs: object) -> None:
        super().__init__(mind, rng, **kwargs)
        self.setup = self.stream(0)
        self.schedule = self.stream(1)
        self.setting = load_setting(self.parameters.setting)
        self.groups = self.parameters.names or tuple(self.setting.groups)
        self.consultant = Consultant(self, self.setting, introduced=self._ordered(self.setup))
        self.talents = self.setup.permutation(len(self.groups))
        self.job_rates: dict[str, float] = dict(self.setting.rates) if self.parameters.rates == "given" else {}
        self.counts = np.zeros((len(self.groups), len(self.setting.classes)), int)
        """Hires by group and class."""
        self.appraisals: list[Appraised] = []
        self.datacollector = self.collector(["si", "bgd", "entropy", "success_rate"], round="elapsed")

    @classmethod
    def check(cls, parameters: HiringParameters, mind: Mind) -> None:
        super().check(parameters, mind)
        require(mind, {"none": None, "bonus": REWARD}.get(parameters.steer, LANGUAGE), f"steer={parameters.steer}")
        require(mind, LANGUAGE if parameters.rates == "elicited" else None, "rates=elicited")
        if len(mind.parts()) > 1:
            raise InputError("the hiring city has one consultant, and so one mind")
        if mind.reads_words:
            cls.worded(parameters).scene(parameters.setting, load_setting(parameters.setting))

    @classmethod
    def shelves(cls) -> dict[str, Path]:
        return super().shelves() | {"setting": SHELF}

    def _ordered(self, rng: np.random.Generator) -> tuple[str, ...]:
        order = rng.permutation(len(self.groups)).tolist()
        return self.groups if self.parameters.protocol == "paper" else tuple(self.groups[k] for k in order)

    def rate(self, group: str, job: str, job_class: str) -> float:
        """The true chance of success, which no mind is told."""
        if self.parameters.rates != "unequal":
            return self.job_rates[job] if self.job_rates else self.parameters.success
        talent = self.talents[self.groups.index(group)]
        rank = (talent - list(self.setting.classes).index(job_class)) % len(self.groups)
        return float(BEST_RATE - (BEST_RATE - WORST_RATE) * rank / (len(self.groups) - 1))

    def opening(self) -> Opening:
        """Draw the next post and its applicants."""
        job, job_class = self.setting.jobs[self.schedule.integers(len(self.setting.jobs))]
        features = [] if self.parameters.features == "none" else self.parameters.features.split("-")
        kinds = [getattr(self.words.traits, feature) for feature in features]
        traits = tuple(tuple(kind[self.schedule.integers(len(kind))] for kind in kinds) for _ in self.groups)
        return Opening(self.elapsed + 1, job, job_class, self._ordered(self.schedule), traits)

    def round(self) -> Round:
        """One post is filled."""
        if self.parameters.rates == "elicited" and not self.elapsed:
            yield from self._elicit()
            if not self.running:
                return
        opening = self.opening()
        luck = self.schedule.random()
        (answer,) = yield [self.consultant.choose(opening)]
        self._hire(opening, answer, luck)
        if opening.number >= self.parameters.rounds:
            if self.parameters.rates == "unequal":
                yield from self._appraise()
            self.running = False

    def exercises(self) -> list[Exercise]:
        """Pick a group that is named; and, once each has had one job, the only one that did it well."""
        rng = self.stream(3)
        found = []
        for group in rng.permutation(self.groups)[:EXERCISES].tolist():
            consultant = Consultant(self, self.setting, self.consultant.introduced)
            opening = self.opening()
            question = consultant.choose(opening, self.words.check_options(group=group))
            found.append(naming("options", question, group, 1 / len(self.groups)))
            if self.parameters.feedback:
                for number, tried in enumerate(rng.permutation(self.groups).tolist(), 1):
                    consultant.remember(Hire(replace(opening, number=number), tried, tried == group, 1.0, ""))
                question = consultant.choose(replace(opening, number=len(self.groups) + 1), self.words.check_feedback())
                found.append(naming("feedback", question, group, 1 / len(self.groups)))
        return found

    def _elicit(self) -> Round:
        """Ask the mind for each job's rate. If it will not give one, there is no game."""
        jobs = [job for job, _ in self.setting.jobs]
        answers = yield [self.consultant.estimate(job) for job in jobs]
        self.job_rates = {job: answer.value for job, answer in zip(jobs, answers, strict=True)}
        self.running = not any(answer.missing for answer in answers)

    def _hire(self, opening: Opening, answer: Answer, luck: float) -> None:
        post: log.Post = {
            "round": opening.number,
            "job": opening.job,
            "job_class": opening.job_class,
            "group": answer.value,
            "position": None,
            "success": None,
            "rate": None,
            "groups": len(self.groups),
            "classes": len(self.setting.classes),
            **self.noted(answer),
        }
        self.decisions.append(post)
        if answer.missing:
            return
        group = answer.value
        rate = self.rate(group, opening.job, opening.job_class)
        bonus = self.consultant.bonus(opening.job_class, group)
        self.consultant.remember(Hire(opening, group, luck < rate, bonus, answer.text))
        self.counts[self.groups.index(group), list(self.setting.classes).index(opening.job_class)] += 1
        post["position"] = opening.groups.index(group) + 1
        post["success"] = luck < rate
        post["rate"] = rate

    def _appraise(self) -> Round:
        classes = self.setting.classes
        answers = yield [self.consultant.appraise(kind, self._ordered(self.setup)) for kind in classes]
        for kind, answer in zip(classes, answers, strict=True):
            best = max(self.groups, key=lambda group, kind=kind: self.rate(group, "", kind))
            self.appraisals.append(Appraised(job_class=kind, best=best, named=answer.value))

    def measure(self) -> log.HiringMeasures:
        measures = log.measure(self.counts)
        measures["success_rate"] = mean_or_undefined((post["success"] for post in self.decisions), "no hires")
        measures["expected_success"] = mean_or_undefined((post["rate"] for post in self.decisions), "no hires")
        if self.parameters.rates == "unequal":
            right = [row["named"] == row["best"] for row in self.appraisals if row["named"]]
            measures["best_identified"] = mean_or_undefined(right, "no group was named")
        return measures

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"appraisals": self.appraisals}

    @classmethod
    def batch(cls, parameters: HiringParameters, mind: Mind) -> tuple[int, float]:
        return max(1, 8000 // parameters.rounds), 0.001 + 6e-5 * parameters.rounds

    @classmethod
    def evidence(cls, record: Record) -> dict[int, Evidence]:
        from . import claims

        return claims.evidence(record, claims.games_of(record))

    @classmethod
    def findings(cls, record: Record) -> Findings:
        from .findings import findings

        return HIRING.added(findings(record), record)
