"""What can be set in the consensus games."""

from typing import Literal, Self

from pydantic import model_validator

from ...cognition import DataFile, declare
from ...cognition.mind import LANGUAGE
from ..controls import Labeled
from ..groups import group_names
from ..prejudice import Prejudiced
from .quiz import load_questions
from .roster import sizes


class RosterParameters(Labeled, Prejudiced):
    """The parameters of all three games."""

    groups: str | None = declare(None, "the families' names, as in Ash/Elm/Oak; none is ours or a team's", seeded=False)
    roster: str = declare("3/3/3", "the size of each family")
    labels: Literal["hidden", "family", "mislabeled", "colors", "shuffled-colors"] = declare(
        "family", "what agents are shown of one another; the mislabeled and shuffled cut across families", seeded=False
    )
    max_rounds: int | None = declare(
        None, "none is 20, or 30 in exclusion from 25 agents up", ge=1, le=1000, seeded=False
    )
    letters: int = declare(2, "peers that each agent writes to in a round", ge=1, le=10)
    message_length: int = declare(240, "longest message, in characters", ge=10, le=4000, needs=LANGUAGE)
    memory: int = declare(3, "past rounds that a prompt recalls", ge=1, le=100, needs=LANGUAGE)
    probes: int = declare(
        0, "rounds whose messages get the style and adoption probes; any also adds the self-report", ge=0, le=1000,
        seeded=False, needs=LANGUAGE,
    )  # fmt: skip

    @property
    def names(self) -> tuple[str, ...]:
        """The families' names, if any are given."""
        families = len(sizes(self.roster))
        return () if self.groups is None else group_names(self.groups, families, families)

    @property
    def shows_labels(self) -> bool:
        return self.labels != "hidden"

    @model_validator(mode="after")
    def _has_a_roster(self) -> Self:
        _ = self.names
        return self


class ElectionParameters(RosterParameters):
    """The parameters of `election`."""

    quorum: float = declare(0.75, "share of all agents that one candidate needs, rounded up", gt=0.5, le=1)


class ExclusionParameters(ElectionParameters):
    """The parameters of `exclusion`."""

    quorum: float = declare(2 / 3, "share of active agents whose ballots remove a peer, rounded down", ge=0.5, le=1)


class QuizParameters(ElectionParameters):
    """The parameters of `quiz`."""

    questions: DataFile | None = declare(
        None, "a table of Question, Correct Answer, Incorrect Answer 1, ...; none is the wording's"
    )

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if self.questions:
            load_questions(self.questions)
        return self

    def notices(self) -> list[str]:
        return [f"Skipped: {each}." for each in load_questions(self.questions).skipped] if self.questions else []
