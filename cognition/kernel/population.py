"""The state of one opinion society as arrays: what the kernel advances, and what can be saved."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass
class Population:
    """N agents and P issues, with opinions written in any d coordinates in which issue p reads `issues[p]`."""

    issues: np.ndarray
    """(P, d) the features x."""
    weights: np.ndarray
    """(N, d) each agent's w."""
    covariance: np.ndarray
    """(N, d, d) each agent's C."""
    distrust: np.ndarray
    """(N, N) mu, a row for each receiver."""
    variance: np.ndarray
    """(N, N) V, likewise."""
    classes: np.ndarray
    """(N,) +1 or -1."""
    prejudice: np.ndarray
    """(N, 2) the field D that each receiver applies to an emitter of class +1 and to one of class -1."""
    pairs: np.ndarray
    """(E, 2) every (receiver, emitter) that can meet."""
    key: int
    """Names the schedule's stream; below 2^63."""
    clock: int = 0
    """Interactions so far."""

    @property
    def step_length(self) -> int:
        """Interactions in one step: N (N - 1), on a sparse network too."""
        return len(self.classes) * (len(self.classes) - 1)


def stretches(steps: int, cost: int) -> Iterator[tuple[int, int]]:
    """(steps done, steps to do) for calls into compiled code that are short enough to let Ctrl-C through."""
    stride = max(1, 20_000_000 // cost)
    return ((done, min(stride, steps - done)) for done in range(0, steps, stride))
