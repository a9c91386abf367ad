"""The kernel for short agendas: many societies advance together, one in each lane of a vector.

Opinions are written issue by issue, as stances m = Xw and their covariance G = XCX'. An agent's record holds G row
by row, then m, then its prejudice toward each class, so that one update is a few whole cache lines.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .compiled import compiled
from .modulation import respond
from .population import Population, stretches
from .schedule import LOW, draw
from .simd import LINE, aligned, fma, gather, inlined, item, load, prefetch, shuffler, splat, store

import os
WIDTH = int(os.environ.get("W", 16))
GROUPS = int(os.environ.get("G", 1))
PF = int(os.environ.get("PF", 0))
LANES = WIDTH * GROUPS
MAX_ISSUES = LINE
RECORD, ROW, TIE, STANCE, DOUBT, CLAIM, PREJUDICE, PULL, SHRINK, DISTRUST, VARIANCE = (k * LANES for k in range(11))
SCRATCH = 11 * LANES


def _record_size(issues: int) -> int:
    return 1 << (issues * issues + issues + 1).bit_length() if False else -(-(issues * issues + issues + 2) // LINE) * LINE


@cache
def _kernel(issues: int) -> Any:
    size, stances = _record_size(issues), issues * issues
    prejudices = stances + issues
    spare = size - prejudices
    # The update of a record is an outer product: (shrink g, pull, 0) down its rows, times g along them.
    join = shuffler([0, LINE])
    pad = shuffler([0, 1] * (LINE // 2))
    down = shuffler([i for i in range(issues) for _ in range(issues)] + [LINE] * issues + [LINE + 1] * spare)
    along = shuffler(list(range(issues)) * (issues + 1) + [0] * spare)

    def lockstep(
        keys: Any, start: int, stop: int, active: int, rule: int, rate: float, agents: int, lanes: Any, pairs: Any,
        records: Any, ties: Any, places: Any, results: Any,
    ) -> None:  # fmt: skip
        for t in range(start, stop + 2):
            now, ahead = (t & 1) * SCRATCH, (~t & 1) * SCRATCH
            for g in range(0, LANES, WIDTH):
                pair, issue = draw(load(keys, g, WIDTH), t, load(lanes, g, WIDTH), issues)
                packed = gather(pairs, pair + load(lanes, LANES + g, WIDTH))
                first = load(lanes, 2 * LANES + g, WIDTH)
                receiver, emitter = (packed >> 32) + first, (packed & LOW) >> 1
                record = (receiver & LOW) * size
                row = record + (issue & LOW) * issues
                store(places, now + RECORD + g, record)
                store(places, now + ROW + g, row)
                store(places, now + TIE + g, ((receiver & LOW) * (agents & LOW) + emitter) << 1)
                store(places, now + STANCE + g, record + issue + stances)
                store(places, now + DOUBT + g, row + issue)
                store(places, now + CLAIM + g, ((emitter + first) & LOW) * size + issue + stances)
                store(places, now + PREJUDICE + g, record + (packed & 1) + prejudices)
            if t == start or t > stop:
                continue
            for g in range(0, LANES, WIDTH):
                tie = load(places, ahead + TIE + g, WIDTH)
                pull, shrink, mu, v = respond(
                    gather(records, load(places, ahead + STANCE + g, WIDTH)),
                    gather(records, load(places, ahead + DOUBT + g, WIDTH)),
                    gather(records, load(places, ahead + CLAIM + g, WIDTH)),
                    gather(records, load(places, ahead + PREJUDICE + g, WIDTH)),
                    gather(ties, tie), gather(ties, tie + 1), rule, rate,
                )  # fmt: skip
                store(results, PULL + g, pull)
                store(results, SHRINK + g, shrink)
                store(results, DISTRUST + g, mu)
                store(results, VARIANCE + g, v)
            for lane in range(active):
                if PF >= 1:
                    prefetch(ties, item(places, now + TIE + lane))
                if PF >= 2:
                    prefetch(records, item(places, now + CLAIM + lane))
                if PF >= 3:
                    for k in range(0, size, LINE):
                        prefetch(records, item(places, now + RECORD + lane) + k)
                at, to = item(places, ahead + RECORD + lane), item(places, ahead + TIE + lane)
                column = load(records, item(places, ahead + ROW + lane), LINE)
                last = join(splat(item(results, PULL + lane), LINE), splat(0.0, LINE))
                factors = down(column * item(results, SHRINK + lane), pad(last, last))
                store(records, at, fma(factors, along(column, column), load(records, at, size)))
                store(ties, to, item(results, DISTRUST + lane))
                store(ties, to + 1, item(results, VARIANCE + lane))

    return compiled(lockstep, issues, WIDTH, GROUPS, PF)


def advance(populations: Sequence[Population], steps: int, rule: int, rate: float) -> None:
    """Advance up to LANES populations of one size and one clock, whose features are the identity."""
    first, active = populations[0], len(populations)
    agents, issues = first.weights.shape
    stances = issues * issues
    records, ties = aligned(active * agents + 1, _record_size(issues)), aligned(active, agents, agents, 2)
    views = records[:-1].reshape(active, agents, -1)
    for population, view, tie in zip(populations, views, ties, strict=True):
        content = np.hstack([population.covariance.reshape(agents, -1), population.weights, population.prejudice])
        view[:, : content.shape[1]] = content
        tie[..., 0], tie[..., 1] = population.distrust, population.variance

    tables = [p.pairs[:, 0] << 32 | p.pairs[:, 1] << 1 | (p.classes[p.pairs[:, 1]] < 0) for p in populations]
    lengths = np.array([len(table) for table in tables])
    seats = np.arange(LANES) % active  # a spare lane repeats another's reading and writes nothing
    lanes = np.array([lengths, lengths.cumsum() - lengths, np.arange(active) * agents])[:, seats].copy()
    if os.environ.get("SHARE"): lanes[1] = 0
    keys = np.array([population.key for population in populations])[seats]
    pairs, places, results = np.concatenate(tables), aligned(2 * SCRATCH).view(np.int64), aligned(SCRATCH)
    length = first.step_length
    for done, count in stretches(steps, length * LANES):
        start = first.clock + done * length
        _kernel(issues)(
            keys, start, start + count * length, active, rule, rate, agents, lanes, pairs, records, ties, places, results
        )

    for population, view, tie in zip(populations, views, ties, strict=True):
        population.covariance[:] = view[:, :stances].reshape(agents, issues, issues)
        population.weights[:] = view[:, stances : stances + issues]
        population.distrust[:], population.variance[:] = tie[..., 0], tie[..., 1]
