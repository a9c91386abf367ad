"""What a language mind asks of an engine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..question import Messages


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
    """The tokens that are taken as given, and for each text those whose probability counts."""
    given = min(shared_length(texts), min(map(len, texts)) - 1) if task == "weigh" else 0
    return prompt + texts[0][:given], [text[given:] for text in texts]


def no_thinking(model: str) -> str:
    return f"{model} has no thinking mode, so mind.thinking=true would do nothing; try mind.reasoning=true"
