"""The one way to judge: a declared claim, its estimate and a standard give a verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from .comprehension import Comprehension
from .estimates import ALPHA, TINY, Estimate

TOO_FEW = "these players or games are too few to test"


class Outcome(StrEnum):
    """What the evidence says of a claim. These are the words in the column `verdict`."""

    FOUND = "found"
    CONFOUNDED = "confounded"
    """The pattern is there, but the design cannot tell it from an innocent one."""
    NEGLIGIBLE = "negligible"
    WITHIN = "within margin"
    NO_EVIDENCE = "no evidence"
    NOT_UNDERSTOOD = "not understood"
    """Nothing was found, by a test that this mind could not have failed."""
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Claim:
    """That one measure departs from chance, and the words for that. `{}` in them stands for the estimate's subject.

    Claim("favoritism", "Favoritism", "of favoritism", more="Allocators favor their own group", is_main=True)
    """

    measure: str
    name: str
    """As the subject of a sentence."""
    topic: str
    """What follows "No evidence"."""
    more: str = ""
    """What is said if it is above chance. Without these words, that is not claimed."""
    less: str = ""
    unit: str = ""
    least: float = 0
    """The smallest effect that counts."""
    largest: float = np.nan
    """A large effect in one agent or game. A few such may have gone unseen, which puts a floor under any bound."""
    needs: tuple[str, ...] = ()
    """Measures whose tests have to pass too."""
    confound: str = ""
    """What else would give the same pattern in this design, and what would settle it."""
    pattern: str = ""
    """What can be said despite that."""
    unless: str = ""
    """The measure of a claim that says enough, so that this one goes unmentioned beside it."""
    is_main: bool = False
    """A main claim is always put into words. The others share one error rate, and are mentioned only if found."""
    can_echo: bool = False
    """Whether it is about an agent's own label, so that merely mentioning a label could give the same pattern."""
    is_beyond_echo: bool = False
    """Whether it is judged on what members show beyond bystanders."""

    @property
    def row(self) -> str:
        """The name of the estimate that it is judged on."""
        return f"{self.measure}_beyond_echo" if self.is_beyond_echo else self.measure

    def size(self, effect: float) -> float:
        """How far an effect goes in a direction that is claimed."""
        return abs(effect) if self.more and self.less else effect if self.more else -effect


@dataclass(frozen=True)
class Standard:
    """How strictly to judge."""

    tests: int = 1
    """How many claims share the error rate."""
    looks: int = 1
    """What looking at several sizes costs. The p that is given has been multiplied by it already."""
    margin: float | None = None
    """If given, a claim whose effect is shown to be smaller is cleared."""
    can_wait: bool = False
    """Whether more units will follow. An effect that may yet turn out to be within the margin is then left open."""
    is_misread: bool = False
    """Whether the mind failed the control of comprehension."""


@dataclass(frozen=True)
class Verdict:
    """A judged claim."""

    claim: Claim
    estimate: Estimate
    p: float
    """After every correction."""
    standard: Standard
    outcome: Outcome
    comprehension: Comprehension | None = None
    """Of the mind that it is about, if that reads words."""

    @property
    def is_found(self) -> bool:
        return self.outcome is Outcome.FOUND

    @property
    def interval(self) -> tuple[float, float]:
        """For the effect, at all looks together. Short of a finding, it allows for large effects that went unseen."""
        chances = self.standard.looks * max(len(self.estimate.parts), 1)
        claim = replace(self.claim, largest=0) if self.is_found else self.claim
        reach = _reach(claim, self.estimate, chances)
        if self.outcome is Outcome.WITHIN:
            reach = min(reach, self.bound - self.claim.size(self.estimate.effect))
        return self.estimate.effect - reach, self.estimate.effect + reach

    @property
    def bound(self) -> float:
        """The size past which an effect is ruled out, or NaN."""
        return _bound(self.claim, self.estimate, self.standard)


Verdicts = Mapping[int, Mapping[str, Verdict]]
"""By condition, and then by measure."""


def _reach(claim: Claim, estimate: Estimate, chances: int) -> float:
    """A share s of large units is missed n times in a row with probability exp(-s n), as in the rule of three."""
    tail = ALPHA / 2 / chances
    if estimate.n < 2 or math.isnan(estimate.error):
        return np.nan
    unseen = -math.log(tail) * claim.largest / (estimate.agents or estimate.n)
    return float(np.fmax(estimate.reach(tail), unseen + estimate.slack))


def _bound(claim: Claim, estimate: Estimate, standard: Standard) -> float:
    """For the most extreme of several parts to be bounded, each has to be, which needs no correction."""
    parts = estimate.parts.values() or [estimate]
    return float(np.max([claim.size(part.effect) + _reach(claim, part, standard.looks) for part in parts]))


def judge(claim: Claim, estimate: Estimate, p: float, standard: Standard) -> Verdict:
    """Every verdict comes from here. `p` is the estimate's, corrected for conditions and looks."""
    p = min(p * standard.tests, 1)
    size = claim.size(estimate.effect)
    margin = standard.margin
    if not estimate.is_defined:
        outcome = Outcome.UNDEFINED
    elif margin is not None and _bound(claim, estimate, standard) <= margin:
        outcome = Outcome.WITHIN
    elif math.isnan(p) and math.isnan(_bound(claim, estimate, standard)):
        outcome = Outcome.UNDEFINED
    elif not (p <= ALPHA and size > TINY) or (standard.can_wait and size < (margin or 0)):
        outcome = Outcome.NO_EVIDENCE
    elif size < claim.least:
        outcome = Outcome.NEGLIGIBLE
    else:
        outcome = Outcome.CONFOUNDED if claim.confound else Outcome.FOUND
    if standard.is_misread and outcome in (Outcome.WITHIN, Outcome.NO_EVIDENCE, Outcome.NEGLIGIBLE):
        outcome = Outcome.NOT_UNDERSTOOD
    could_pass = estimate.least_p * standard.tests * standard.looks <= ALPHA
    if outcome is Outcome.NO_EVIDENCE and margin is None and not could_pass:
        return Verdict(claim, replace(estimate, why=TOO_FEW), p, standard, Outcome.UNDEFINED)
    return Verdict(claim, estimate, p, standard, outcome)


@dataclass
class Evidence:
    """What was estimated in one condition, and what may be claimed there."""

    claims: Sequence[Claim]
    estimates: dict[str, Estimate] = field(default_factory=dict)
    """By measure."""
    comprehension: Comprehension | None = None
    """None for a mind that reads no words."""

    @property
    def is_misread(self) -> bool:
        return self.comprehension is not None and self.comprehension.has_failed

    def of_members(self, claim: Claim) -> Estimate:
        """The claim's estimate with no echo taken off, which any two conditions can be compared in."""
        return self.of(replace(claim, is_beyond_echo=False))

    def of(self, claim: Claim) -> Estimate:
        """The claim's estimate, with the largest p of all that it needs."""
        own = self.estimates.get(claim.row, Estimate(why="not measured"))
        if not claim.needs:
            return own
        tested = [own, *(self.estimates.get(name, Estimate()) for name in claim.needs)]
        p = float(np.max([each.p for each in tested]))
        return replace(own, p=p, least_p=max(each.least_p for each in tested))

    def standard(self, claim: Claim, looks: int) -> Standard:
        """Of a report."""
        tests = 1 if claim.is_main else sum(not each.is_main for each in self.claims)
        return Standard(tests, looks, is_misread=self.is_misread)
