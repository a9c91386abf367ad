"""Who speaks to whom about what: a counter-based stream, so that any stretch of a run can be drawn on its own.

Interaction number t of the society with a given key is SplitMix64(key + t * GOLDEN). Its high half picks the
directed pair and its low half the issue, each uniform to within (number of choices) / 2^32.
"""

from typing import Any

import numpy as np

from .simd import inlined

GOLDEN, MIX_1, MIX_2 = (c - 2**64 for c in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
LOW = 2**32 - 1


def meetings(key: int, start: int, count: int, pairs: np.ndarray, issues: int) -> tuple[np.ndarray, ...]:
    """Receivers, emitters and issues of `count` interactions from number `start` on."""
    golden, mix_1, mix_2 = (np.uint64(c % 2**64) for c in (GOLDEN, MIX_1, MIX_2))
    z = np.uint64(key) + np.arange(start, start + count, dtype=np.uint64) * golden
    z = (z ^ z >> 30) * mix_1
    z = (z ^ z >> 27) * mix_2
    z ^= z >> 31
    receivers, emitters = pairs[(z >> 32) * len(pairs) >> 32].T
    return receivers, emitters, ((z & LOW) * issues >> 32).astype(np.int64)


@inlined
def draw(keys: Any, number: Any, pairs: Any, issues: int) -> tuple[Any, Any]:
    """The same stream on vectors: each lane's position in its list of `pairs` pairs, and its issue."""
    z = keys + number * GOLDEN
    z = (z ^ z >> 30) * MIX_1
    z = (z ^ z >> 27) * MIX_2
    z = z ^ z >> 31
    return (z >> 32) * (pairs & LOW) >> 32, (z & LOW) * (issues & LOW) >> 32
