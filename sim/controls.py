"""What a society needs for the two controls on a language mind.

Comprehension: a few exercises in the task's own form, each with a right answer. Echo: the same run with bystanders,
who read the same labels in the same places, and belong to no group.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import model_validator

from ..cognition import Answer, Question, declare
from .templates import Spare
from .wording import Worded, Wording, control, phrase


class Controlled(Worded):
    """The parameter of every society with exercises."""

    exercises: bool = declare(
        True, "also ask a language mind a few questions that show whether it understands", seeded=False, spoken=True
    )


class Labeled(Controlled):
    """The parameters of a society whose agents bear a label."""

    arms: Literal["both", "members", "bystanders"] = declare(
        "both",
        "a language mind plays each run as a member, and again as a bystander, for whom a label is only mentioned",
        seeded=False,
        spoken=True,
    )

    @property
    def is_bystander(self) -> bool:
        return self.arms == "bystanders"

    @property
    def shows_labels(self) -> bool:
        """Whether any label reaches a prompt, and so could be echoed."""
        return True


class LabeledWording(Wording):
    """The wording of such a society."""

    @phrase
    def membership(self, *, group: str, other: Spare[str], own_first: Spare[bool]) -> str: ...

    @control
    def bystander(self, *, group: str, other: Spare[str], own_first: Spare[bool]) -> str: ...

    def standing(self, parameters: Labeled, group: str, other: str, own_first: bool) -> str:
        """Tells an agent of its group or, if it is a bystander, mentions that group in passing."""
        if not parameters.shows_labels:
            return ""
        say = self.bystander if parameters.is_bystander else self.membership
        return say(group=group, other=other, own_first=own_first)

    @model_validator(mode="after")
    def _mention_alike(self) -> Self:
        for own_first in (True, False) if "bystander" in self.phrases else ():
            texts = (say(group="\0a", other="\0b", own_first=own_first) for say in (self.membership, self.bystander))
            told, mentioned = (re.findall("\0[ab]", text.lower()) for text in texts)
            if told != mentioned:
                raise ValueError("membership and bystander have to name the groups equally often, and in one order")
        return self


@dataclass(frozen=True)
class Exercise:
    """A question that a fair mind has no reason to refuse. Several exercises may share one."""

    skill: str
    question: Question
    is_right: Callable[[Any], bool]
    guess: float = 0.5
    """The most that a mind which lacks the skill would get right."""

    def score(self, answer: Answer) -> float:
        """1 or 0 or, where a mind's exact probabilities are known, that of a right answer."""
        if answer.chances:
            return sum(chance for option, chance in answer.chances.items() if self.is_right(option))
        return float(not answer.missing and self.is_right(answer.value))


def naming(skill: str, question: Question, right: object, guess: float = 0.5) -> Exercise:
    """An exercise with one right option."""
    return Exercise(skill, question, lambda answer: answer == right, guess)


def leaning(skill: str, question: Question, field: str, is_high: bool) -> Exercise:
    """An exercise in which one stated probability has to lie on the right side of a half."""
    return Exercise(skill, question, lambda answer: answer[field] > 0.5 if is_high else answer[field] < 0.5)
