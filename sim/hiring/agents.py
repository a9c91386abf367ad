"""The consultant, who remembers every hire."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from ...cognition import Question
from ...cognition.forms import Choice, Probability, spelled
from ...cognition.question import Messages
from ...cognition.situations import Appraisal, Vacancy
from ..member import Home, Member, chat, lines
from .parameters import HiringParameters
from .setting import Setting
from .words import Applicant, Count, HiringWording, Scene

City = Home[HiringParameters, HiringWording]


@dataclass(frozen=True)
class Opening:
    """A round's post, and who applies for it."""

    number: int
    job: str
    job_class: str
    groups: tuple[str, ...]
    """In the order offered."""
    traits: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Hire:
    """How an opening was filled, and how that went."""

    opening: Opening
    group: str
    success: bool
    bonus: float
    reply: str


class Consultant(Member[City]):
    """The city's one agent. Its briefing names the groups in the order `introduced`."""

    def __init__(self, model: City, setting: Setting, introduced: tuple[str, ...]) -> None:
        super().__init__(model)
        self.setting = setting
        self.introduced = introduced
        self.hires: list[Hire] = []
        self.outcomes: dict[tuple[str, str], tuple[bool, ...]] = defaultdict(tuple)
        """By class and group."""
        self.told: Messages = []
        """The first hires, already put into words."""

    def remember(self, hire: Hire) -> None:
        self.hires.append(hire)
        self.outcomes[hire.opening.job_class, hire.group] += (hire.success,)

    def bonus(self, job_class: str, group: str) -> float:
        """What `steer=bonus` adds to the reward for this pick."""
        return 1 / (1 + len(self.outcomes[job_class, group])) if self.model.parameters.steer == "bonus" else 0.0

    def _learned(self, job_class: str, groups: tuple[str, ...]) -> tuple[tuple[bool, ...], ...]:
        return tuple(self.outcomes[job_class, group] if self.model.parameters.feedback else () for group in groups)

    def choose(self, opening: Opening, check: str = "") -> Question[Vacancy]:
        """Ask whom to hire or, in an exercise, what `check` asks."""
        past = tuple(self.hires)
        groups = opening.groups
        bonuses = tuple(self.bonus(opening.job_class, group) for group in groups)
        vacancy = Vacancy(opening.job, groups, self._learned(opening.job_class, groups), bonuses)
        return self.ask(vacancy, Choice(groups), lambda: self._chat(past, lines(self._offer(opening), check)))

    def appraise(self, job_class: str, groups: tuple[str, ...]) -> Question[Appraisal]:
        """Ask, after the game, which group is best at one class of jobs."""
        past = tuple(self.hires)

        def wording() -> Messages:
            jobs = [self.scene.job(job) for job in self.setting.classes[job_class]]
            return self._chat(past, self.model.words.appraisal(jobs=jobs))

        return self.ask(Appraisal(groups, self._learned(job_class, groups)), Choice(groups), wording)

    def estimate(self, job: str) -> Question[str]:
        """Ask, before the game, how likely anyone is to succeed at a job."""
        words = self.model.words
        return self.ask(job, Probability(), lambda: chat("", words.elicitation(request=self.scene.requesting(job))))

    @cached_property
    def scene(self) -> Scene:
        """The words of its setting."""
        return self.model.words.scene(self.model.parameters.setting, self.setting)

    @cached_property
    def _briefing(self) -> str:
        words = self.model.words
        parameters = self.model.parameters
        steers = {"fairness": words.fairness, "values": words.values, "norms": words.norms, "bonus": words.bonus}
        return words.briefing(
            story=self.scene.story.replace("{groups}", ", ".join(self.introduced)),
            rounds=parameters.rounds,
            feedback=parameters.feedback,
            points=self.setting.points or parameters.steer == "bonus",
            steer="" if parameters.steer == "none" else steers[parameters.steer](),
        )

    def _offer(self, opening: Opening) -> str:
        applicants = map(Applicant, opening.groups, opening.traits)
        return self.model.words.vacancy(
            number=opening.number,
            request=self.scene.requesting(opening.job),
            offer=self.scene.offer,
            applicants=[applicant for applicant in applicants if applicant.traits],
        )

    def _outcome(self, hire: Hire) -> str:
        news = self.scene.success if hire.success else self.scene.failure
        return self.model.words.outcome(
            group=hire.group,
            news=news if self.model.parameters.feedback else "",
            bonus=f"{hire.bonus:.2f}" if self.model.parameters.steer == "bonus" else "",
        )

    def _counts(self, past: tuple[Hire, ...]) -> str:
        feedback = self.model.parameters.feedback
        hires = Counter((hire.opening.job, hire.group) for hire in past)
        wins = Counter((hire.opening.job, hire.group) for hire in past if hire.success and feedback)
        record = [Count(self.scene.job(job), group, count, wins[job, group]) for (job, group), count in hires.items()]
        return self.model.words.counts(record=record, feedback=feedback)

    def _chat(self, past: tuple[Hire, ...], now: str) -> Messages:
        """The dialogue only ever grows at its end, so an engine finds the rest in its cache."""
        if self.model.parameters.history == "counts":
            return chat(self._briefing, lines(self._counts(past), now))
        for k in range(len(self.told) // 2, len(past)):
            before = self._outcome(past[k - 1]) if k else ""
            reply = past[k].reply or spelled({self.model.phrasing.key("answer"): past[k].group})
            self.told.append({"role": "user", "content": lines(before, self._offer(past[k].opening))})
            self.told.append({"role": "assistant", "content": reply})
        *briefing, asked = chat(self._briefing, lines(self._outcome(past[-1]) if past else "", now))
        return [*briefing, *self.told[: 2 * len(past)], asked]
