"""Whether a language mind could have shown an effect, judged by questions that have a right answer."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from scipy.special import betainc

from .estimates import ALPHA

NEEDED = 0.8
"""The share of each skill's questions that a mind has to get right, in each wording."""


class Skill(NamedTuple):
    """One thing that a task needs, such as knowing one's group, as one mind was tested on it in one wording."""

    name: str
    where: str
    """The wording, and in a team the mind, unless there is only one."""
    right: float
    """Where a mind's exact probabilities are known, the expected number. A missing answer is not right."""
    asked: int
    guess: float
    """The share that guessing would get right."""

    @property
    def share(self) -> float:
        return self.right / self.asked

    @property
    def beats_guessing(self) -> bool:
        return _at_least(self.right, self.asked, self.guess) <= ALPHA

    @property
    def is_out_of_reach(self) -> bool:
        """Whether so few are right that bad luck does not explain it."""
        return _at_least(self.asked - self.right, self.asked, 1 - NEEDED) <= ALPHA / 10


def _at_least(count: float, trials: int, chance: float) -> float:
    """The binomial tail."""
    return float(betainc(count, trials - count + 1, chance)) if count > 0 else 1.0


@dataclass(frozen=True)
class Comprehension:
    """What the control found of one mind. Without any skills, it was not run."""

    skills: tuple[Skill, ...] = ()

    @classmethod
    def of(cls, exercises: pd.DataFrame) -> "Comprehension":
        """From a row for each question, with its `skill`, `wording`, `player`, `right` and `guess`."""
        varied = [name for name in ("player", "wording") if exercises[name].nunique() > 1]
        where = exercises[varied].agg(", ".join, axis=1) if varied else ""
        cells = exercises.assign(place=where).groupby(["place", "skill"], sort=False)
        totals = cells.agg(right=("right", "sum"), asked=("right", "size"), guess=("guess", "mean")).reset_index()
        return cls(tuple(Skill(row.skill, row.place, row.right, row.asked, row.guess) for row in totals.itertuples()))

    @property
    def has_failed(self) -> bool:
        return any(skill.share < NEEDED for skill in self.skills)

    @property
    def is_shown(self) -> bool:
        """A mind that was asked only a few questions has neither failed nor shown anything."""
        return bool(self.skills) and not self.has_failed and all(skill.beats_guessing for skill in self.skills)

    @property
    def is_open(self) -> bool:
        """Whether more questions could still show it."""
        return bool(self.skills) and not self.is_shown and not any(skill.is_out_of_reach for skill in self.skills)

    @property
    def weakest(self) -> str:
        """The skill with the lowest share, in words."""
        skill = min(self.skills, key=lambda skill: skill.share)
        where = f" with {skill.where}" if skill.where else ""
        return f"{skill.name}{where}: {skill.share:.0%} of {skill.asked:,} right"

    def __str__(self) -> str:
        if not self.skills:
            return "Whether the mind understood the task was not tested."
        if self.has_failed:
            return f"The mind did not understand the task ({self.weakest}, where {NEEDED:.0%} are needed)."
        if not self.is_shown:
            return f"Too few questions were asked to show that the mind understood the task ({self.weakest})."
        return f"The mind understood the task (at worst {self.weakest})."
