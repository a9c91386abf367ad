"""The kernel for short agendas: many societies advance together, one in each lane of a vector.

Opinions are written issue by issue, as stances m = Xw and their covariance G = XCX'. An agent's record holds G row
by row and then m, so that one update is a few whole cache lines. A tie holds all that belongs to one directed pair.

The lanes form two teams that take turns: while one waits for its square roots and then goes through the rule, the
other writes its last results to memory and reads its next inputs, so that no part of the processor idles for long.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .compiled import compiled
from .modulation import respond, scales
from .population import Population, stretches
from .schedule import draw
from .simd import LINE, aligned, fma, inlined, item, load, prefetch, shuffler, splat, store

TEAM = 8
LANES = 2 * TEAM
MAX_ISSUES = LINE
TIE = np.dtype([("distrust", "f8"), ("variance", "f8"), ("prejudice", "f8"), ("receiver", "i4"), ("emitter", "i4")])
"""Four doubles wide. The two agents are the positions of their records."""
TEAM_TIES = 4 * TEAM
STANCE, DOUBT, CLAIM, PULL, SHRINK, OVER_GAMMA, OVER_LAMBDA, NEW_TIES = (k * TEAM for k in range(8))
TIES, DESK = NEW_TIES + 2 * TEAM, NEW_TIES + 6 * TEAM
"""Places on a team's desk, where the values of its lanes lie side by side."""
AHEAD = 4
"""Interactions that are drawn at any time."""

distrusts, variances, prejudices = (shuffler(list(range(k, TEAM_TIES, 4))) for k in range(3))
zipped = shuffler([lane + half for lane in range(TEAM) for half in (0, TEAM)])


def _record_size(issues: int) -> int:
    return -(-(issues * issues + issues) // LINE) * LINE


@inlined
def _slot(t: int, team: int) -> int:
    return ((t & AHEAD - 1) * 2 + team) * 2 * TEAM


@inlined
def _schedule(t: int, team: int, issues: int, lanes: Any, plan: Any) -> None:
    pair, issue = draw(load(lanes, team * TEAM, TEAM), t, load(lanes, LANES + team * TEAM, TEAM), issues)
    store(plan, _slot(t, team), (pair + load(lanes, 2 * LANES + team * TEAM, TEAM)) << 2)
    store(plan, _slot(t, team) + TEAM, issue)


@inlined
def _start(desks: Any, at: int) -> None:
    ties = load(desks, at + TIES, TEAM_TIES)
    over_gamma, over_lambda = scales(load(desks, at + DOUBT, TEAM), variances(ties, ties))
    store(desks, at + OVER_GAMMA, over_gamma)
    store(desks, at + OVER_LAMBDA, over_lambda)


@inlined
def _finish(desks: Any, at: int, rule: int, rate: float) -> None:
    ties = load(desks, at + TIES, TEAM_TIES)
    pull, shrink, mu, v = respond(
        load(desks, at + STANCE, TEAM), load(desks, at + CLAIM, TEAM), prejudices(ties, ties), distrusts(ties, ties),
        variances(ties, ties), (load(desks, at + OVER_GAMMA, TEAM), load(desks, at + OVER_LAMBDA, TEAM)), rule, rate,
    )  # fmt: skip
    store(desks, at + PULL, pull)
    store(desks, at + SHRINK, shrink)
    store(desks, at + NEW_TIES, zipped(mu, v))


@cache
def _kernel(issues: int, rule: int) -> Any:
    size, stances = _record_size(issues), issues * issues
    spare = size - stances - issues
    # The update of a record is an outer product: (shrink g, pull) down its rows, times g along them.
    down = shuffler([i for i in range(issues) for _ in range(issues)] + [LINE] * (issues + spare))
    along = shuffler(list(range(issues)) * (issues + 1) + [0] * spare)

    @inlined
    def read(lane: int, slot: int, at: int, memory: Any) -> None:
        records, ties, ends, plan, desks = memory
        tie, issue = item(plan, slot + lane), item(plan, slot + TEAM + lane)
        record, emitter = item(ends, 2 * tie + 6), item(ends, 2 * tie + 7)
        store(desks, at + STANCE + lane, item(records, record + stances + issue))
        store(desks, at + DOUBT + lane, item(records, record + issue * (issues + 1)))
        store(desks, at + CLAIM + lane, item(records, emitter + stances + issue))
        store(desks, at + TIES + 4 * lane, load(ties, tie, 4))

    @inlined
    def write(lane: int, slot: int, at: int, memory: Any) -> None:
        records, ties, ends, plan, desks = memory
        tie, issue = item(plan, slot + lane), item(plan, slot + TEAM + lane)
        record = item(ends, 2 * tie + 6)
        column = load(records, record + issue * issues, LINE)
        factors = down(column * item(desks, at + SHRINK + lane), splat(item(desks, at + PULL + lane), LINE))
        store(records, record, fma(factors, along(column, column), load(records, record, size)))
        store(ties, tie, load(desks, at + NEW_TIES + 2 * lane, 2))

    def lockstep(start: int, stop: int, rate: float, lanes: Any, memory: Any) -> None:
        _, ties, _, plan, desks = memory
        for team in range(2):
            for t in range(start, start + AHEAD - 1):
                _schedule(t, team, issues, lanes, plan)
            for lane in range(TEAM):
                read(lane, _slot(start, team), team * DESK, memory)
        _start(desks, 0)
        _finish(desks, 0, rule, rate)
        for turn in range(2 * start, 2 * stop):
            t, team = turn >> 1, turn & 1
            _start(desks, (1 - team) * DESK)
            for lane in range(TEAM):
                write(lane, _slot(t, team), team * DESK, memory)
            _finish(desks, (1 - team) * DESK, rule, rate)
            for lane in range(TEAM):
                prefetch(ties, item(plan, _slot(t + 2, team) + lane))
                read(lane, _slot(t + 1, team), team * DESK, memory)
            _schedule(t + AHEAD - 1, team, issues, lanes, plan)

    return compiled(lockstep, issues, rule)


def advance(populations: Sequence[Population], steps: int, rule: int, rate: float) -> None:
    """Advance up to LANES populations of one size and one clock, whose features are the identity."""
    first, idle = populations[0], LANES - len(populations)
    agents, issues = first.weights.shape
    stances, size = issues * issues, _record_size(issues)
    lengths = np.array([len(population.pairs) for population in populations] + [1] * idle)
    records, flat = aligned(len(populations) * agents + idle + 1, size), aligned(4 * lengths.sum())
    views = records[: -idle - 1].reshape(-1, agents, size)
    ties = np.split(flat.view(TIE), lengths.cumsum()[: len(populations)])
    ties[-1]["receiver"] = ties[-1]["emitter"] = (len(views) * agents + np.arange(idle)) * size  # an empty agent each
    for lane, (population, view, tie) in enumerate(zip(populations, views, ties, strict=False)):
        view[:, : stances + issues] = np.hstack([population.covariance.reshape(agents, -1), population.weights])
        r, e = population.pairs.T
        tie["distrust"], tie["variance"] = population.distrust[r, e], population.variance[r, e]
        tie["prejudice"] = population.prejudice[r, (population.classes[e] < 0).astype(int)]
        tie["receiver"], tie["emitter"] = (lane * agents + r) * size, (lane * agents + e) * size

    lanes = np.array([[population.key for population in populations] + [0] * idle, lengths, lengths.cumsum() - lengths])
    memory = records, flat, flat.view(np.int32), aligned(AHEAD * 2 * LANES).view(np.int64), aligned(2 * DESK)
    length = first.step_length
    for done, count in stretches(steps, length * LANES):
        start = first.clock + done * length
        _kernel(issues, rule)(start, start + count * length, rate, lanes, memory)

    for population, view, tie in zip(populations, views, ties, strict=False):
        population.covariance[:] = view[:, :stances].reshape(agents, issues, issues)
        population.weights[:] = view[:, stances : stances + issues]
        r, e = population.pairs.T
        population.distrust[r, e], population.variance[r, e] = tie["distrust"], tie["variance"]
