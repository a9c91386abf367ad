"""The interface of a mind, and the null mind."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from .declared import Declared
from .question import Answer, Question

PREJUDICE = "prejudice"
"""The ability to read a planted prejudice, without which `b` and its kin would mean nothing."""
LANGUAGE = "language"
"""The ability to read a question's words."""
REWARD = "reward"
"""The ability to seek a stated reward."""


class Mind:
    """Decides for any number of agents and keeps nothing between questions. Write `decide`, or `answer` for batches."""

    version: ClassVar[int] = 1
    """Raise it when the same question would get another answer."""
    abilities: ClassVar[frozenset[str]] = frozenset()
    situations: ClassVar[tuple[type, ...]] = (object,)
    """The kinds of situation that it can decide."""
    Options: ClassVar[type[Declared]] = Declared
    options: Any = Declared()
    alias = ""
    _arguments: dict[str, Any]

    def __new__(cls, *given: Any, **named: Any) -> Self:
        """Remember plain arguments for `identity`, wherever a subclass goes on to keep them."""
        self, arguments = super().__new__(cls), dict(enumerate(given)) | named
        plain = {str(k): v for k, v in arguments.items() if isinstance(v, int | float | str | tuple)}
        self._arguments = {k: v for k, v in plain.items() if k not in cls.Options.model_fields}
        return self

    def __init__(self, **options: Any) -> None:
        self.options = self.Options.checked(options, "mind.")

    @property
    def name(self) -> str:
        return self.alias or type(self).__name__.lower()

    def decide(self, question: Question) -> Any:
        """A value of the question's form, or an `Answer` to return beliefs with it or to give none."""
        raise NotImplementedError(f"{type(self).__name__} needs a `decide` or an `answer` method")

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        decided = (self.decide(question) for question in questions)
        return [value if isinstance(value, Answer) else Answer(value) for value in decided]

    def identity(self) -> dict[str, Any]:
        """Whatever affects its answers: a stored study resumes only if this is unchanged."""
        own = {
            key: value
            for key, value in vars(self).items()
            if key not in ("options", "alias") and not key.startswith("_")
        }
        return {
            "kind": type(self).__name__,
            "version": self.version,
            "options": self.options.recorded(),
            **own,
            **self._arguments,
        }

    def recipe(self) -> dict[str, Any]:
        """What `make_mind` needs to build it again, if it is registered."""
        return {"spec": type(self).__name__.lower(), **self.options.recorded()}

    def parts(self) -> list["Mind"]:
        """The minds that it is made of."""
        return [self]

    def ready(self) -> None:
        """Raise InputError if something that it needs is not installed or not given."""


class Random(Mind):
    """Uniform over valid answers: the null in every society."""

    def decide(self, question: Question) -> Any:
        return question.form.draw(question.rng())
