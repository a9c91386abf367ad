"""The names of a society's groups. They mean nothing, so they are no part of a run's seed."""

from functools import lru_cache

from pydantic import field_validator

from ..cognition import declare
from .controls import Labeled

LONGEST_NAME = 60


@lru_cache(maxsize=64)
def group_names(text: str, fewest: int, most: int) -> tuple[str, ...]:
    """The names in `Doru/Zalu`, or a ValueError that says what is wrong with them."""
    names = tuple(" ".join(name.split()) for name in text.split("/"))
    if not fewest <= len(names) <= most:
        count = fewest if fewest == most else f"{fewest} to {most}"
        raise ValueError(f"groups={text[:80]}: give {count} names, with / between them")
    if not all(0 < len(name) <= LONGEST_NAME for name in names):
        raise ValueError(f"groups={text[:80]}: a name has 1 to {LONGEST_NAME} characters")
    if len({name.casefold() for name in names}) < len(names):
        raise ValueError(f"groups={text[:80]}: two groups have the same name")
    return names


class TwoGroups(Labeled):
    """The parameters of a society with two labels."""

    groups: str = declare("Doru/Zalu", "the names of the two groups", seeded=False)

    @field_validator("groups")
    @classmethod
    def _two_names(cls, text: str) -> str:
        return "/".join(group_names(text, 2, 2))

    @property
    def names(self) -> tuple[str, ...]:
        return group_names(self.groups, 2, 2)

    def other_than(self, name: str) -> str:
        """The name of the other group."""
        first, second = self.names
        return second if name == first else first
