"""What the kernel does, one interaction at a time in NumPy. Tests hold the kernel to it."""

from ..rules.rule import Distrust, Opinion, listen
from .population import Population


def step(p: Population) -> None:
    p.begin_step()
    for r, e, issue, lot in zip(*(column.tolist() for column in p.meetings()), strict=True):
        x = p.issues[issue]
        claim = 1 if p.weights[e] @ x > 0 else -1
        prejudice = p.correction(issue, claim, lot) or p.prejudice[r, 0 if p.classes[e] > 0 else 1]
        (p.weights[r], p.covariance[r]), (p.distrust[r, e], p.variance[r, e]) = listen(
            Opinion(p.weights[r], p.covariance[r]), Distrust(p.distrust[r, e], p.variance[r, e]), x, claim, prejudice
        )
    p.steps += 1
