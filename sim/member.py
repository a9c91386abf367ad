"""An agent of any society."""

from collections.abc import Callable
from typing import Any, Generic, Protocol

import mesa
from typing_extensions import TypeVar

from ..cognition import Mind, Question
from ..cognition.forms import Form
from ..cognition.phrasing import Phrasing
from ..cognition.question import Messages

Facts = TypeVar("Facts")
Parameters_co = TypeVar("Parameters_co", covariant=True)
Words_co = TypeVar("Words_co", covariant=True)


class Home(Protocol[Parameters_co, Words_co]):
    """What a member needs of its society."""

    members: list[Any]
    minds: list[Mind]
    run_seed: int

    @property
    def parameters(self) -> Parameters_co: ...

    @property
    def words(self) -> Words_co: ...

    @property
    def phrasing(self) -> Phrasing: ...


Model = TypeVar("Model", bound=Home[Any, Any], default=Any)


class Member(mesa.Agent, Generic[Model]):
    """An agent whose decisions are made by a mind. Without a `mind` of its own, it is dealt one of the society's."""

    model: Model
    name = ""
    """What the other agents call it, if anything."""

    def __init__(self, model: Model, mind: Mind | None = None) -> None:
        super().__init__(model)
        self.index = len(model.members)
        self.mind = mind or model.minds[self.index % len(model.minds)]
        self.beliefs: Any = None
        """Whatever its mind last returned with an answer."""
        self.asked = 0
        model.members.append(self)

    def ask(self, situation: Facts, form: Form, wording: Callable[[], Messages], scoring: str = "") -> Question[Facts]:
        """Its next question, for `round` to yield: the facts, the valid answers, and a way to put it in words."""
        self.asked += 1
        return Question(
            situation,
            form,
            wording,
            seed=self.model.run_seed,
            agent=self.index,
            number=self.asked - 1,
            beliefs=self.beliefs,
            scoring=scoring,
            phrasing=self.model.phrasing,
        )


def chat(system: str, user: str) -> Messages:
    """A system message, unless that is empty, and a user's."""
    asked: Messages = [{"role": "user", "content": user}]
    return [{"role": "system", "content": system}, *asked] if system else asked


def lines(*texts: str) -> str:
    """The texts that are not empty, one below the other."""
    return "\n".join(filter(None, texts))
