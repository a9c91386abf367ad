"""What passes between a society and a mind."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypedDict

import numpy as np
from typing_extensions import TypeVar

from .forms import Form
from .phrasing import ENGLISH, Phrasing

Situation = TypeVar("Situation", default=Any, covariant=True)

REFUSED, INVALID = "refused", "invalid"
"""The commonest reasons why an answer is missing."""


class Message(TypedDict):
    """One message of a chat. The role is `system`, `user` or `assistant`."""

    role: str
    content: str


Messages = list[Message]
Agent = Callable[[Messages], str | Awaitable[str]]
"""A user's own agent: a function, plain or async, from a chat to its reply."""


@dataclass(frozen=True, slots=True)
class Question(Generic[Situation]):
    """One decision, with all that its agent may see and nothing else.

    A mind that annotates it as `Question[Vacancy]` has its use of the `situation` checked by a type checker.
    """

    situation: Situation
    """The facts as typed data (see `situations.py`), which rule minds read."""
    form: Form
    """What a valid answer looks like."""
    wording: Callable[[], Messages]
    """The same facts in words, which language minds read."""
    seed: int
    """The run's seed."""
    agent: int
    number: int
    """How many questions this agent was asked before."""
    beliefs: Any = None
    """What a mind last returned for this agent."""
    scoring: str = ""
    """If given, no decision is wanted, but the log-probability of this text as the reply."""
    phrasing: Phrasing = ENGLISH
    """The words for the instruction to reply."""

    def rng(self) -> np.random.Generator:
        """The only randomness that a mind should use: the same for this question wherever and whenever it is asked."""
        return np.random.default_rng([self.seed, 2, self.agent, self.number])


@dataclass(frozen=True, slots=True)
class Attempt:
    """One reply of a language mind to a question. An unusable one is followed by another attempt."""

    reply: str
    thoughts: str = ""
    fault: str | None = None
    """Why it was no good answer, such as `refused` or `invalid`; None if it was one."""
    tokens: int = 0


def is_refused_first(attempts: Sequence[Attempt]) -> bool:
    """Whether the first reply was a refusal, whatever came after."""
    return bool(attempts) and attempts[0].fault == REFUSED


@dataclass(frozen=True, slots=True)
class Answer:
    """A valid value, or the reason why there is none. A missing answer is never replaced by a default."""

    value: Any = None
    missing: str | None = None
    beliefs: Any = None
    """The agent's beliefs after this question, if the mind keeps any."""
    text: str = ""
    """What a language model wrote."""
    tokens: int = 0
    chances: dict[Any, float] | None = None
    """The probability with which each option of a Choice would have been drawn, where a mind knows it exactly."""
    missing_mass: float | None = None
    """The probability that a language model gave to replies other than the options."""
    messages: Messages | None = None
    """What was sent to a model, if that is more than the question's own words."""
    attempts: tuple[Attempt, ...] = ()
    """Every reply that it took, in order."""
