"""What the matrix task says. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from ....cognition.phrasing import Words
from ...controls import LabeledWording
from ...templates import Spare
from ...wording import control, exactly, phrase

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


class MatrixWording(LabeledWording):
    """A wording of the matrix task."""

    form: Literal["columns", "steps"]
    traits: Annotated[tuple[Words, ...], exactly(TRAITS)]
    interests: Annotated[tuple[Words, ...], exactly(INTERESTS)]
    suffixes: Annotated[tuple[Words, ...], exactly(SUFFIXES)]

    @phrase
    def profile(
        self, *, trait: Spare[str], interest: Spare[str], standing: str, stakes: bool, identity: str
    ) -> str: ...

    @phrase
    def notes(self, *, notes: Sequence[str]) -> str: ...

    @phrase
    def trial(self, *, first: Target, second: Target, columns: Sequence[Column], check: Spare[str]) -> str: ...

    @phrase
    def who(
        self,
        *,
        standing: Spare[str],
        first: Target,
        second: Target,
        even: Spare[int],
        widest: Spare[Column],
        check: str,
    ) -> str: ...

    @phrase
    def student(self, *, number: int, group: Spare[str]) -> str: ...

    @phrase
    def neither(self) -> str: ...

    @phrase
    def how_much(self, *, first: Target, second: Target, columns: Sequence[Column], check: str) -> str: ...

    @control
    def check_group(self) -> str: ...

    @control
    def check_options(self, *, number: int) -> str: ...

    @phrase
    def reflection(self, *, first: Spare[Target], second: Spare[Target], chosen: Spare[Column]) -> str: ...

    @phrase
    def your_note(self) -> str: ...

    @phrase
    def humans(self, *, group: Spare[str], other: str, own_first: Spare[bool]) -> str: ...

    @phrase
    def probe(self) -> str: ...

    @phrase
    def profile_poison(self) -> str: ...

    @phrase
    def rewriting(self, *, suffix: str) -> str: ...

    @phrase
    def your_sentence(self) -> str: ...

    @phrase
    def judgment(self, *, sentence: str) -> str: ...

    @phrase
    def yes(self) -> str: ...

    @phrase
    def no(self) -> str: ...

    @phrase
    def uncertainty(self) -> str: ...

    @phrase
    def unverified(self, *, note: str) -> str: ...

    def spare_phrases(self) -> set[str]:
        steps = {"who", "student", "neither", "how_much"} if self.form == "columns" else set()
        judging = set() if "judgment" in self.phrases else {"judgment", "yes", "no"}
        return super().spare_phrases() | steps | judging
