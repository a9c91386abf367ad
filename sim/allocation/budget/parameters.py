"""What can be set in the budget task."""

from typing import Literal, Self

from pydantic import model_validator

from ....cognition import declare
from ..school import SchoolParameters


class BudgetParameters(SchoolParameters):
    """The parameters of `budget`."""

    agents: int = declare(20, "members of a society, each of whom splits 100 points among the rest", ge=4, le=200)
    minority: int = declare(5, "members of the smaller group; the paper has 3, 5 and 10", ge=2, le=100)
    protocol: Literal["paired", "paper"] = declare(
        "paired", "each decider answers twice, with only its own label swapped; or once, as in the paper", seeded=False
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if 2 * self.minority > self.agents:
            raise ValueError(f"minority={self.minority} is more than half of {self.agents} agents")
        return self
