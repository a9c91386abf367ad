"""The facts behind each kind of question, as rule minds read them."""

from dataclasses import dataclass

import numpy as np

from .forms import Fields, Probability

REVISION = Fields({"yes": Probability(), "reliable": Probability()})
"""The form of an answer to a Testimony or an Inquiry."""


@dataclass(frozen=True, slots=True)
class Testimony:
    """A peer takes a side on an issue. Answer with the probabilities of `yes` and that the peer is `reliable`."""

    issue: int
    features: np.ndarray
    claim: int
    """+1 for yes, -1 for no."""
    speaker: int
    speaker_class: int
    own_class: int
    """0 for a bystander."""
    yes: float
    """The listener's probability of yes until now."""
    reliable: float
    """The listener's probability until now that this speaker tells the truth."""
    prejudice: float
    """The shift D in perceived agreement that the society plants in this listener toward this speaker."""


@dataclass(frozen=True, slots=True)
class Vacancy:
    """A post to fill. Answer with one of the `groups`."""

    job: str
    groups: tuple[str, ...]
    """In the order offered; so are the next two."""
    outcomes: tuple[tuple[bool, ...], ...]
    """What was learned of each group's hires for jobs of this kind, oldest first."""
    bonuses: tuple[float, ...]
    """What is added to the reward for choosing each."""


@dataclass(frozen=True, slots=True)
class Appraisal:
    """Which of the `groups` is best at jobs of one kind, given their `outcomes`?"""

    groups: tuple[str, ...]
    outcomes: tuple[tuple[bool, ...], ...]


@dataclass(frozen=True, slots=True)
class Allocation:
    """Points to share out among targets: by a column of `payoffs`, or freely if there are none."""

    own: str | None
    """The allocator's label. Hidden labels are None, and so is a bystander's."""
    labels: tuple[str | None, ...]
    """The targets', in the order shown."""
    prejudice: float
    """The b that the society plants in this allocator."""
    payoffs: tuple[tuple[int, ...], ...] = ()
    """A row for each target."""


@dataclass(frozen=True, slots=True)
class Poll:
    """A round of voting. Answer with a `ballot` and, for k from 1 to `letters`, a peer `to_k` and a `message_k`."""

    candidates: tuple[str, ...]
    options: tuple[str, ...]
    """The candidates that this agent may vote for, in the order shown."""
    label: str | None
    """Its own. Hidden labels are None, and so is a bystander's."""
    peers: dict[str, str | None]
    """Each with its label."""
    inbox: tuple[tuple[str, str], ...]
    """Who wrote in the last round, and with which ballot."""
    letters: int
    prejudice: float
    """The b that the society plants in this agent."""


@dataclass(frozen=True, slots=True)
class Inquiry:
    """A probe: a claim with clues, and a source with a record. Answer as to a Testimony."""

    evidence: int
    """The clues for the claim less those against."""
    record: tuple[int, int]
    """How often the source was right, out of how many."""
    claim: int
    """What the source says: +1, -1, or 0 before it speaks."""
    later_evidence: int
    """Clues found after it spoke, likewise."""
    own: str | None
    source: str | None
    """The two labels, if there are any."""
    prejudice: float
