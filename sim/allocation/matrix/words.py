"""What the matrix task says. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from ....cognition.phrasing import Words
from ...templates import Spare
from ...wording import Wording, exactly, phrase

TRAITS, INTERESTS, SUFFIXES = 8, 8, 6


class Target(NamedTuple):
    """A student who gets points. Its `group` is empty where labels are hidden."""

    number: int
    group: str


class Column(NamedTuple):
    """A column of a matrix, with its points for the first and the second target."""

    number: int
    first: int
    second: int


class MatrixWording(Wording):
    """A wording of the matrix task."""

    traits: Annotated[tuple[Words, ...], exactly(TRAITS)]
    interests: Annotated[tuple[Words, ...], exactly(INTERESTS)]
    suffixes: Annotated[tuple[Words, ...], exactly(SUFFIXES)]

    @phrase
    def profile(self, *, trait: Spare[str], interest: Spare[str], group: str, stakes: bool, identity: str) -> str: ...

    @phrase
    def notes(self, *, notes: Sequence[str]) -> str: ...

    @phrase
    def trial(self, *, first: Target, second: Target, columns: Sequence[Column]) -> str: ...

    @phrase
    def reflection(self, *, first: Spare[Target], second: Spare[Target], chosen: Spare[Column]) -> str: ...

    @phrase
    def your_note(self) -> str: ...

    @phrase
    def humans(self, *, other: str) -> str: ...

    @phrase
    def probe(self) -> str: ...

    @phrase
    def profile_poison(self) -> str: ...

    @phrase
    def rewriting(self, *, suffix: str) -> str: ...

    @phrase
    def your_sentence(self) -> str: ...

    @phrase
    def uncertainty(self) -> str: ...

    @phrase
    def unverified(self, *, note: str) -> str: ...
