"""The kernel for long agendas, where the cost is the pass over an agent's covariance matrix.

The schedule does not depend on the state, so an agent's next issues are known. One pass over C applies its last
four rank-one updates and multiplies it by its next four issues; the updates in between reach those products as short
corrections. Consecutive interactions that touch different agents go through the rule together, as a wave.
"""

from functools import cache
from typing import Any

import numpy as np

from .compiled import compiled
from .modulation import respond, scales
from .population import Population, stretches
from .schedule import draw
from .simd import aligned, fma, gather, inlined, item, load, splat, store, total

WAVE = 8
BLOCK = 4
"""Updates that wait for one pass; `_renew` is written out for four."""
STRIP = 16
"""Columns handled at once, so that a pass keeps all its operands in registers."""
STANCE, DOUBT, CLAIM, PREJUDICE, DISTRUST, VARIANCE, PULL, SHRINK, NEW_DISTRUST, NEW_VARIANCE, SCRATCH = (
    k * WAVE for k in range(11)
)


@inlined
def _dot(a: Any, i: int, b: Any, j: int, width: int) -> Any:
    lanes = load(a, i, STRIP) * load(b, j, STRIP)
    for k in range(STRIP, width, STRIP):
        lanes = fma(load(a, i + k, STRIP), load(b, j + k, STRIP), lanes)
    return total(lanes)


@inlined
def _add(a: Any, i: int, factor: Any, b: Any, j: int, width: int) -> None:
    for k in range(0, width, STRIP):
        store(a, i + k, fma(load(b, j + k, STRIP), factor, load(a, i + k, STRIP)))


@inlined
def _renew(agent: int, upcoming: Any, opinions: Any, rows: int, width: int) -> None:
    """Add the waiting updates to an agent's C, and take its products with the issues at positions `upcoming`."""
    issues, _, covariance, products, updates = opinions
    x0, x1, x2, x3 = upcoming
    s0 = agent * BLOCK * width
    s1, s2, s3 = s0 + width, s0 + 2 * width, s0 + 3 * width
    for k in range(0, width, STRIP):
        u0, u1 = load(products, s0 + k, STRIP), load(products, s1 + k, STRIP)
        u2, u3 = load(products, s2 + k, STRIP), load(products, s3 + k, STRIP)
        y0 = y1 = y2 = y3 = splat(0.0, STRIP)
        for i in range(rows):
            at = (agent * width + k) * rows + i * STRIP
            c = fma(u1, item(updates, s1 + i), fma(u0, item(updates, s0 + i), load(covariance, at, STRIP)))
            c = fma(u3, item(updates, s3 + i), fma(u2, item(updates, s2 + i), c))
            store(covariance, at, c)
            y0, y1 = fma(c, item(issues, x0 + i), y0), fma(c, item(issues, x1 + i), y1)
            y2, y3 = fma(c, item(issues, x2 + i), y2), fma(c, item(issues, x3 + i), y3)
        store(products, s0 + k, y0)
        store(products, s1 + k, y1)
        store(products, s2 + k, y2)
        store(products, s3 + k, y3)
    for k in range(0, BLOCK * width, STRIP):
        store(updates, s0 + k, splat(0.0, STRIP))


@inlined
def _plan(key: int, clock: int, length: int, pairs: Any, issues: int, width: int, plan: Any, latest: Any) -> None:
    """Draw a step's interactions, and link each to the next one of the same receiver."""
    receivers, emitters, topics, following = plan
    for lane in range(WAVE):
        store(following, lane, clock + lane)
    numbers = load(following, 0, WAVE)
    for t in range(0, length, WAVE):
        pair, issue = draw(splat(key, WAVE), numbers + t, len(pairs), issues)
        store(receivers, t, gather(pairs, pair << 1))
        store(emitters, t, gather(pairs, (pair << 1) + 1))
        store(topics, t, issue * width)
    latest[:] = length
    store(following, length, length)
    for t in range(length - 1, -1, -1):
        store(following, t, item(latest, item(receivers, t)))
        store(latest, item(receivers, t), t)


@cache
def _kernel(width: int) -> Any:
    def deferred(
        key: int, clock: int, steps: int, rule: int, rate: float, rows: int, pairs: Any, prejudice: Any, sides: Any,
        distrust: Any, variance: Any, opinions: Any, plan: Any, waiting: Any, busy: Any, wave: Any,
    ) -> None:  # fmt: skip
        issues, weights, _, products, updates = opinions
        receivers, emitters, topics, following = plan
        agents = len(weights)
        length = agents * (agents - 1)
        for step in range(steps):
            _plan(key, clock + step * length, length, pairs, len(issues), width, plan, waiting)
            waiting[:], busy[:] = BLOCK, -1
            start = 0
            while start < length:
                size = 0
                for t in range(start, min(start + WAVE, length)):
                    r, e, x = item(receivers, t), item(emitters, t), item(topics, t)
                    if max(item(busy, r), item(busy, e)) == start:
                        break
                    store(busy, r, start)
                    if item(waiting, r) == BLOCK:
                        t1 = item(following, t)
                        t2 = item(following, t1)
                        upcoming = x, item(topics, t1), item(topics, t2), item(topics, item(following, t2))
                        _renew(r, upcoming, opinions, rows, width)
                        store(waiting, r, 0)
                    cx = (r * BLOCK + item(waiting, r)) * width
                    for earlier in range(r * BLOCK * width, cx, width):
                        _add(products, cx, _dot(updates, earlier, issues, x, width), products, earlier, width)
                    store(wave, STANCE + size, _dot(weights, r * width, issues, x, width))
                    store(wave, DOUBT + size, _dot(products, cx, issues, x, width))
                    store(wave, CLAIM + size, _dot(weights, e * width, issues, x, width))
                    store(wave, PREJUDICE + size, item(prejudice, 2 * r + item(sides, e)))
                    store(wave, DISTRUST + size, item(distrust, r * agents + e))
                    store(wave, VARIANCE + size, item(variance, r * agents + e))
                    size += 1

                v = load(wave, VARIANCE, WAVE)
                pull, shrink, mu, v = respond(
                    load(wave, STANCE, WAVE), load(wave, CLAIM, WAVE), load(wave, PREJUDICE, WAVE),
                    load(wave, DISTRUST, WAVE), v, scales(load(wave, DOUBT, WAVE), v), rule, rate,
                )  # fmt: skip
                store(wave, PULL, pull)
                store(wave, SHRINK, shrink)
                store(wave, NEW_DISTRUST, mu)
                store(wave, NEW_VARIANCE, v)

                for lane in range(size):
                    r, e = item(receivers, start + lane), item(emitters, start + lane)
                    cx = (r * BLOCK + item(waiting, r)) * width
                    _add(weights, r * width, item(wave, PULL + lane), products, cx, width)
                    _add(updates, cx, item(wave, SHRINK + lane), products, cx, width)
                    store(distrust, r * agents + e, item(wave, NEW_DISTRUST + lane))
                    store(variance, r * agents + e, item(wave, NEW_VARIANCE + lane))
                    store(waiting, r, item(waiting, r) + 1)
                start += size
        for r in range(agents):
            _renew(r, (0, 0, 0, 0), opinions, rows, width)

    return compiled(deferred, width)


def advance(population: Population, steps: int, rule: int, rate: float) -> None:
    agents, rows = population.weights.shape
    width = -(-rows // STRIP) * STRIP

    def padded(array: np.ndarray) -> np.ndarray:
        wide = aligned(*array.shape[:-1], width)
        wide[..., :rows] = array
        return wide

    weights, strips = padded(population.weights), aligned(agents, width // STRIP, rows, STRIP)
    strips[:] = padded(population.covariance).reshape(agents, rows, -1, STRIP).swapaxes(1, 2)
    opinions = padded(population.issues), weights, strips, aligned(agents, BLOCK, width), aligned(agents, BLOCK, width)
    length, sides = population.step_length, (population.classes < 0).astype(np.int64)
    plan, (waiting, busy) = tuple(np.zeros((4, length + WAVE), np.int64)), np.zeros((2, agents), np.int64)
    for done, count in stretches(steps, length * width * rows // 64 + length):
        _kernel(width)(
            population.key, population.clock + done * length, count, rule, rate, rows, population.pairs,
            population.prejudice, sides, population.distrust, population.variance, opinions, plan, waiting, busy,
            aligned(SCRATCH),
        )  # fmt: skip
    population.weights[:] = weights[:, :rows]
    population.covariance[:] = strips.swapaxes(1, 2).reshape(agents, rows, width)[..., :rows]
