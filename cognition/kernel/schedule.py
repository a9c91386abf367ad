"""Who speaks to whom about what: a counter-based stream, so that any stretch of a run can be drawn on its own.

Interaction number t of the schedule with a given key is SplitMix64(key + t * GOLDEN). Its high half picks the
directed pair and its low half the issue, each to within (number of choices) / 2^32. What the choice of an issue leaves
of the low half is the interaction's lot, which decides whether it is a check against a known answer.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from .simd import inlined, item

GOLDEN, MIX_1, MIX_2 = (c - 2**64 for c in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
LOW = 2**32 - 1
LOTS = 2**16
"""A lot is a whole number below this, which either size of float holds exactly."""


class Meetings(NamedTuple):
    """Interactions, in their order."""

    receivers: np.ndarray
    emitters: np.ndarray
    issues: np.ndarray
    lots: np.ndarray


@dataclass(frozen=True, eq=False)
class Schedule:
    """Societies with equal schedules can advance together."""

    key: int
    """Names the stream; below 2^63."""
    pairs: np.ndarray
    """(E, 2) every (receiver, emitter) that can meet."""
    starts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """(E,) where each pair's share of 2^32 begins. Empty if all meet equally often."""

    @classmethod
    def of(cls, key: int, rates: np.ndarray) -> Self:
        """The schedule in which the row's agent hears the column's in proportion to `rates`."""
        pairs = np.ascontiguousarray(np.argwhere(rates), np.int32)
        positive = rates[rates > 0]
        if (positive == positive[0]).all():
            return cls(key, pairs)
        shares = positive / positive.sum()
        return cls(key, pairs, np.round((shares.cumsum() - shares) * 2**32).astype(np.int64))

    @classmethod
    @lru_cache(maxsize=4)
    def complete(cls, key: int, agents: int) -> Self:
        """The schedule in which everyone hears everyone alike."""
        return cls.of(key, 1 - np.eye(agents))

    @cached_property
    def signature(self) -> tuple[int, bytes, bytes]:
        return self.key, self.pairs.tobytes(), self.starts.tobytes()

    def meetings(self, first: int, count: int, issues: int) -> Meetings:
        """`count` interactions from number `first` on."""
        golden, mix_1, mix_2 = (np.uint64(c % 2**64) for c in (GOLDEN, MIX_1, MIX_2))
        z = np.uint64(self.key) + np.arange(first, first + count, dtype=np.uint64) * golden
        z = (z ^ z >> 30) * mix_1
        z = (z ^ z >> 27) * mix_2
        z ^= z >> 31
        high = (z >> 32).astype(np.int64)
        topic = (z & LOW).astype(np.int64) * issues
        chosen = self.starts.searchsorted(high, "right") - 1 if len(self.starts) else high * len(self.pairs) >> 32
        listeners, speakers = self.pairs[chosen].T
        return Meetings(listeners, speakers, topic >> 32, (topic & LOW) >> 16)


@inlined
def draw(keys: Any, numbers: Any, issues: int) -> tuple[Any, Any]:
    """The same stream on vectors: the half that picks the pair, and the issue with the lot below it."""
    z = keys + numbers * GOLDEN
    z = (z ^ z >> 30) * MIX_1
    z = (z ^ z >> 27) * MIX_2
    z = z ^ z >> 31
    return z >> 32, (z & LOW) * (issues & LOW) >> 16


@inlined
def pair_at(high: int, pairs: int, starts: Any) -> int:
    """The position among the pairs that `draw` has picked."""
    if not len(starts):
        return high * pairs >> 32
    place = 0
    while pairs > 1:
        half = pairs >> 1
        place += half & (item(starts, place + half) - high - 1) >> 63  # a branch here would be a toss of a coin
        pairs -= half
    return place
