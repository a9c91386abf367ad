"""One step of one society, planned ahead: its interactions, in waves whose members do not depend on one another."""

from typing import Any, NamedTuple

import numpy as np

from .schedule import draw
from .simd import LINE, inlined, item, load, splat, store


class Plan(NamedTuple):
    """Arrays by the number of an interaction. The step's length stands for none, and ends every list."""

    receivers: Any
    emitters: Any
    topics: Any
    following: Any
    """The receiver's next interaction."""
    beside: Any
    """Another of the same wave."""
    firsts: Any
    """By wave: where its list starts."""
    changed: Any
    """By agent: the first wave after its last change."""
    heard: Any
    """By agent: the last wave in which it spoke."""


def empty(length: int, agents: int) -> Plan:
    return Plan(*np.zeros((6, length + LINE), np.int64), *np.zeros((2, agents), np.int64))


@inlined
def fill(plan: Any, key: int, clock: int, length: int, pairs: Any, issues: int) -> None:
    """An interaction's wave is the first after both agents last changed, and not before its receiver last spoke."""
    receivers, emitters, topics, following, beside, firsts, changed, heard = plan
    for lane in range(LINE):
        store(following, lane, clock + lane)
    numbers = load(following, 0, LINE)
    for t in range(0, length, LINE):
        pair, issue = draw(splat(key, LINE), numbers + t, len(pairs), issues)
        store(receivers, t, pair << 1)
        store(topics, t, issue)

    changed[:], heard[:], firsts[:] = 0, 0, length
    for t in range(length):
        r, e = item(pairs, item(receivers, t)), item(pairs, item(receivers, t) + 1)
        wave = max(item(changed, r), item(changed, e), item(heard, r))
        store(receivers, t, r)
        store(emitters, t, e)
        store(changed, r, wave + 1)
        store(heard, e, max(item(heard, e), wave))
        store(beside, t, item(firsts, wave))
        store(firsts, wave, t)

    latest = changed
    latest[:] = length
    store(following, length, length)
    for t in range(length - 1, -1, -1):
        r = item(receivers, t)
        store(following, t, item(latest, r))
        store(latest, r, t)
