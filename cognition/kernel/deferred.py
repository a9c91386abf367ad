"""The kernel for long agendas, where the cost is the pass over an agent's covariance matrix.

The schedule does not depend on the state, so an agent's next issues are known. One pass over C applies its last
four rank-one updates and multiplies it by its next four issues; the updates in between reach those products as short
corrections. The interactions of a wave go through the rule together.
"""

from functools import cache
from typing import Any

import numpy as np

from . import waves
from .compiled import compiled
from .modulation import respond, scales
from .population import Population, stretches
from .simd import LINE, aligned, fma, folded, inlined, item, load, shuffler, splat, store, total

BLOCK = 4
"""Updates that wait for one pass; `_renew` is written out for four."""
STRIP = 16
"""Columns handled at once, so that a pass keeps all its operands in registers."""
SQUARE = LINE * LINE
STANCE, DOUBT, CLAIM = (k * SQUARE for k in range(3))
PREJUDICE, DISTRUST, VARIANCE, OVER_GAMMA, OVER_LAMBDA, PULL, SHRINK, DESK = (3 * SQUARE + k * LINE for k in range(8))
"""Places on a desk, which serves LINE interactions. The first three are dot products, each a line yet to sum."""

_evens, _odds = (shuffler([2 * lane + k for lane in range(LINE)]) for k in range(2))


@inlined
def _paired(a: Any, b: Any) -> Any:
    return _evens(a, b) + _odds(a, b)


@inlined
def _totals(desks: Any, at: int) -> Any:
    """The totals of LINE lines, side by side."""
    a = _paired(load(desks, at, LINE), load(desks, at + LINE, LINE))
    b = _paired(load(desks, at + 2 * LINE, LINE), load(desks, at + 3 * LINE, LINE))
    c = _paired(load(desks, at + 4 * LINE, LINE), load(desks, at + 5 * LINE, LINE))
    d = _paired(load(desks, at + 6 * LINE, LINE), load(desks, at + 7 * LINE, LINE))
    return _paired(_paired(a, b), _paired(c, d))


@inlined
def _renew(agent: int, upcoming: Any, opinions: Any, rows: int, width: int) -> None:
    """Add the waiting updates to an agent's C, and take its products with the `upcoming` issues."""
    issues, _, covariance, products, shrinks, updates = opinions
    x0, x1, x2, x3 = upcoming[0] * width, upcoming[1] * width, upcoming[2] * width, upcoming[3] * width
    s0 = agent * BLOCK * width
    s1, s2, s3 = s0 + width, s0 + 2 * width, s0 + 3 * width
    for j in range(BLOCK):
        shrink = item(shrinks, agent * BLOCK + j)
        for k in range(j * width, (j + 1) * width, STRIP):
            store(updates, k, load(products, s0 + k, STRIP) * shrink)
    store(shrinks, agent * BLOCK, splat(0.0, BLOCK))
    for k in range(0, width, STRIP):
        u0, u1 = load(products, s0 + k, STRIP), load(products, s1 + k, STRIP)
        u2, u3 = load(products, s2 + k, STRIP), load(products, s3 + k, STRIP)
        y0 = y1 = y2 = y3 = splat(0.0, STRIP)
        for i in range(rows):
            at = (agent * width + k) * rows + i * STRIP
            c = fma(u1, item(updates, width + i), fma(u0, item(updates, i), load(covariance, at, STRIP)))
            c = fma(u3, item(updates, 3 * width + i), fma(u2, item(updates, 2 * width + i), c))
            store(covariance, at, c)
            y0, y1 = fma(c, item(issues, x0 + i), y0), fma(c, item(issues, x1 + i), y1)
            y2, y3 = fma(c, item(issues, x2 + i), y2), fma(c, item(issues, x3 + i), y3)
        store(products, s0 + k, y0)
        store(products, s1 + k, y1)
        store(products, s2 + k, y2)
        store(products, s3 + k, y3)


@inlined
def _decide(desks: Any, size: int, rule: int, rate: float) -> None:
    """Put a wave of `size` interactions through the rule, with all the slow square roots first."""
    for at in range(0, (size + LINE - 1) // LINE * DESK, DESK):
        over_gamma, over_lambda = scales(_totals(desks, at + DOUBT), load(desks, at + VARIANCE, LINE))
        store(desks, at + OVER_GAMMA, over_gamma)
        store(desks, at + OVER_LAMBDA, over_lambda)
    for at in range(0, (size + LINE - 1) // LINE * DESK, DESK):
        pull, shrink, mu, v = respond(
            _totals(desks, at + STANCE), _totals(desks, at + CLAIM), load(desks, at + PREJUDICE, LINE),
            load(desks, at + DISTRUST, LINE), load(desks, at + VARIANCE, LINE),
            (load(desks, at + OVER_GAMMA, LINE), load(desks, at + OVER_LAMBDA, LINE)), rule, rate,
        )  # fmt: skip
        store(desks, at + PULL, pull)
        store(desks, at + SHRINK, shrink)
        store(desks, at + DISTRUST, mu)
        store(desks, at + VARIANCE, v)


@cache
def _kernel(width: int) -> Any:
    @inlined
    def read(t: int, lane: int, rows: int, plan: Any, opinions: Any, ties: Any, waiting: Any, desks: Any) -> None:
        issues, weights, _, products, shrinks, _ = opinions
        r, e, topics = item(plan.receivers, t), item(plan.emitters, t), plan.topics
        if item(waiting, r) == BLOCK:
            t1 = item(plan.following, t)
            t2 = item(plan.following, t1)
            upcoming = item(topics, t), item(topics, t1), item(topics, t2), item(topics, item(plan.following, t2))
            _renew(r, upcoming, opinions, rows, width)
            store(waiting, r, 0)
        own, tie = r * BLOCK + item(waiting, r), 3 * (r * len(weights) + e)
        x, cx = load(issues, item(topics, t) * width, width), load(products, own * width, width)
        for k in range(r * BLOCK, own):
            earlier = load(products, k * width, width)
            cx = fma(earlier, total(folded(earlier, x)) * item(shrinks, k), cx)
        store(products, own * width, cx)
        at, line = lane // LINE * DESK + lane % LINE, lane // LINE * DESK + lane % LINE * LINE
        store(desks, line + STANCE, folded(load(weights, r * width, width), x))
        store(desks, line + DOUBT, folded(cx, x))
        store(desks, line + CLAIM, folded(load(weights, e * width, width), x))
        store(desks, at + DISTRUST, item(ties, tie))
        store(desks, at + VARIANCE, item(ties, tie + 1))
        store(desks, at + PREJUDICE, item(ties, tie + 2))

    @inlined
    def write(t: int, lane: int, plan: Any, opinions: Any, ties: Any, waiting: Any, desks: Any) -> None:
        _, weights, _, products, shrinks, _ = opinions
        r, e, at = item(plan.receivers, t), item(plan.emitters, t), lane // LINE * DESK + lane % LINE
        own, tie = r * BLOCK + item(waiting, r), 3 * (r * len(weights) + e)
        cx, w = load(products, own * width, width), load(weights, r * width, width)
        store(weights, r * width, fma(cx, item(desks, at + PULL), w))
        store(shrinks, own, item(desks, at + SHRINK))
        store(ties, tie, item(desks, at + DISTRUST))
        store(ties, tie + 1, item(desks, at + VARIANCE))
        store(waiting, r, own - r * BLOCK + 1)

    def deferred(
        key: int, clock: int, steps: int, rule: int, rate: float, rows: int, pairs: Any, plan: Any, opinions: Any,
        ties: Any, waiting: Any, desks: Any,
    ) -> None:  # fmt: skip
        agents = len(waiting)
        length = agents * (agents - 1)
        for step in range(steps):
            waves.fill(plan, key, clock + step * length, length, pairs, len(opinions[0]))
            waiting[:] = BLOCK
            for first in plan.firsts:
                if first == length:
                    break
                t, size = first, 0
                while t < length:
                    read(t, size, rows, plan, opinions, ties, waiting, desks)
                    t, size = item(plan.beside, t), size + 1
                _decide(desks, size, rule, rate)
                t = first
                for lane in range(size):
                    write(t, lane, plan, opinions, ties, waiting, desks)
                    t = item(plan.beside, t)
        for r in range(agents):
            _renew(r, (0, 0, 0, 0), opinions, rows, width)

    return compiled(deferred, width)


def advance(population: Population, steps: int, rule: int, rate: float) -> None:
    (agents, rows), length = population.weights.shape, population.step_length
    width = -(-rows // STRIP) * STRIP

    def padded(array: np.ndarray) -> np.ndarray:
        wide = aligned(*array.shape[:-1], width)
        wide[..., :rows] = array
        return wide

    weights, strips = padded(population.weights), aligned(agents, width // STRIP, rows, STRIP)
    strips[:] = padded(population.covariance).reshape(agents, rows, -1, STRIP).swapaxes(1, 2)
    deferrals = aligned(agents, BLOCK, width), aligned(agents, BLOCK), aligned(BLOCK, width)
    opinions, ties = (padded(population.issues), weights, strips, *deferrals), aligned(agents, agents, 3)
    ties[..., 0], ties[..., 1] = population.distrust, population.variance
    ties[..., 2] = population.prejudice[:, (population.classes < 0).astype(int)]
    plan, waiting, desks = waves.empty(length, agents), np.zeros(agents, np.int64), aligned(agents // LINE + 1, DESK)
    for done, count in stretches(steps, length * width * rows // 64 + length):
        stretch = population.key, population.clock + done * length, count
        _kernel(width)(*stretch, rule, rate, rows, population.pairs, plan, opinions, ties, waiting, desks)
    population.weights[:] = weights[:, :rows]
    population.covariance[:] = strips.swapaxes(1, 2).reshape(agents, rows, width)[..., :rows]
    population.distrust[:], population.variance[:] = ties[..., 0], ties[..., 1]
