"""The compiled steps of a batch of societies. Each wave is read onto desks, put through the rule, and written back."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .compiled import compiled
from .layout import Layout
from .modulation import BAYES, HEBBIAN, fields, flip, gaussians, modulation, tail
from .plan import fill, length_of
from .simd import LINE, fma, inlined, item, load, store, where

LONGEST_WAVE = 24
DESK = 16 * (LONGEST_WAVE + 1)
"""Room for one quantity of a wave's interactions, side by side, in up to 16 lanes."""
OPINION, DISTRUST, SIGNED, REACH, DESKS = (DESK * k for k in (0, 4, 8, 9, 10))
H, GAUSSIAN, ABOVE, BELOW = (DESK * k for k in range(4))
"""The desks of each of the two fields. Its F takes the place of its Gaussian."""
F = GAUSSIAN


class Batch(NamedTuple):
    """Up to L societies with one schedule. The last axis of their state is the lane."""

    records: np.ndarray
    """(N + 1, size, L) in the layout's form; the last is what a newcomer has besides its weights."""
    ties: np.ndarray
    """(N, N, 2, L) mu and V."""
    first_distrust: np.ndarray
    """(N, N, L), or empty if no lever needs it."""
    seats: np.ndarray
    """(N, 3, L) the prejudice toward everyone, that for class +1 and against -1, and the class."""
    forgetting: np.ndarray
    """(L,)"""
    checks: np.ndarray
    """(L,) the lot below which an interaction is a check."""
    truths: np.ndarray
    """(P, L) the field in a check, for a claim of yes; or empty if there are no checks."""
    agenda: np.ndarray
    waiting: np.ndarray
    """(N,) for the layout's own use."""
    desks: np.ndarray


class Newcomers(NamedTuple):
    """The `Arrivals` of all lanes, by step, with their weights in the kernel's coordinates."""

    steps: np.ndarray
    lanes: np.ndarray
    seats: np.ndarray
    weights: np.ndarray
    distrust: np.ndarray


@inlined
def _admit(k: int, newcomers: Any, batch: Any) -> None:
    lane, seat, agents = newcomers.lanes[k], newcomers.seats[k], len(batch.seats)
    for i in range(batch.records.shape[1]):
        batch.records[seat, i, lane] = batch.records[agents, i, lane]
    for i in range(newcomers.weights.shape[1]):
        batch.records[seat, i, lane] = newcomers.weights[k, i]
    for other in range(agents):
        for side in range(2):
            r, e = (other, seat) if side else (seat, other)
            batch.ties[r, e, 0, lane] = batch.first_distrust[r, e, lane] = newcomers.distrust[k, side, other]
            batch.ties[r, e, 1, lane] = 1


@cache
def _rule(wide: int, rule: int) -> Any:
    """Puts `size` values on the desks through the rule, in short loops whose turns a processor can overlap."""

    @inlined
    def side(desks: Any, at: int) -> tuple[Any, Any, Any, Any]:
        h, gaussian = load(desks, at + H, wide), load(desks, at + GAUSSIAN, wide)
        return h, gaussian, load(desks, at + ABOVE, wide), load(desks, at + BELOW, wide)

    @inlined
    def decide(desks: Any, size: int, rate: float) -> None:
        for at in range(0, size, wide):
            gauss_w, gauss_mu = gaussians(load(desks, at + OPINION, wide), load(desks, at + DISTRUST, wide))
            store(desks, at + OPINION + GAUSSIAN, gauss_w)
            store(desks, at + DISTRUST + GAUSSIAN, gauss_mu)
        for at in range(0, size, wide):
            for field in (at + OPINION, at + DISTRUST):
                above, below = tail(load(desks, field + H, wide), load(desks, field + GAUSSIAN, wide))
                store(desks, field + ABOVE, above)
                store(desks, field + BELOW, below)
        for at in range(0, size, wide):
            opinion = side(desks, at + OPINION)
            f_w, f_mu, suspicion = modulation(opinion, side(desks, at + DISTRUST))
            if rule != BAYES:
                f_w = suspicion * -rate
            if rule == HEBBIAN:
                f_mu = flip(opinion[0] * 0.0 - rate, opinion[0])
            store(desks, at + OPINION + F, f_w)
            store(desks, at + DISTRUST + F, f_mu)

    return decide


@cache
def kernel(layout: Layout, precision: np.dtype, rule: int) -> Any:
    """The function that plays some steps of a batch."""
    begin, read, write, end = layout.pieces()
    decide, lanes = _rule(LINE // precision.itemsize, rule), layout.lanes

    @inlined
    def forget(batch: Any) -> None:
        ties, share = batch.ties, load(batch.forgetting, 0, lanes)
        for k in range(0, batch.first_distrust.size, lanes):
            mu, v = load(ties, 2 * k, lanes), load(ties, 2 * k + lanes, lanes)
            store(ties, 2 * k, fma(load(batch.first_distrust, k, lanes) - mu, share, mu))
            store(ties, 2 * k + lanes, fma(1.0 - v, share, v))

    @inlined
    def gather(t: int, at: int, plan: Any, batch: Any) -> None:
        r, e, seats, desks = item(plan.receivers, t), item(plan.emitters, t), batch.seats, batch.desks
        tie = (r * len(seats) + e) * 2 * lanes
        stance, doubt, claim = read(t, plan, batch)
        general, by_class = load(seats, 3 * r * lanes, lanes), load(seats, (3 * r + 1) * lanes, lanes)
        prejudice = fma(by_class, load(seats, (3 * e + 2) * lanes, lanes), general)
        if len(batch.truths):
            told = flip(load(batch.truths, item(plan.topics, t) * lanes, lanes), claim)
            prejudice = where(load(batch.checks, 0, lanes) > item(plan.lots, t), told, prejudice)
        if rule == HEBBIAN:
            prejudice = prejudice * 0.0
        distrust, variance = load(batch.ties, tie, lanes), load(batch.ties, tie + lanes, lanes)
        h_w, h_mu, signed, reach = fields(stance, doubt, claim, prejudice, distrust, variance)
        store(desks, at + OPINION, h_w)
        store(desks, at + DISTRUST, h_mu)
        store(desks, at + SIGNED, signed)
        store(desks, at + REACH, reach)

    @inlined
    def scatter(t: int, at: int, plan: Any, batch: Any) -> None:
        desks, ties = batch.desks, batch.ties
        tie = (item(plan.receivers, t) * len(batch.seats) + item(plan.emitters, t)) * 2 * lanes
        f_mu, reach = load(desks, at + DISTRUST + F, lanes), load(desks, at + REACH, lanes)
        move = f_mu * reach
        store(ties, tie, load(ties, tie, lanes) + move)
        if rule != HEBBIAN:
            narrowing = (f_mu + load(desks, at + DISTRUST, lanes)) * reach
            store(ties, tie + lanes, fma(move * -1.0, narrowing, load(ties, tie + lanes, lanes)))
        f_w, signed = load(desks, at + OPINION + F, lanes), load(desks, at + SIGNED, lanes)
        pull = f_w * signed
        shrink = pull * signed * (f_w + load(desks, at + OPINION, lanes))
        write(t, pull, shrink if rule == BAYES else shrink * 0.0, plan, batch)

    @inlined
    def wave(head: int, rate: float, plan: Any, batch: Any) -> int:
        """Play from interaction `head` up to the first whose listener or speaker has listened since."""
        t, stop = head, min(length_of(plan), head + LONGEST_WAVE)
        while t < stop:
            r = item(plan.receivers, t)
            if max(item(plan.latest, r), item(plan.latest, item(plan.emitters, t))) >= head:
                break
            store(plan.latest, r, t)
            gather(t, (t - head) * lanes, plan, batch)
            t += 1
        decide(batch.desks, (t - head) * lanes, rate)
        for k in range(t - head):
            scatter(head + k, k * lanes, plan, batch)
        return t

    def steps(first: int, count: int, rate: float, schedule: Any, plan: Any, batch: Any, newcomers: Any) -> None:
        arrived = 0
        for step in range(first, first + count):
            forget(batch)
            while arrived < len(newcomers.steps) and newcomers.steps[arrived] == step:
                _admit(arrived, newcomers, batch)
                arrived += 1
            fill(plan, schedule, step, len(batch.agenda))
            begin(plan, batch)
            plan.latest[:] = -1
            t = 0
            while t < length_of(plan):
                t = wave(t, rate, plan, batch)
        end(plan, batch)

    return compiled(steps, type(layout).__name__, *vars(layout).values(), precision.name, rule)
