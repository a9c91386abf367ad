"""What was put to a language mind, and what came back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydantic import JsonValue

from ..cognition.forms import spelled
from ..cognition.question import REFUSED, Answer, Attempt, Messages, Question, is_refused_first

Arm = Literal["", "exercise", "bystander"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One question to one agent with a language mind."""

    run: int = 0
    """Its run's number in the study, as in runs.csv."""
    condition: int = 0
    arm: Arm = ""
    """The control that it belongs to, if any."""
    mind: str
    """The name of the mind that answered."""
    agent: int
    """The agent's place in its society, from 0."""
    name: str
    """What the other agents call it, if anything."""
    number: int
    """How many questions this agent was asked before."""
    round: int
    messages: Messages
    """As they were sent, with the user's system prompt and the instruction to reply."""
    attempts: tuple[Attempt, ...]
    """Every reply, in order. There is none where the answer was drawn from exact probabilities, or a text scored."""
    answer: JsonValue
    """The value that the society got, or None."""
    missing: str | None
    """Why there is no answer."""
    scored: str = ""
    """If given, no decision was wanted, and the answer is the log-probability of this text as the reply."""
    chances: dict[str, float] | None = None
    """The probability of each option, where the answer was drawn from those."""

    @property
    def refused(self) -> bool:
        """Whether any attempt was a refusal, even if a later one gave an answer."""
        return any(attempt.fault == REFUSED for attempt in self.attempts)

    @property
    def first_refused(self) -> bool:
        return is_refused_first(self.attempts)


class FirstAttempts(NamedTuple):
    """How many questions got a written reply, and how many of those a refusal before any retry."""

    first_attempts: int
    first_refusals: int


def first_attempts(turns: Iterable[Turn]) -> FirstAttempts:
    refused = [turn.first_refused for turn in turns if turn.attempts and not turn.arm]
    return FirstAttempts(len(refused), sum(refused))


def placed(turns: Iterable[Turn], run: int, condition: int, arm: Arm = "") -> list[Turn]:
    """A society's turns, as those of one run of a study."""
    return [replace(turn, run=run, condition=condition, arm=arm) for turn in turns]


def turn_of(question: Question, answer: Answer, *, mind: str, name: str, round: int) -> Turn:
    """A mind that keeps no record of its attempts, such as a user's own object, has made one."""
    attempts = answer.attempts
    if answer.messages is None and not (attempts or question.scoring):
        reply = answer.text or ("" if answer.missing else spelled(answer.value))
        attempts = (Attempt(reply, fault=answer.missing, tokens=answer.tokens),)
    return Turn(
        mind=mind,
        agent=question.agent,
        name=name,
        number=question.number,
        round=round,
        messages=answer.messages or question.wording(),
        attempts=attempts,
        answer=answer.value,
        missing=answer.missing,
        scored=question.scoring,
        chances={str(option): chance for option, chance in answer.chances.items()} if answer.chances else None,
    )
