"""What the kernel does, one interaction at a time in NumPy. Tests hold the kernel to it; benchmarks time it."""

from collections.abc import Sequence

from ..rules.rule import Distrust, Opinion, listen
from .population import Population
from .schedule import meetings


def advance(populations: Sequence[Population], steps: int) -> None:
    for p in populations:
        drawn = meetings(p.key, p.clock, steps * p.step_length, p.pairs, len(p.issues))
        for r, e, issue in zip(*(column.tolist() for column in drawn), strict=True):
            x = p.issues[issue]
            (p.weights[r], p.covariance[r]), (p.distrust[r, e], p.variance[r, e]) = listen(
                Opinion(p.weights[r], p.covariance[r]),
                Distrust(p.distrust[r, e], p.variance[r, e]),
                x,
                claim=1 if p.weights[e] @ x > 0 else -1,
                prejudice=p.prejudice[r, 0 if p.classes[e] > 0 else 1],
            )
        p.clock += steps * p.step_length
