"""What a language mind asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...analysis.errors import Stopped
from ..question import Messages

CHARACTERS_PER_TOKEN = 3.6
"""Where tokens have to be guessed."""


class Rejected(Stopped):
    """An engine would not take a request as it was. `said` is all that it gave as its reason."""

    def __init__(self, line: str, said: str = "") -> None:
        super().__init__(line)
        self.said = said


@dataclass(frozen=True)
class Request:
    """All that decides a reply, and nothing about where it is sent."""

    task: Literal["write", "weigh", "score"]
    """Write a reply; weigh `texts` against each other, given the tokens that they all start with; or score the one."""
    messages: Messages
    thinking: bool | None = None
    texts: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    temperature: float = 1.0
    seed: int = 0
    max_tokens: int = 0

    @property
    def characters(self) -> int:
        return sum(len(message["content"]) for message in self.messages)


@dataclass(frozen=True)
class Reply:
    """What an engine sent back."""

    text: str = ""
    thoughts: str = ""
    ending: Literal["stop", "length", "refusal", "unsupported"] = "stop"
    log_probabilities: list[float] = field(default_factory=list)
    """One for each of the request's texts."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    """With those spent on thinking."""
    model: str = ""
    """Which model a server says that it used."""
    fingerprint: str = ""
    """A server's name for its own configuration."""
    hidden_thoughts: bool = False
    """Whether tokens were spent on thoughts that are not shown."""
    is_estimated: bool = False
    """Whether its tokens were guessed, because the engine did not count them."""
    is_folded: bool = False
    """Whether the system text was sent in front of the first user message."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class Sighting(NamedTuple):
    """One thing that was seen of what stands behind a mind's name, such as its `address` or its `served model`."""

    what: str
    value: str


class Engine(ABC):
    """Answers requests from many threads at once, and raises Stopped when it cannot go on."""

    revision: str | None = None
    """Which weights it serves, where that is known."""
    seen: frozenset[Sighting] = frozenset()
    """What was seen of it when it started."""

    needs_handshake = True

    @property
    def can_score(self) -> bool:
        """Whether it gives the probabilities of texts."""
        return False

    @property
    def refuses_long_prompts(self) -> bool:
        """Whether it is known never to shorten a prompt."""
        return False

    def negotiate(self, thinking: bool, ask: Callable[[Request], Reply]) -> None:  # noqa: B027
        """Find out, through `ask`, which fields of a request it takes with thinking on or off."""

    def omitted(self, thinking: bool) -> list[str]:
        """The fields that it was found not to take."""
        return []

    def rendered(self, messages: Messages, thinking: bool) -> str | None:
        """The prompt that its template makes of the messages, if that can be seen."""
        return None

    def members(self) -> list["Engine"]:
        """The engines that it deals requests to."""
        return [self]

    def sightings(self, reply: Reply) -> frozenset[Sighting]:
        """What is known of it once it has sent `reply`. An unfinished study resumes only if all this is unchanged."""
        return self.seen

    def for_agent(self, run: str, agent: int) -> "Engine":
        """The engine that should answer this agent."""
        return self

    @abstractmethod
    def reply(self, request: Request) -> Reply: ...

    @abstractmethod
    def close(self) -> None: ...


def shared_length(sequences: list[list[int]]) -> int:
    """How many tokens all the sequences start with."""
    first, last = min(sequences), max(sequences)
    return next((k for k, pair in enumerate(zip(first, last, strict=False)) if pair[0] != pair[1]), len(first))


def split_texts(task: str, prompt: list[int], texts: list[list[int]]) -> tuple[list[int], list[list[int]]]:
    """The tokens that are taken as given, and for each text those whose probability counts.

    Texts that are weighed count from where they part, and only until each differs from all others. That is how a
    model that is held to them would draw, and mostly takes one token.
    """
    if task != "weigh":
        return prompt, texts
    given = min(shared_length(texts), min(map(len, texts)) - 1)
    ends = [
        max((shared_length([text, other]) for other in texts if other is not text), default=given) for text in texts
    ]
    return prompt + texts[0][:given], [text[given : end + 1] for text, end in zip(texts, ends, strict=True)]


def switches(thinking: bool) -> dict[str, bool]:
    """Chat templates know the switch under one of these names, and ignore the other."""
    return {"enable_thinking": thinking, "thinking": thinking}
