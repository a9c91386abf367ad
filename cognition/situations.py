"""The facts behind each kind of question, as rule minds read them."""

from dataclasses import dataclass

import numpy as np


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
    yes: float
    """The listener's probability of yes until now."""
    reliable: float
    """The listener's probability until now that this speaker tells the truth."""
    prejudice: float
    """The shift D in perceived agreement that the society plants in this listener toward this speaker."""
