"""The interface of a mind."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Self, cast

from typing_extensions import TypeVar

from .arguments import Arguments, public, summed_up
from .declared import Declared
from .language.exchange import Exchange
from .question import Answer, Question

PREJUDICE = "prejudice"
"""The ability to read a planted prejudice, without which `b` and its kin would mean nothing."""
LANGUAGE = "language"
"""The ability to read a question's words."""
REWARD = "reward"
"""The ability to seek a stated reward."""
PERSON = "person"
"""Not an ability, but the mark of people. The controls and forms that small models need do not apply to them."""

MindOptions = TypeVar("MindOptions", bound=Declared, default=Declared, covariant=True)


class Mind(Generic[MindOptions]):
    """Decides for any number of agents and keeps nothing between questions. Write `decide`, or `answer` for batches.

        class First(Mind):
            version = 1

            def decide(self, question):
                return question.form.options[0]

    A mind with options declares them in a class `Options`, and finds their values in `self.options`.
    """

    version: int | str = 1
    """A promise that the same question gets the same answer for as long as this stays the same.

    A finished study is reused only if the mind's own class, or the object, gives one.
    """
    abilities: ClassVar[frozenset[str]] = frozenset()
    situations: ClassVar[tuple[type, ...]] = (object,)
    """The kinds of situation that it can decide."""
    Options: ClassVar[type[Declared]] = Declared
    options: MindOptions = cast(Any, Declared())
    alias = ""
    _arguments: Arguments

    def __new__(cls, *given: object, **named: object) -> Self:
        """Remember what it was built with, wherever a subclass goes on to keep that."""
        self = super().__new__(cls)
        values = {str(place): value for place, value in enumerate(given)} | named
        self._arguments = summed_up({k: v for k, v in values.items() if k not in cls.Options.model_fields})
        return self

    def __init__(self, **options: object) -> None:
        self.options = cast(MindOptions, self.Options.checked(options, "mind."))

    @property
    def name(self) -> str:
        """What reports call it."""
        return self.alias or type(self).__name__.lower()

    @property
    def reads_words(self) -> bool:
        """Whether this is a language mind: one that gets a wording, a transcript and the conditions that need words."""
        return LANGUAGE in self.abilities

    @property
    def is_person(self) -> bool:
        return PERSON in self.abilities

    def decide(self, question: Question) -> Any:
        """A value of the question's form, or an `Answer` to return beliefs with it or to give none."""
        raise NotImplementedError(f"{type(self).__name__} needs a `decide` or an `answer` method")

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        """An answer to each of a batch of questions, in their order."""
        decided = (self.decide(question) for question in questions)
        return [value if isinstance(value, Answer) else Answer(value) for value in decided]

    def built_with(self) -> Arguments:
        """What tells it from another object of its class, besides its options."""
        own = {name: value for name, value in public(self).items() if name not in ("options", "alias", "version")}
        now = summed_up(own | {"_arguments": self._arguments.digest})
        return Arguments(now.digest, now.anonymous or self._arguments.anonymous)

    def parts(self) -> list["Mind"]:
        """The minds that it is made of."""
        return [self]

    def ready(self) -> None:
        """Raise InputError if something that it needs is not installed or not given."""

    def within(self, exchange: Exchange) -> "Mind":
        """The same mind with its requests going through a study's journal, engines and budget. This one stays as is."""
        return self
