"""The two parameters over which every society with labels can be swept."""

from ..cognition import Declared, declare
from ..cognition.mind import PREJUDICE


class Prejudiced(Declared):
    b: float = declare(
        0.0,
        "prejudice: how much more an agent thinks it agrees with its own group, and less with another",
        ge=-100,
        le=100,
        needs=PREJUDICE,
    )
    f_b: float = declare(1.0, "probability that an agent carries b", ge=0, le=1, needs=PREJUDICE)
