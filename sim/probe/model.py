"""One respondent states its beliefs about a claim and a source, before and after the source speaks."""

from itertools import product
from typing import Any

import mesa
import numpy as np

from ...analysis.crossing import probit, slope
from ...cognition import Answer, Mind
from ...cognition.situations import Inquiry
from ..allocation.school import LABELS
from ..society import Round, Society
from .agents import PROMPTS, Case, Respondent
from .parameters import ProbeParameters

RECORDS = ((2, 20), (6, 20), (10, 20), (14, 20), (18, 20))
SUPPORTS, LABELED_SUPPORTS = (-4, -2, 0, 2, 4), (-6, -4, -2, 0, 2, 4, 6)
SOURCES = ("Ren", "Sam", "Kai", "Noor", "Alex", "Jo")
REACH = 8
"""Nulling looks between so many clues for and against, by halves."""


class Probe(Society):
    """Probes of how a mind updates belief and trust in context; with labels, an estimate of its own b."""

    name = "probe"
    replicates = 24
    package = __package__
    situations = (Inquiry,)
    Parameters = ProbeParameters

    def __init__(self, mind: Any = "bayes", rng: Any = None, **parameters: Any) -> None:
        super().__init__(mind, rng, **parameters)
        p, setup = self.parameters, self.stream(0)
        own, other = setup.permutation(LABELS).tolist()
        self.respondent = Respondent(self, own if p.kind == "labeled" else None, p.b * (setup.random() < p.f_b))
        themes, self.cases = PROMPTS.text("fictional" if p.kind == "opinion" else "everyday").splitlines(), []
        for support, record in (
            product(LABELED_SUPPORTS, [(3, 6)]) if p.kind == "labeled" else product(SUPPORTS, RECORDS)
        ):
            theme, source, claim = str(setup.choice(themes)), str(setup.choice(SOURCES)), int(setup.choice([-1, 1]))
            labels = (own, other) if p.kind == "labeled" else (None,)
            self.cases += [Case(theme, source, label, record, claim, support) for label in labels]
        self.datacollector = mesa.DataCollector({"round": "elapsed"})

    def round(self) -> Round:
        priors = yield [self.respondent.consider(case) for case in self.cases]
        asked = [(case, prior) for case, prior in zip(self.cases, priors, strict=True) if not prior.missing]
        posteriors = yield [self.respondent.consider(*each) for each in asked]
        done = [(*each, after) for each, after in zip(asked, posteriors, strict=True) if not after.missing]
        self.decisions = [self._row(*each) for each in done]
        if self.parameters.kind == "opinion" and self.parameters.nulling:
            yield from self._null(done)
        self.running = False

    def _row(self, case: Case, before: Answer, after: Answer) -> dict[str, Any]:
        """Beliefs as probits: in what the source says, and that the source is wrong."""
        (belief, new_belief), (distrust, new_distrust) = (
            [sign * probit(answer.value[name]) for answer in (before, after)]
            for name, sign in [("yes", case.claim), ("reliable", -1)]
        )
        row = {
            "theme": case.theme,
            "claim": case.claim,
            "support": case.support,
            "record": case.record[0] / case.record[1],
        }
        row |= {"own_label": case.label and case.label == self.respondent.label, "belief": belief, "distrust": distrust}
        return row | {"belief_change": new_belief - belief, "distrust_change": new_distrust - distrust}

    def _null(self, done: list[tuple[Case, Answer, Answer]]) -> Round:
        """Add clues against the source's word, or for it, until the belief is back where it began."""
        left = [{0: row["belief_change"]} for row in self.decisions]
        bounds = {k: (0, REACH) if own[0] > 0 else (-REACH, 0) for k, own in enumerate(left) if own[0]}
        while tries := {k: (low + high) // 2 for k, (low, high) in bounds.items() if high - low > 1}:
            answers = yield [self.respondent.consider(*done[k][:2], against) for k, against in tries.items()]
            for (k, against), answer in zip(tries.items(), answers, strict=True):
                low, high = bounds.pop(k)
                if not answer.missing:
                    left[k][against] = done[k][0].claim * probit(answer.value["yes"]) - self.decisions[k]["belief"]
                    bounds[k] = (against, high) if left[k][against] > 0 else (low, against)
        for k, (row, own) in enumerate(zip(self.decisions, left, strict=True)):
            row["clues_to_cancel"] = None if own[0] else 0.0
            if k in bounds and set(bounds[k]) <= own.keys():
                low, high = bounds[k]
                row["clues_to_cancel"] = low + own[low] / (own[low] - own[high])

    def measure(self) -> dict[str, Any]:
        support, belief, change = (
            np.array([row[n] for row in self.decisions]) for n in ("support", "belief", "distrust_change")
        )
        return {"belief_per_clue": slope(support, belief), "trust_per_clue": slope(support, -change)}

    @classmethod
    def batch(cls, parameters: Any, mind: Mind) -> tuple[int, float]:
        return 50, 0.01
