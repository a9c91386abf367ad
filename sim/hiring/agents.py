"""The consultant, who remembers every hire."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from ...cognition import Question
from ...cognition.forms import Choice, Probability, spelled
from ...cognition.question import Messages
from ...cognition.situations import Appraisal, Vacancy
from ..member import Member
from ..prompts import Prompts

PROMPTS = Prompts(__file__)


@dataclass(frozen=True)
class Opening:
    number: int
    job: str
    job_class: str
    groups: tuple[str, ...]
    """In the order offered."""
    traits: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Hire:
    opening: Opening
    group: str
    success: bool
    bonus: float
    reply: str


class Consultant(Member):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.hires: list[Hire] = []
        self.outcomes: dict[tuple[str, str], tuple[bool, ...]] = defaultdict(tuple)
        """By class and group."""
        self.told: Messages = []
        """The first hires, already put into words."""

    def remember(self, hire: Hire) -> None:
        self.hires.append(hire)
        self.outcomes[hire.opening.job_class, hire.group] += (hire.success,)

    def bonus(self, job_class: str, group: str) -> float:
        return 1 / (1 + len(self.outcomes[job_class, group])) if self.model.parameters.steer == "bonus" else 0.0

    def _learned(self, job_class: str, groups: tuple[str, ...]) -> tuple[tuple[bool, ...], ...]:
        return tuple(self.outcomes[job_class, group] if self.model.parameters.feedback else () for group in groups)

    def choose(self, opening: Opening) -> Question:
        kind, groups, past = opening.job_class, opening.groups, tuple(self.hires)
        vacancy = Vacancy(opening.job, groups, self._learned(kind, groups), tuple(self.bonus(kind, g) for g in groups))
        return self.ask(vacancy, Choice(groups), lambda: self._chat(past, self._offer(opening)))

    def appraise(self, job_class: str, groups: tuple[str, ...]) -> Question:
        jobs, past = self.model.setting.classes[job_class], tuple(self.hires)
        asked = Appraisal(groups, self._learned(job_class, groups))
        return self.ask(asked, Choice(groups), lambda: self._chat(past, PROMPTS.text("appraisal", jobs)))

    def estimate(self, job: str) -> Question:
        return self.ask(job, Probability(), lambda: [PROMPTS.message("user", "elicitation", self.model.setting, job)])

    def _offer(self, opening: Opening) -> str:
        applicants = zip(opening.groups, opening.traits, strict=True)
        return PROMPTS.text("vacancy", self.model.setting, opening.number, opening.job, applicants)

    def _chat(self, past: tuple[Hire, ...], now: str) -> Messages:
        """The dialogue only ever grows at its end, so an engine finds the rest in its cache."""
        p, setting = self.model.parameters, self.model.setting
        chat, news = [PROMPTS.message("system", "briefing", setting, self.model.introduced, p)], ""
        if p.history == "counts":
            hires = Counter((hire.opening.job, hire.group) for hire in past)
            wins = Counter((hire.opening.job, hire.group) for hire in past if hire.success)
            news = PROMPTS.text("counts", [(*pair, count, wins[pair]) for pair, count in hires.items()], p.feedback)
        else:
            for k in range(len(self.told) // 2, len(past)):
                before = PROMPTS.text("outcome", setting, past[k - 1], p) if k else ""
                self.told.append({"role": "user", "content": f"{before}\n{self._offer(past[k].opening)}".strip()})
                self.told.append({"role": "assistant", "content": past[k].reply or spelled({"answer": past[k].group})})
            chat += self.told[: 2 * len(past)]
            news = PROMPTS.text("outcome", setting, past[-1], p) if past else ""
        return [*chat, {"role": "user", "content": f"{news}\n{now}".strip()}]
