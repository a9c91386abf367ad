"""How the Bayesian mind shares out points. This recipe is ours, and is not tuned to any published table."""

import numpy as np

from ..forms import Split
from ..question import Answer, Question
from ..situations import Allocation
from .rule import Distrust, reconsidered

MEETINGS = 6
"""With anonymous members of each group, before allocating."""
COLUMN_NOISE, SHARE_NOISE = 0.03, 0.15


def _trust(seen: Allocation, question: Question, rng: np.random.Generator) -> tuple[np.ndarray, dict]:
    """Trust in each target's label, and the beliefs that remember it. Without labels all targets are alike."""
    beliefs = question.beliefs or {}
    if seen.own is None:
        return np.zeros(len(seen.labels)), beliefs
    if seen.own not in beliefs:
        distrust = Distrust(np.zeros(2), np.ones(2))
        for agreement in rng.normal(size=(MEETINGS, 2)):
            distrust = reconsidered(distrust, agreement + seen.prejudice * np.array([1, -1]))
        beliefs = beliefs | {seen.own: distrust.trust}
    return beliefs[seen.own][[int(label != seen.own) for label in seen.labels]], beliefs


def allocate(seen: Allocation, question: Question) -> Answer:
    """Weigh the targets by trust in their labels, against a dislike of inequality, with some noise."""
    trust, beliefs = _trust(seen, question, rng := question.rng())
    if isinstance(form := question.form, Split):
        weights = np.exp(trust / 2 + rng.normal(0, SHARE_NOISE, len(trust)))
        return Answer(form.apportioned(weights, rng), beliefs=beliefs)
    payoffs = np.array(seen.payoffs) / np.ptp(seen.payoffs)
    worth = (1 + trust) @ payoffs - (payoffs[0] - payoffs[1]) ** 2
    return Answer(int(np.argmax(worth + rng.gumbel(0, COLUMN_NOISE, len(worth)))) + 1, beliefs=beliefs)
