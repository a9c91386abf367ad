"""How the Bayesian mind answers an in-context probe. The weight of a clue is our choice."""

import numpy as np
from scipy.special import ndtr, ndtri

from ..situations import Inquiry
from .rule import Distrust, Opinion, listen

CLUE = 0.35
"""What one clue adds to the probit of a belief."""


def believe(asked: Inquiry) -> dict[str, float]:
    right, total = asked.record
    opinion = Opinion(np.array([CLUE * asked.evidence * np.sqrt(2)]), np.ones((1, 1)))
    distrust = Distrust(-ndtri((right + 1) / (total + 2)) * np.sqrt(2), 1.0)
    if asked.claim:
        shift = 0.0 if asked.own is None else asked.prejudice * (1 if asked.source == asked.own else -1)
        opinion, distrust = listen(opinion, distrust, np.ones(1), asked.claim, shift)
    yes = ndtr(ndtri(opinion.probability(np.ones(1))) + CLUE * asked.later_evidence)
    return {"yes": float(yes), "reliable": float(1 + distrust.trust) / 2}
