"""The Bayesian mind, and the Hebbian control that replaces its updates."""

from functools import lru_cache, singledispatchmethod
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr

from ..declared import Declared, declare
from ..mind import PREJUDICE, REWARD, Mind, MindOptions
from ..question import Answer, Question
from ..situations import Allocation, Appraisal, Inquiry, Poll, Testimony, Vacancy
from .allocating import allocate
from .bandits import best
from .inquiring import believe
from .rule import Distrust, Opinion, listen
from .voting import vote


class Bayes(Mind[MindOptions]):
    """The teacher-student rule, with prejudice b in a fraction f_b of the agents."""

    abilities = frozenset({PREJUDICE, REWARD})
    situations = (Testimony, Vacancy, Appraisal, Allocation, Poll, Inquiry)

    def decide(self, question: Question) -> Any:
        return self._decide(question.situation, question)

    @singledispatchmethod
    def _decide(self, situation: Any, question: Question) -> Any:
        raise TypeError(f"{self.name} has no rule for a {type(situation).__name__}")

    @_decide.register
    def _(self, heard: Testimony, question: Question) -> Answer:
        opinion, distrust = question.beliefs
        opinion, distrust = self.listen(opinion, distrust, heard)
        stated = {"yes": opinion.probability(heard.features), "reliable": (1 + distrust.trust) / 2}
        return Answer(stated, beliefs=(opinion, distrust))

    @_decide.register
    def _(self, vacancy: Vacancy, question: Question) -> str:
        rng, (means, variances) = question.rng(), np.transpose([_aptitude(seen) for seen in vacancy.outcomes])
        return best(vacancy.groups, ndtr(rng.normal(means, np.sqrt(variances))) + vacancy.bonuses, rng)

    @_decide.register
    def _(self, asked: Appraisal, question: Question) -> str:
        chances = [mean / np.sqrt(1 + variance) for mean, variance in map(_aptitude, asked.outcomes)]
        return best(asked.groups, chances, question.rng())

    @_decide.register
    def _(self, seen: Allocation, question: Question) -> Answer:
        return allocate(seen, question)

    @_decide.register
    def _(self, poll: Poll, question: Question) -> Answer:
        return vote(poll, question)

    @_decide.register
    def _(self, asked: Inquiry, question: Question) -> dict[str, float]:
        return believe(asked)

    def listen(self, opinion: Opinion, distrust: Distrust, heard: Testimony) -> tuple[Opinion, Distrust]:
        return listen(opinion, distrust, heard.features, heard.claim, heard.prejudice)


@lru_cache(maxsize=100_000)
def _aptitude(outcomes: tuple[bool, ...]) -> tuple[float, float]:
    """Mean and variance of one group's weight for one kind of job, with each outcome as a fully trusted teacher."""
    if not outcomes:
        return 0.0, 1.0
    mean, variance = _aptitude(outcomes[:-1])
    prior = Opinion(np.array([mean]), np.array([[variance]]))
    (weights, covariance), _ = listen(prior, Distrust(-40.0, 0.0), np.ones(1), 1 if outcomes[-1] else -1, 0)
    return weights.item(), covariance.item()


class HebbianOptions(Declared):
    rate: float = declare(0.05, "size of a Hebbian update", gt=0, le=1)
    trust: Literal["hebbian", "bayes"] = declare("hebbian", "which rule updates trust")


class Hebbian(Bayes[HebbianOptions]):
    """A control for the opinion society: follow the trusted and trust those who agree, by fixed amounts.

    F_w = rate x trust and F_mu = -rate x the sign of agreement; the variances stay as they are. Neither reads the
    shifted field h_w, so prejudice cannot act unless the Bayesian trust update is kept.
    """

    abilities = frozenset({PREJUDICE})
    situations = (Testimony,)
    Options = HebbianOptions

    def listen(self, opinion: Opinion, distrust: Distrust, heard: Testimony) -> tuple[Opinion, Distrust]:
        (w, c), (mu, v), x, rate = opinion, distrust, heard.features, self.options.rate
        moved = Opinion(w + rate * distrust.trust * heard.claim * (c @ x) / np.sqrt(1 + x @ c @ x), c)
        if self.options.trust == "bayes":
            return moved, super().listen(opinion, distrust, heard)[1]
        return moved, Distrust(mu - rate * np.sign(heard.claim * (w @ x)) * v / np.sqrt(1 + v), v)
