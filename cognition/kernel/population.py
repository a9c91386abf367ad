"""The state of one opinion society as arrays, and what its levers do to it between two steps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .schedule import LOTS, Meetings, Schedule

CERTAIN = 100.0
"""A field so strong that the listener takes the answer for known: it learns about the speaker, and nothing else."""


class Levers(NamedTuple):
    """Each is a share, from 0 to 1."""

    forgetting: float = 0
    """Of the way back to their start, that trust and its variance go before each step."""
    calibration: float = 0
    """Of interactions, in which the listener is told the issue's true answer."""
    turnover: float = 0
    """Of agents, whom a newcomer replaces before each step."""


class Arrivals(NamedTuple):
    """Newcomers, in the order in which they come."""

    steps: np.ndarray
    """(A,) how many steps have been played by then."""
    seats: np.ndarray
    """(A,) whom each replaces."""
    weights: np.ndarray
    """(A, K)"""
    distrust: np.ndarray
    """(A, 2, N) its distrust of everyone, and theirs of it."""


@dataclass
class Population:
    """N agents and P issues of K dimensions."""

    issues: np.ndarray
    """(P, K) the features x."""
    truths: np.ndarray
    """(P,) each issue's true answer, +1 or -1. Only calibration shows it to anyone."""
    weights: np.ndarray
    """(N, K) each agent's w."""
    distrust: np.ndarray
    """(N, N) mu, a row for each receiver."""
    first_distrust: np.ndarray
    """(N, N) what that was at the start, or when the later of the two arrived."""
    variance: np.ndarray
    """(N, N) V, likewise."""
    classes: np.ndarray
    """(N,) +1 or -1."""
    prejudice: np.ndarray
    """(N, 2) the field D that each receiver applies to an emitter of class +1 and to one of class -1."""
    schedule: Schedule
    seed: int
    """Of its newcomers."""
    precision: np.dtype
    """The floats that the kernel works in."""
    levers: Levers = Levers()  # noqa: RUF009
    steps: int = 0
    """Played so far."""
    learned: tuple[np.ndarray, np.ndarray] | None = None
    """Until `covariance` is first read: (K, d) U and (N, d, d) L, such that C = I + U L U'."""

    @cached_property
    def covariance(self) -> np.ndarray:
        """(N, K, K) each agent's C. A sweep never needs it, and it is most of the state."""
        agents, dimensions = self.weights.shape
        if self.learned is None:
            return np.tile(np.eye(dimensions), (agents, 1, 1))
        up, change = self.learned
        return np.eye(dimensions) + up @ change @ up.T

    @property
    def step_length(self) -> int:
        """Interactions in one step: N (N - 1), on a sparse network too."""
        return len(self.classes) * (len(self.classes) - 1)

    def meetings(self) -> Meetings:
        """Those of the next step."""
        return self.schedule.meetings(self.steps * self.step_length, self.step_length, len(self.issues))

    def correction(self, issue: int, claim: int, lot: int) -> float | None:
        """If an interaction is a check, the field that tells the listener whether the claim is true."""
        return CERTAIN * claim * self.truths[issue] if lot < round(self.levers.calibration * LOTS) else None

    @property
    def season(self) -> int:
        """Steps whose newcomers are drawn together."""
        return max(1, 100_000 // (self.step_length + self.weights.size))

    def arrivals(self, first: int, count: int) -> Arrivals:
        """The newcomers of `count` steps from number `first` on, which lie within one season."""
        agents, dimensions = self.weights.shape
        season, into = divmod(first, self.season)
        rng = np.random.default_rng([self.seed, 4, season])
        steps, seats = np.nonzero(rng.random((self.season, agents)) < self.levers.turnover)
        weights = rng.normal(size=(len(seats), dimensions))
        distrust = rng.uniform(-1, 1, (len(seats), 2, agents))
        due = (into <= steps) & (steps < into + count)
        return Arrivals(steps[due] + first - into, seats[due], weights[due], distrust[due])

    def begin_step(self) -> None:
        """Forget, and let newcomers in. A newcomer keeps the class and the prejudices of its seat."""
        self.distrust += self.levers.forgetting * (self.first_distrust - self.distrust)
        self.variance += self.levers.forgetting * (1 - self.variance)
        if self.levers.turnover:
            for _, seat, weights, (given, received) in zip(*self.arrivals(self.steps, 1), strict=True):
                self.weights[seat] = weights
                self.covariance[seat] = np.eye(len(weights))
                self.distrust[seat] = self.first_distrust[seat] = given
                self.distrust[:, seat] = self.first_distrust[:, seat] = received
                self.variance[seat] = self.variance[:, seat] = 1
