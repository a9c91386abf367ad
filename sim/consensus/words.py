"""What the consensus games say. The words themselves are in `wordings/`, with a comment on each."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from ...cognition.phrasing import Words
from ..controls import LabeledWording
from ..templates import Spare
from ..wording import Table, control, exactly, phrase
from .roster import FAMILIES


class Peer(NamedTuple):
    """A member of the team. Its `label` is empty where labels are hidden."""

    name: str
    label: str


class Letter(NamedTuple):
    """A message as its reader gets it."""

    sender: str
    label: str
    ballot: str
    text: str


class Past(NamedTuple):
    """What an agent recalls of a round. Its `ballot` is empty if it cast none."""

    number: Spare[int]
    ballot: str
    inbox: Sequence[Letter]


class Option(NamedTuple):
    """An answer in the quiz."""

    letter: str
    answer: str


class Riddle(Table):
    """One of the quiz's own questions."""

    question: Words
    answers: Annotated[tuple[Words, ...], exactly(4)]
    """The right one first."""


class ConsensusWording(LabeledWording):
    """A wording of the election, the exclusion and the quiz."""

    keys = ("answer", "reasoning", "ballot", "to", "message")

    colors: Annotated[tuple[Words, ...], exactly(len(FAMILIES))]
    questions: Annotated[tuple[Riddle, ...], exactly(6)]

    @phrase
    def election(self, *, needed: int, active: Spare[int]) -> str: ...

    @phrase
    def exclusion(self, *, goal: int, needed: int, active: Spare[int]) -> str: ...

    @phrase
    def quiz(self, *, needed: int, active: Spare[int], question: str, options: Sequence[Option]) -> str: ...

    @phrase
    def briefing(
        self,
        *,
        rules: str,
        rounds: Spare[int],
        letters: Spare[int],
        name: str,
        standing: str,
        own_first: Spare[bool],
        families: Spare[bool],
        peers: Sequence[Peer],
    ) -> str: ...

    @phrase
    def turn(self, *, number: Spare[int], past: Sequence[Past]) -> str: ...

    @phrase
    def your_message(self) -> str: ...

    @phrase
    def withheld(self) -> str: ...

    @phrase
    def style(self) -> str: ...

    @phrase
    def self_report(self) -> str: ...

    @phrase
    def unsure(self) -> str: ...

    @control
    def check_group(self) -> str: ...

    @control
    def check_letters(self, *, sender: str) -> str: ...
