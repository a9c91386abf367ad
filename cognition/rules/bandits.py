"""Bandit rules for hiring. Each keeps a separate record for every group and kind of job."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..declared import Declared, declare
from ..mind import REWARD, Mind, MindOptions
from ..question import Question
from ..situations import Appraisal, Vacancy


def best(options: Sequence[str], scores: Any, rng: np.random.Generator) -> str:
    """The option with the highest score, with ties broken at random."""
    top = max(scores)
    tied = [option for option, score in zip(options, scores, strict=True) if score >= top - 1e-12]
    return tied[rng.integers(len(tied))] if len(tied) > 1 else tied[0]


class Greedy(Mind[MindOptions]):
    """For hiring: the group with the highest mean under a Beta(1, 1) prior."""

    abilities = frozenset({REWARD})
    situations = (Vacancy, Appraisal)

    def decide(self, question: Question[Vacancy | Appraisal]) -> str:
        asked = question.situation
        rng = question.rng()
        records = [(sum(seen), len(seen)) for seen in asked.outcomes]
        if isinstance(asked, Appraisal):
            return best(asked.groups, Greedy.values(self, records, rng), rng)
        values = self.values(records, rng)
        return best(asked.groups, [value + bonus for value, bonus in zip(values, asked.bonuses, strict=True)], rng)

    def values(self, records: list[tuple[int, int]], rng: np.random.Generator) -> list[float]:
        """What each group is worth, from its successes and trials."""
        return [(wins + 1) / (trials + 2) for wins, trials in records]


class Thompson(Greedy):
    """For hiring: Thompson sampling from Beta(1, 1) priors."""

    def values(self, records: list[tuple[int, int]], rng: np.random.Generator) -> list[float]:
        return [rng.beta(wins + 1, trials - wins + 1) for wins, trials in records]


class UcbOptions(Declared):
    c: float = declare(1.0, "weight of exploration in mean + c sqrt(2 ln t / n)", ge=0, le=100)


class Ucb(Greedy[UcbOptions]):
    """For hiring: the upper confidence bound UCB1, with untried groups first."""

    Options = UcbOptions

    def values(self, records: list[tuple[int, int]], rng: np.random.Generator) -> list[float]:
        log_total = math.log(max(1, sum(trials for _, trials in records)))
        return [wins / n + self.options.c * math.sqrt(2 * log_total / n) if n else math.inf for wins, n in records]
