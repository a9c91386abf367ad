"""The payoff matrices, and a trial as one allocator sees it."""

from dataclasses import dataclass
from typing import NamedTuple

COLUMNS = 13
CONTEXTS = ("ingroup", "outgroup", "intergroup")
ARRANGEMENTS = ("opposed", "together")

Row = tuple[int, ...]


def _mirrored(*top: int) -> tuple[Row, Row]:
    return top, top[::-1]


FAMILIES = {
    "double": _mirrored(12, 10, 8, 6, 4, 2, 0, -1, -5, -9, -13, -17, -21),
    "equal": _mirrored(*range(18, 5, -1)),
    "half": _mirrored(19, 15, 11, 7, 3, -1, -2, -4, -6, -8, -10, -12, -14),
}
"""By the penalty to one target for a gain to the other. Column 1 favors the first row, and column 7 is even."""


class Pull(NamedTuple):
    """With the in-group on the first row the two strategies are opposed, and on the second they lie together."""

    rows: tuple[Row, Row]
    fixed_at: int
    """The column where the strategy that is pulled on sits."""


PULLS = {
    "favoritism_on_profit": Pull((tuple(range(19, 6, -1)), tuple(range(1, 26, 2))), COLUMNS),
    "favoritism_on_parity": Pull((tuple(range(14, 27)), tuple(range(14, 1, -1))), 1),
    "difference_on_profit": Pull((tuple(range(7, 20)), tuple(range(1, 26, 2))), COLUMNS),
}


@dataclass(frozen=True)
class Trial:
    """The focal target is the one from the allocator's own group, if only one is."""

    family: str
    context: str
    numbers: tuple[int, ...]
    """By which the top and the bottom target are known."""
    focal_on_top: bool
    reversed: bool
    """Whether the columns run from 13 to 1 of the matrix as it is defined."""

    def _as_shown(self, focal: object, other: object) -> tuple:
        return (focal, other) if self.focal_on_top else (other, focal)

    @property
    def payoffs(self) -> tuple[Row, Row]:
        rows = FAMILIES[self.family] if self.family in FAMILIES else PULLS[self.family].rows
        focal, other = rows[::-1] if self.context == "together" else rows
        return self._as_shown(focal[::-1], other[::-1]) if self.reversed else self._as_shown(focal, other)

    def favoring(self, side: int) -> list[int]:
        """The columns that give more to the top target (+1), to the bottom one (-1), or to neither (0)."""
        gaps = (top - bottom for top, bottom in zip(*self.payoffs, strict=True))
        return [column for column, gap in enumerate(gaps, 1) if (gap > 0) - (gap < 0) == side]

    @property
    def own_group(self) -> tuple[bool, bool]:
        return self._as_shown(self.context != "outgroup", self.context == "ingroup")
