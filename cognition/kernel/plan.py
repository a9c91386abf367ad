"""One step of a schedule, drawn ahead inside the kernel."""

from typing import Any, NamedTuple

import numpy as np

from .schedule import LOTS, draw, pair_at
from .simd import inlined, item, load, splat, store

AT_ONCE = 8


class Plan(NamedTuple):
    """Arrays by the number of an interaction. The step's length stands for none."""

    receivers: Any
    emitters: Any
    topics: Any
    lots: Any
    following: Any
    """The receiver's next interaction."""
    latest: Any
    """By agent: an interaction in which it listens."""
    drawn: Any
    """0 to AT_ONCE - 1, and then room for the two halves of so many draws."""


def empty(length: int, agents: int) -> Plan:
    columns = np.zeros((5, length + AT_ONCE), np.int32)
    return Plan._make([*columns, np.zeros(agents, np.int32), np.arange(3 * AT_ONCE)])


@inlined
def length_of(plan: Any) -> int:
    return len(plan.topics) - AT_ONCE


@inlined
def fill(plan: Any, schedule: Any, step: int, issues: int) -> None:
    key, pairs, starts = schedule
    length, drawn = length_of(plan), plan.drawn
    for t in range(0, length, AT_ONCE):
        high, low = draw(splat(key, AT_ONCE), load(drawn, 0, AT_ONCE) + (step * length + t), issues)
        store(drawn, AT_ONCE, high)
        store(drawn, 2 * AT_ONCE, low)
        for k in range(AT_ONCE):
            pair = pair_at(item(drawn, AT_ONCE + k), len(pairs), starts)
            store(plan.receivers, t + k, item(pairs, 2 * pair))
            store(plan.emitters, t + k, item(pairs, 2 * pair + 1))
            store(plan.topics, t + k, item(drawn, 2 * AT_ONCE + k) >> 16)
            store(plan.lots, t + k, item(drawn, 2 * AT_ONCE + k) & LOTS - 1)


@inlined
def look_ahead(plan: Any) -> None:
    """Fill in `following`."""
    length = length_of(plan)
    plan.latest[:] = length
    store(plan.following, length, length)
    for t in range(length - 1, -1, -1):
        r = item(plan.receivers, t)
        store(plan.following, t, item(plan.latest, r))
        store(plan.latest, r, t)
