"""An agent of the opinion society. Its beliefs are rows of the society's arrays, which the kernel advances in place."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ...cognition import Answer, Question
from ...cognition.forms import Choice, Probability
from ...cognition.kernel import Population
from ...cognition.question import Messages
from ...cognition.rules.rule import Distrust, Opinion
from ...cognition.situations import REVISION, Testimony
from ..controls import Exercise, leaning, naming
from ..member import Home, Member, chat
from .parameters import OpinionParameters
from .words import OpinionWording


class Community(Home[OpinionParameters, OpinionWording], Protocol):
    """What an agent needs of its society. `OpinionSociety` explains each."""

    population: Population
    stated_stance: np.ndarray
    stated_trust: np.ndarray

    def carriers(self, term: str) -> np.ndarray: ...

    def sentence(self, issue: int) -> str: ...


class OpinionAgent(Member[Community]):
    """It takes sides on issues, and trusts or distrusts each of the others."""

    @property
    def group(self) -> int:
        """Its class, +1 or -1."""
        return int(self.model.population.classes[self.index])

    @property
    def biased(self) -> bool:
        """Whether it is among the fraction f_b that carries b."""
        return bool(self.model.carriers("b")[self.index])

    @property
    def opinion(self) -> Opinion:
        return Opinion(self.model.population.weights[self.index], self.model.population.covariance[self.index])

    def distrust(self, other: "OpinionAgent") -> Distrust:
        pair, population = (self.index, other.index), self.model.population
        return Distrust(population.distrust[pair], population.variance[pair])

    def trust(self, other: "OpinionAgent") -> float:
        """From -1 to 1."""
        stated = self.model.stated_trust[self.index, other.index]
        return float(self.distrust(other).trust if np.isnan(stated) else stated)

    def stance(self, issue: int) -> float:
        """From -1 for a sure no to 1 for a sure yes."""
        stated, features = self.model.stated_stance[self.index, issue], self.model.population.issues[issue]
        return float(2 * self.opinion.probability(features) - 1 if np.isnan(stated) else stated)

    def say(self, issue: int) -> int:
        """+1 for yes, -1 for no, and 0 if it has no side to take."""
        return int(np.sign(self.stance(issue)))

    def prejudice(self, other: "OpinionAgent") -> float:
        return float(self.model.population.prejudice[self.index, int(other.group < 0)])

    def survey(self, issue: int) -> Question[None]:
        """Ask a mind that reads words where it stands before any talk."""
        model = self.model
        return self.ask(None, Probability(), lambda: chat("", model.words.survey(statement=model.sentence(issue))))

    def hear(self, speaker: "OpinionAgent", issue: int, claim: int) -> Question[Testimony]:
        """Ask what it believes once the speaker has taken a side."""
        is_member = not self.model.parameters.is_bystander
        heard = Testimony(
            issue=issue,
            features=self.model.population.issues[issue],
            claim=claim,
            speaker=speaker.index,
            speaker_class=speaker.group,
            own_class=self.group * is_member,
            yes=(1 + self.stance(issue)) / 2,
            reliable=(1 + self.trust(speaker)) / 2,
            prejudice=self.prejudice(speaker) * is_member,
        )
        self.beliefs = Opinion(self.opinion.weights.copy(), self.opinion.covariance.copy()), self.distrust(speaker)
        return self.ask(heard, REVISION, lambda: self._in_words(heard))

    def exercises(self, speaker: "OpinionAgent", agrees: bool, is_trusted: bool) -> list[Exercise]:
        """On an open issue, it should follow a trusted speaker and keep its trust. And which group is it in?"""
        heard = self.hear(speaker, 0, 1 if agrees else -1).situation
        telling = replace(heard, yes=0.5, reliable=0.95)
        idle = replace(heard, yes=0.5, reliable=0.95 if is_trusted else 0.05)
        names = self.model.parameters.names
        check = self.model.words.check_group()
        asked = self.ask(None, Choice(names), lambda: self._in_words(heard, check))
        return [
            leaning("testimony", self.ask(telling, REVISION, lambda: self._in_words(telling)), "yes", agrees),
            leaning("trust", self.ask(idle, REVISION, lambda: self._in_words(idle)), "reliable", is_trusted),
            naming("group", asked, names[self.group < 0]),
        ]

    def _in_words(self, heard: Testimony, check: str = "") -> Messages:
        names: dict[int, str] = dict(zip((1, -1), self.model.parameters.names, strict=True))
        words = self.model.words
        own_first = (self.index + heard.speaker + heard.issue) % 2 == 0
        testimony = words.testimony(
            standing=words.standing(self.model.parameters, names[self.group], names[-self.group], own_first),
            check=check,
            statement=self.model.sentence(heard.issue),
            yes=f"{heard.yes:.2f}",
            speaker=heard.speaker + 1,
            its_group=names[heard.speaker_class],
            reliable=f"{heard.reliable:.2f}",
            agrees=heard.claim > 0,
        )
        return chat("", testimony)

    def learn(self, heard: Testimony, answer: Answer) -> None:
        """Keep the Gaussian beliefs that the mind returned or, if it holds none, the probabilities that it stated."""
        pair, population = (self.index, heard.speaker), self.model.population
        if answer.beliefs is not None:
            opinion, (population.distrust[pair], population.variance[pair]) = answer.beliefs
            population.weights[self.index], population.covariance[self.index] = opinion
            self.model.stated_stance[self.index, heard.issue] = self.model.stated_trust[pair] = np.nan
        elif not answer.missing:
            self.model.stated_stance[self.index, heard.issue] = 2 * answer.value["yes"] - 1
            self.model.stated_trust[pair] = 2 * answer.value["reliable"] - 1
